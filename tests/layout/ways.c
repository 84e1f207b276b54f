// Ways for a pointer to get from `pass` to `use`. Each starts at a line `//// NAME FLAGS`, and is
// put in front of each program of uses.c.

//// directly
static void pass(void *p) { use(p); }
//// through-a-global
static void *held;
static void later(void) { use(held); }
static void pass(void *p) { held = p, later(); }
//// through-a-copied-struct
struct box { int n; void *items[2]; };
static struct box boxed(void *p) { return (struct box){1, {NULL, p}}; }
static void pass(void *p) { struct box a = boxed(p), b; memcpy(&b, &a, sizeof b), use(b.items[b.n]); }
//// through-a-grown-array
static void pass(void *p) { void **all = malloc(sizeof *all); *all = p, all = realloc(all, 99 * sizeof *all), use(*all); }
//// through-a-cast-out-parameter
static void set(void *out, void *p) { *(void **)out = p; }
static void pass(void *p) { short *typed; set(&typed, p), use(typed); }
//// through-a-cast-function
static void take(int *p) { use(p); }
static void pass(void *p) { void (*volatile f)(void) = (void (*)(void))take; ((void (*)(void *))f)(p); }
//// through-an-atomic
static void pass(void *p) { static void *slot; void *none = NULL; __atomic_compare_exchange_n(&slot, &none, p, 0, 5, 5), use(__sync_lock_test_and_set(&slot, NULL)); }
//// through-an-integer
static void pass(void *p) { volatile uintptr_t n = (uintptr_t)p; use((void *)n); }
//// through-a-masked-integer
static void pass(void *p) { volatile uintptr_t n = (uintptr_t)p ^ 0x5555; use((void *)(n ^ 0x5555)); }
//// through-two-halves
static void join(unsigned high, unsigned low) { use((void *)((uintptr_t)high << 32 | low)); }
static void pass(void *p) { join((uintptr_t)p >> 32, (uintptr_t)p); }
//// through-a-union
static void pass(void *p) { union { void *any; char *text; long number; } u = {p}; u.number += 0, use(u.text); }
//// through-bytes
static void pass(void *p) { unsigned char bytes[sizeof p]; void *q; memcpy(bytes, &p, sizeof p); for (size_t i = 0; i < sizeof q; i++) ((char *)&q)[i] = bytes[i]; use(q); }
//// through-variadic-arguments
#include <stdarg.h>
static void take(va_list list) { va_list copy; va_copy(copy, list); va_arg(copy, int), use(va_arg(copy, void *)); }
static void call(int n, ...) { va_list list; va_start(list, n); take(list); }
static void pass(void *p) { call(1, 2, p); }
//// through-a-thread -pthread
#include <pthread.h>
static void *echo(void *p) { return p; }
static void pass(void *p) { pthread_t t; void *q; pthread_create(&t, NULL, echo, p), pthread_join(t, &q), use(q); }
//// through-a-sort
static int order(const void *a, const void *b, void *p) { static int done; if (!done++) use(p); return 0; }
static void pass(void *p) { int two[2] = {0}; qsort_r(two, 2, sizeof *two, order, p); }
//// through-a-library
#include <search.h>
static void pass(void *p) { hcreate(9), hsearch((ENTRY){"key", p}, ENTER), use(hsearch((ENTRY){"key"}, FIND)->data); }
//// through-a-pipe
#include <unistd.h>
static void pass(void *p) { int ends[2]; void *q; if (!pipe(ends) && write(ends[1], &p, sizeof p) > 0 && read(ends[0], &q, sizeof q) > 0) use(q); }
//// through-text
static void pass(void *p) { char text[32]; snprintf(text, sizeof text, "%p", p), use((void *)strtoull(text, NULL, 16)); }
//// through-assembly
static void pass(void *p) { __asm__("" : "+r"(p)); use(p); }
//// through-a-loop
static void pass(void *p) { void *a = NULL, *b = NULL, *c = NULL; while (!c) { c = b; if (!a) { a = p; continue; } b = a; } use(c); }
//// through-a-jump
#include <setjmp.h>
static void pass(void *p) { jmp_buf back; void *volatile q = NULL; if (setjmp(back)) use(q); else q = p, longjmp(back, 1); }
//// through-a-tagged-message
struct message { int kind; union { long number; void *pointer; }; };
static void deliver(struct message *m) { if (m->kind) SAY(m->number); else use(m->pointer); }
static void pass(void *p) { struct message *m = calloc(1, sizeof *m); m->pointer = p, deliver(m), m->kind = 1, m->number = 5, deliver(m); }
