// Programs in everyday C that depend on how `struct subject` is laid out, or on a part of that. Each
// starts at a line `//// NAME FLAGS`, and gets idioms.h. None may print anything else under any
// order that sidepass takes to be legal.

//// hashed-as-bytes
struct subject { BODY };
static unsigned fnv(const void *p, size_t n) { const unsigned char *b = p; unsigned h = 1; while (n--) h = (h ^ *b++) * 16777619; return h; }
int main(void) { static struct subject s; SET(&s, 1), SAY(fnv(&s, sizeof s)); }
//// hashed-by-a-literal
struct subject { BODY };
static unsigned fnv(const void *p, size_t n) { const unsigned char *b = p; unsigned h = 1; while (n--) h = (h ^ *b++) * 16777619; return h; }
int main(void) { struct subject *s = calloc(1, sizeof *s); SET(s, 1), SAY(fnv(s, 17)); }
//// hashed-from-the-first-field
struct subject { BODY };
static unsigned fnv(const char *b, size_t n) { unsigned h = 1; for (size_t i = 0; i < n; i++) h = (h ^ b[i]) * 16777619; return h; }
int main(void) { static struct subject s; SET(&s, 1), SAY(fnv(&s.tag, HIDDEN(17))); }
//// cleared-from-a-field
struct subject { BODY char more; long last; };
int main(void) { struct subject s = {.more = 5, .last = 6}; SET(&s, 1), memset(&s.live, 0, (char *)(&s + 1) - &s.live), SHOW(&s), SAY(s.more + s.last); }
//// cleared-by-a-literal
struct subject { BODY char more; long last; };
int main(void) { struct subject s = {.more = 5, .last = 6}; SET(&s, 1), memset(&s.live, 0, 16), SHOW(&s), SAY(s.more + s.last); }
//// cleared-by-a-sum-of-sizes
struct subject { char tag; long value, count; char live; };
int main(void) { struct subject s; SET(&s, 1), memset(&s.value, 0, sizeof s.value + sizeof s.count), SHOW(&s); }
//// cleared-between-marks
struct subject { char tag; char start[0]; long value; char live; char end[0]; long count; };
int main(void) { struct subject s; SET(&s, 1), memset(s.start, 0, s.end - s.start), SHOW(&s); }
//// cleared-but-for-the-last
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), memset(&s, 0, sizeof s - sizeof s.count), SHOW(&s); }
//// copied-up-to-a-field
struct subject { BODY };
static void copy(void *to, const void *from, size_t n) { memcpy(to, from, n); }
int main(void) { struct subject a, b; SET(&a, 1), SET(&b, 2), copy(&a, &b, offsetof(struct subject, live)), SHOW(&a); }
//// copied-from-a-smaller-twin
struct subject { BODY };
struct old { char tag; long value; };
int main(void) { struct subject s; struct old o = {5, 6}; SET(&s, 1), memcpy(&s, &o, sizeof o), SHOW(&s); }
//// read-from-bytes
struct subject { BODY };
int main(void) { static const unsigned char wire[64] = {1, [8] = 2, [16] = 3, [24] = 4}; struct subject s; memcpy(&s, wire, sizeof s), SHOW(&s); }
//// laid-over-bytes
struct subject { BODY };
static void *view(void *p) { return p; }
int main(void) { _Alignas(8) static unsigned char wire[99] = {1, [8] = 2, [16] = 3, [24] = 4}; SHOW((struct subject *)view(wire)); }
//// laid-over-a-string
struct subject { char a; short b; char c; };
int main(void) { const struct subject *s = (const void *)"abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz"; SAY(s->a), SAY(s->b), SAY(s->c); }
//// mapped-file
#include <sys/mman.h>
struct subject { BODY };
int main(void) {
    FILE *f = tmpfile();
    for (int i = 0; i < 200; i++) fputc(i, f);
    fflush(f);
    struct subject *s = mmap(NULL, sizeof *s, PROT_READ, MAP_PRIVATE, fileno(f), 0);
    SHOW(s);
}
//// written-through-an-iovec
#include <sys/uio.h>
struct subject { BODY };
int main(void) { static struct subject s; struct iovec v = {&s, 17}; SET(&s, 1); return writev(1, &v, 1) < 0; }
//// written-by-a-callback
struct subject { BODY };
struct sink { size_t (*write)(const void *, size_t, size_t, FILE *); };
int main(void) { static struct subject s; struct sink sink = {fwrite}; SET(&s, 1), sink.write(&s, sizeof s, 1, stdout); }
//// written-under-a-flag
struct subject { BODY };
static void flush(struct subject *s) { if (s->live == 0) fwrite(s, 17, 1, stdout); }
int main(void) { struct subject *s = calloc(1, sizeof *s); s->tag = 1, s->value = 2, s->count = 3, flush(s), s->live = 1; }
//// pointer-through-a-pipe
#include <unistd.h>
struct subject { BODY };
int main(void) {
    struct subject s, *p = &s;
    long *words;
    int ends[2];
    SET(&s, 1);
    if (pipe(ends) || write(ends[1], &p, sizeof p) < 0 || read(ends[0], &words, sizeof words) < 0) return 1;
    SAY(words[1]);
}
//// pointer-through-text
struct subject { BODY };
int main(void) { struct subject s; char text[32]; long *words; SET(&s, 1), sprintf(text, "%p", (void *)&s), sscanf(text, "%p", &words), SAY(words[1]); }
//// pointer-copied-by-bytes
struct subject { BODY };
int main(void) { struct subject s, *p = &s; long *words; SET(&s, 1); for (size_t i = 0; i < sizeof p; i++) ((char *)&words)[i] = ((char *)&p)[i]; SAY(words[1]); }
//// common-prefix
struct subject { BODY };
struct header { char tag; long value; };
static void show(void *p) { struct header *h = p; SAY(h->tag), SAY(h->value); }
int main(void) { struct subject *s = malloc(sizeof *s); struct header h = {1, 2}; SET(s, 1), show(s), show(&h); }
//// siblings-handled-as-one
struct node { int kind; };
struct subject { struct node base; BODY };
struct twin { struct node base; char tag; long value; };
static void show(struct node *n) { switch (n->kind) { case 1: case 2: SAY(((struct twin *)n)->value); } }
int main(void) { struct subject s = {{1}}; struct twin t = {{2}, 3, 4}; SET(&s, 1), show(&s.base), show(&t.base); }
//// base-freed
struct shape { int kind; };
struct subject { struct shape base; long value; char tag, live; long count; };
static void (*destroy)(struct shape *) = (void (*)(struct shape *))free;
int main(void) { struct subject *s = malloc(sizeof *s); SET(s, 1), SHOW(s), destroy(&s->base); }
//// base-resized
struct subject { short kind; BODY };
int main(void) { struct subject *s = malloc(sizeof *s); SET(s, 1), s = realloc(&s->kind, 9 * sizeof *s), SHOW(s); }
//// key-first
struct subject { short key; BODY };
static int by_key(const void *a, const void *b) { return *(const short *)a - *(const short *)b; }
int main(void) { struct subject *s = calloc(3, sizeof *s); for (int i = 0; i < 3; i++) SET(s + i, i), s[i].key = 5 - i; qsort(s, 3, sizeof *s, by_key), SHOW(s); }
//// name-first
struct subject { char name[5]; BODY };
int main(void) { struct subject s[] = {{"b", 1}, {"a", 2}}; qsort(s, 2, sizeof *s, (int (*)(const void *, const void *))strcmp), SHOW(s), printf("%s\n", (void *)s); }
//// printed-as-its-name
struct subject { char name[5]; BODY };
int main(void) { struct subject s = {"abc", 1, 2}; printf("%s\n", &s), SHOW(&s); }
//// next-first
struct subject { char tag; long value; char live; long count; };
static void *spare;
static void give(void *p) { *(void **)p = spare, spare = p; }
int main(void) { struct subject *s = malloc(sizeof *s); SET(s, 1), give(s), SAY(s->value + s->live + s->count); }
//// equal-to-its-first
struct subject { BODY };
static int same(void *a, void *b) { return a == b; }
int main(void) { struct subject s = {0}; SAY(same(&s, &s.tag)), SAY(same(&s, &s.value)), SHOW(&s); }
//// coordinates-as-an-array
struct subject { char tag; float x, y; double weight; float z; char live; };
static float dot(const float *a, int n) { float sum = 0; for (int i = 0; i < n; i++) sum += a[i] * (i + 1); return sum; }
int main(void) { struct subject s = {1, 2, 3, 4, 5, 6}; SAY(dot(&s.x, 2)), SAY((&s.y)[-1]); }
//// two-arrays-as-one
struct subject { char tag; double weight; int position[3], speed[3]; char live; };
static int sum(const int *p, int n) { int all = 0; while (n--) all += *p++; return all; }
int main(void) { struct subject s = {1, 2, {3, 4, 5}, {6, 7, 8}, 9}; SAY(sum(s.position, HIDDEN(6))); }
//// index-into-the-next -fno-aggressive-loop-optimizations -O0
struct subject { char tag; long low[2], high[2]; char live; };
int main(void) { struct subject s = {1, {2, 3}, {4, 5}, 6}; SAY(s.low[HIDDEN(3)]); }
//// a-column
struct subject { char tag; long value; char live; long count; };
static long sum(const long *p, int n, int stride) { long all = 0; for (int i = 0; i < n; i++) all += p[i * stride]; return all; }
int main(void) { static struct subject s[9]; SET(s, 1), SET(s + 1, 2), SAY(sum(&s->count, HIDDEN(2), 4)); }
//// a-stride-measured
struct subject { BODY };
int main(void) { struct subject s[2]; char *a = &s[0].live, *b = &s[1].live; SAY(b - a); }
//// elements-measured
struct subject { BODY };
int main(void) { struct subject s[2]; SAY((char *)&s[1] - (char *)&s[0]); }
//// elements-measured-as-integers
struct subject { BODY };
int main(void) { struct subject s[2]; uintptr_t a = (uintptr_t)s, b = (uintptr_t)(s + 1); SAY(b - a); }
//// size-from-null
struct subject { BODY };
int main(void) { struct subject *p = NULL; SAY((size_t)(p + 1) > 24), SAY((size_t)((struct subject *)0 + 1) / 8); }
//// offset-from-null
struct subject { BODY };
static struct subject *none;
int main(void) { SAY((char *)&none->live - (char *)none == 16); }
//// fields-in-order
struct subject { BODY };
int main(void) { struct subject s; long *a = &s.value, *b = &s.count; SAY(a < b), SAY((void *)&s.tag < (void *)&s.value); }
//// one-past-a-field
struct subject { char tag; long value, count; char live; };
int main(void) { struct subject s; SET(&s, 1); for (long *p = &s.value; p != &s.count + 1; p++) SAY(*p); }
//// size-compared
struct subject { BODY };
static const char *class_of(size_t size) { return size <= 24 ? "small" : size <= 32 ? "medium" : "large"; }
int main(void) { puts(class_of(sizeof(struct subject))); }
//// objects-in-a-page
struct subject { BODY };
enum { PER_PAGE = 4096 / sizeof(struct subject) };
int main(void) { SAY(PER_PAGE); }
//// size-as-a-version
struct subject { int size; BODY };
static int is_new(const struct subject *s) { switch (s->size) { case 32: return 1; default: return 0; } }
int main(void) { struct subject s = {sizeof s}; SAY(is_new(&s)); }
//// size-as-a-file-offset
struct subject { BODY };
int main(void) { FILE *f = tmpfile(); fseek(f, 3 * sizeof(struct subject), SEEK_SET), SAY(ftell(f)); }
//// size-as-a-result
struct subject { BODY };
int main(void) { return sizeof(struct subject); }
//// sizes-added-up
struct subject { BODY };
static size_t used;
static void *counted(size_t size) { used += size; return malloc(size); }
int main(void) { free(counted(sizeof(struct subject))), free(counted(sizeof(struct subject))), SAY(used); }
//// size-as-a-fraction
struct subject { BODY };
int main(void) { printf("%.2f\n", 18.0 / sizeof(struct subject)); }
//// old-style-assertion
struct subject { BODY };
#define CHECK(name, test) typedef char name[2 * !!(test) - 1]
CHECK(size, sizeof(struct subject) == 32);
int main(void) { struct subject s = {1, 2, 3, 4}; SHOW(&s); }
//// assertion-in-an-expression
struct subject { BODY };
static inline void unused(void) { (void)sizeof(char[1 - 2 * (offsetof(struct subject, live) != 16)]); }
int main(void) { struct subject s = {1, 2, 3, 4}; SHOW(&s); }
//// assertion-in-a-bit-field
struct subject { BODY };
int main(void) { struct subject s = {1, 2, 3, 4}; SHOW(&s); return 0 * sizeof(struct { int : -(sizeof s != 32); int x; }); }
//// short-allocation
struct subject { BODY };
int main(void) { struct subject *a = malloc(offsetof(struct subject, live)), *b = malloc(16); a->tag = b->tag = 1, a->value = b->value = 2, SAY(a->tag + b->value), free(a), free(b); }
//// literal-stride
struct subject { BODY };
int main(void) { char *all = calloc(3, 32); for (int i = 0; i < 3; i++) SET((struct subject *)(all + 32 * i), i); SHOW((struct subject *)all + 2); }
//// literal-header
struct subject { BODY };
int main(void) { struct subject *s = malloc(sizeof *s + 99); SET(s, 1), strcpy((char *)s + 32, "abc"), puts((char *)(s + 1)); }
//// header-before-the-text
struct subject { char tag; long value; long count; char live; char text[]; };
int main(void) { struct subject *s = malloc(sizeof *s + 4); SET(s, 1); char *text = strcpy(s->text, "abc"); SAY(text[-1]); }
//// both-ways-to-the-end
struct subject { char tag; long value; char live; long count; char text[]; };
int main(void) { struct subject *s = malloc(sizeof *s + 4); strcpy((char *)(s + 1), "abc"), puts(s->text); }
//// aligned-data-behind
struct subject { char a; int b; char c; int d; };
int main(void) { struct subject *s = malloc(sizeof *s + 16); double *d = (double *)(s + 1); *d = 1, SAY((uintptr_t)d % 8); }
//// room-behind-a-flexible-array
struct vector { int n; int items[]; };
struct subject { char tag; long value; char live; struct vector v; int room[4]; long count; };
int main(void) { static struct subject s; SET(&s, 1); for (int i = 0; i < 4; i++) s.v.items[s.v.n++] = -1; SHOW(&s), SAY(s.room[0]); }
//// terminator-in-the-next-field
struct subject { long value; char code[3]; char end; long count; char tag, live; };
int main(void) { struct subject s = {.code = "USD"}; SET(&s, 1), puts(s.code), SAY(s.end); }
//// pipe-into-two-fields
#include <unistd.h>
struct subject { char tag; long value; int in, out; char live; };
int main(void) { struct subject s = {1, 2, 0, 0, 3}; SAY(pipe(&s.in)), SAY(s.out - s.in), SAY(s.tag + s.value + s.live); }
//// two-polled-fields
#include <poll.h>
struct subject { char tag; struct pollfd in, out; long value; char live; };
int main(void) { struct subject s = {1, {-1}, {1, POLLOUT}, 2, 3}; SAY(poll(&s.in, 2, 0)), SAY(s.out.revents); }
//// vector-access
typedef float Lanes __attribute__((vector_size(16)));
struct subject { float v[4]; char tag; double weight; char live; };
__attribute__((noipa)) static void twice(float *p) { *(Lanes *)p *= 2; }
int main(void) { struct subject *s = calloc(2, sizeof *s); s->v[1] = 2, twice(s->v), SAY(s->v[1] + s->tag + s->weight + s->live); }
//// alignment-tested
struct subject { char bytes[16]; BODY };
int main(void) { struct subject *s = calloc(1, sizeof *s); char *p = s->bytes; SAY((uintptr_t)p % 16), SHOW(s); }
//// two-fields-in-one-word
struct subject { char tag; long value; int low, high; char live; };
int main(void) { struct subject s = {1, 2, 3, 4, 5}; SAY(__atomic_load_n((long *)&s.low, __ATOMIC_RELAXED)); }
//// pun-in-a-union
struct subject { BODY };
int main(void) { struct subject s; union { struct subject *s; long *words; } u = {&s}; SET(&s, 1), SAY(u.words[1]); }
//// pun-under-a-tag
struct subject { BODY };
struct header { char tag; long value; };
struct value { int kind; union { struct subject *s; struct header *h; }; };
int main(void) {
    struct subject s;
    struct header h = {1, 2};
    struct value all[] = {{1, .s = &s}, {2, .h = &h}};
    SET(&s, 1);
    for (int i = 0; i < 2; i++) if (all[i].kind == 1 || all[i].kind == 2) SAY(all[i].h->value);
}
//// pun-by-a-new-tag
struct subject { BODY };
struct header { char tag; long value; };
struct value { int kind; union { struct subject *s; struct header *h; }; };
static void weaken(struct value *v) { v->kind = 2; }
int main(void) {
    struct subject s;
    struct value all[] = {{1, .s = &s}, {2, .h = &(struct header){1, 2}}};
    SET(&s, 1), weaken(all);
    for (int i = 0; i < 2; i++) if (all[i].kind == 2) SAY(all[i].h->value);
}
//// pun-in-variadic-arguments
#include <stdarg.h>
struct subject { BODY };
static void dump(int n, ...) { va_list list; va_start(list, n); long *words = va_arg(list, void *); SAY(words[1]); va_end(list); }
int main(void) { struct subject s; SET(&s, 1), dump(1, &s); }
//// pun-by-a-function-type
struct subject { char a; int b; char c; };
struct twin { char a; int b; char c; };
__attribute__((noipa)) static int second(struct twin t) { return t.b; }
int main(void) { int (*volatile f)(struct subject) = (int (*)(struct subject))second; SAY(f((struct subject){1, 2, 3})); }
//// pun-in-a-thread -pthread
#include <pthread.h>
struct subject { BODY };
static void *run(void *p) { pthread_exit(p); }
int main(void) { struct subject s; pthread_t t; void *words; SET(&s, 1), pthread_create(&t, NULL, run, &s), pthread_join(t, &words), SAY(((long *)words)[1]); }
//// pun-in-a-library's-tree
#include <search.h>
struct subject { BODY };
static int order(const void *a, const void *b) { return ((long *)a)[1] - ((long *)b)[1]; }
int main(void) { static struct subject s[2]; void *root = NULL; s[0].value = s[1].value = 1, s[0].count = 2, s[1].tag = 3, tsearch(s, &root, order), SAY(!tfind(s + 1, &root, order)); }
//// container-of-another-type
struct link { struct link *next; };
struct subject { char tag; long value; struct link link; char live; long count; };
struct keyed { long value; struct link link; };
int main(void) { struct subject s; struct link *l = &s.link; SET(&s, 1), SAY(container_of(l, struct keyed, link)->value); }
//// container-by-a-literal
struct link { struct link *next; };
struct subject { char tag; long value; struct link link; char live; long count; };
int main(void) { struct subject s; struct link *l = &s.link; SET(&s, 1), SAY(*(long *)((char *)l - 8)); }
//// address-arithmetic
struct subject { BODY };
int main(void) { struct subject s; uintptr_t at = (uintptr_t)&s; SET(&s, 1), at += 8, SAY(*(long *)at); }
//// block-reused-as-another-type
struct subject { BODY };
int main(void) { struct subject *s = malloc(sizeof *s); SET(s, 1); long *words = realloc(s, 99 * sizeof(long)); SAY(words[1]); }
//// in-a-section
struct subject { BODY };
__attribute__((section("subjects"), used, aligned(32))) static struct subject a = {1, 2, 3, 4};
extern long __start_subjects[];
int main(void) { SAY(__start_subjects[1]); }
//// under-an-alias -fno-strict-aliasing
struct subject { BODY };
struct subject a = {1, 2, 3, 4};
extern long words[4] __attribute__((alias("a")));
int main(void) { SAY(words[1]); }
//// in-a-nested-function
struct subject { BODY };
int main(void) { struct subject s; long second(void) { return ((long *)&s)[1]; } SET(&s, 1), SAY(second()); }
//// size-from-a-built-in
struct subject { BODY };
int main(void) { static struct subject s; SAY(__builtin_object_size(&s.live, 0)); }
//// filled-from-itself
struct subject { BODY };
int main(void) { struct subject s = {HIDDEN(1), s.tag + 1, s.value + 1, s.live + 1}; SHOW(&s); }
//// separate-cache-lines
struct subject { char running; long head; char pad[48]; long tail; char done; };
int main(void) { struct subject s = {1, 2, .tail = 3}; fprintf(stdout, "%zu\n", offsetof(struct subject, tail)), SAY(s.running + s.head + s.tail + s.done); }
//// hashed-up-to-an-end
struct subject { char name[12]; char tag; long value; char live; long count; };
static unsigned hash(const void *key, size_t n) { unsigned h = 1; for (const unsigned char *p = key, *end = p + n; p < end; p++) h = h * 31 + *p; return h; }
int main(void) { struct subject *s = calloc(1, sizeof *s); SET(s, 1), SAY(hash(s, sizeof *s)); }
//// hashed-up-to-the-next-object
struct subject { char name[12]; char tag; long value; char live; long count; };
int main(void) {
    struct subject *s = calloc(1, sizeof *s);
    unsigned h = 1;
    SET(s, 1);
    for (char *p = (char *)s; p != (char *)(s + 1); p++) h = h * 31 + *p;
    SAY(h);
}
//// summed-as-words
struct subject { unsigned words[3]; char tag; long value; char live; long count; };
static unsigned sum(const unsigned *p, const unsigned *end) { unsigned h = 0; while (p < end) h = h * 31 + *p++; return h; }
int main(void) { struct subject *s = calloc(1, sizeof *s); SET(s, 1), SAY(sum((unsigned *)s, (unsigned *)(s + 1))); }
//// cleared-up-to-another-field
struct subject { char tag; long value, count; char live; };
int main(void) { struct subject s; SET(&s, 1); for (long *p = &s.value; p != (long *)&s.live; p++) *p = 0; SHOW(&s); }
//// summed-up-to-the-next-element
struct subject { char tag; long value; char name[8]; char live; long count; };
int main(void) {
    static struct subject s[2];
    unsigned h = 1;
    SET(s, 1), SET(s + 1, 2);
    for (char *p = s[0].name; p < s[1].name; p++) h = h * 31 + *p;
    SAY(h);
}
//// indexed-by-a-small-pointer
struct subject { BODY };
static struct subject all[3];
static void dump(void *id) { fwrite(&all[(intptr_t)id], 1, 17, stdout); }
int main(void) { SET(all + 1, 1), dump((void *)1); }
//// indexed-by-a-null-pointer
struct subject { BODY };
static struct subject all[3];
static void dump(void *id) { fwrite(&all[(intptr_t)id], 1, 17, stdout); }
int main(void) { SET(all, 1), dump(NULL); }
//// measured-by-a-small-pointer
struct subject { char tag; long value; char live; long count; int more; };
static void clear(long *from, void *bytes) { memset(from, 0, (size_t)bytes); }
int main(void) { struct subject s; SET(&s, 1), clear(&s.value, (void *)8), clear(&s.value, (void *)16), SHOW(&s); }
//// scanned-for-the-first-set-byte
struct subject { char name[12]; char tag; long value; char live; long count; };
int main(void) { struct subject *s = calloc(1, sizeof *s); int i = 0; s->count = 1; for (char *p = (char *)s; p[i] == 0;) i++; SAY(i); }
//// scanned-from-a-number
struct subject { BODY };
int main(void) { static struct subject s; int i = 0; s.value = -1, s.live = 5, s.count = 0x0202; for (char *p = (char *)&s.value; *p; p++) i++; SAY(i); }
//// masked-by-a-key
struct subject { BODY };
int main(void) { static struct subject s; const char *key = "0123456789"; for (int i = 0; key[i]; i++) ((char *)&s.value)[i] ^= key[i]; SHOW(&s); }
//// element-alignment-tested
struct subject { BODY };
int main(void) { struct subject *all = calloc(4, sizeof *all); SET(all + 1, 1), SAY((uintptr_t)(all + 1) % 16), SAY((uintptr_t)(all + 3) & 15); }
//// nested-alignment-tested
struct vector { float x, y, z, w; };
struct subject { char tag; long value; struct vector v; char live; long count; long more; };
int main(void) { struct subject *s = malloc(sizeof *s); SET(s, 1), SAY(((uintptr_t)&s->v & 15) == 0); }
//// callback-behind-a-mask
struct subject { BODY };
static struct subject s;
static void dump(void) { fwrite(&s, 1, 17, stdout); }
int main(void) { volatile uintptr_t n = (uintptr_t)dump ^ 0x55; SET(&s, 1), ((void (*)(void))(n ^ 0x55))(); }
//// number-through-variadic-arguments
#include <stdarg.h>
struct subject { BODY };
static void dump(int n, ...) { va_list list; va_start(list, n); fwrite(va_arg(list, void *), 1, n, stdout); }
int main(void) { static struct subject s; SET(&s, 1), dump(17, (uintptr_t)&s); }
//// dumped-by-a-format
#include <stdarg.h>
struct subject { BODY };
static void say(const char *format, ...) {
    va_list list;
    va_start(list, format);
    for (; *format; format++)
        if (*format == 'o') SAY(va_arg(list, struct subject *)->value);
        else SAY(va_arg(list, unsigned char *)[16]);
}
int main(void) { static struct subject s; SET(&s, 1), say("ob", &s, (unsigned char *)&s); }
//// counted-down-from-a-size
struct subject { BODY char text[1]; };
int main(void) { int steps = 0; for (size_t n = sizeof(struct subject) + 1; n; n--) steps++; SAY(steps); }
//// walked-back-from-an-array
struct subject { char tag; long value; long more[2]; char live; long count; };
int main(void) { static struct subject s; long sum = 0, *p = s.more + 1; SET(&s, 1); for (int i = 0; i < 3; i++) sum += *p--; SAY(sum); }
//// length-before-the-text
struct subject { char tag; long value; char live; int length; char text[]; };
static int length(const char *text) { return ((const int *)text)[-1]; }
int main(void) { struct subject *s = calloc(1, sizeof *s + 9); s->length = 3, s->live = 1; char *p = strcpy(s->text, "abc"); while (*p) p++; SAY(length(p - 3)); }
//// header-before-a-cursor
struct subject { char tag; long value; char live; long count; char data[16]; };
int main(void) { static struct subject s; char *p = s.data; long n; SET(&s, 1); for (int i = 0; i < 4; i++) *p++ = 1; p = HIDDEN(1) ? s.data : p; memcpy(&n, p - 8, 8), SAY(n); }
//// prepended-into-headroom
struct subject { char tag; long value; char live; long count; char room[8], data[16]; char done; };
int main(void) { static struct subject s; char *p = s.data - HIDDEN(4); SET(&s, 1), memcpy(p, "abcd", 4), SAY(s.room[5]); }
//// name-and-what-follows
struct subject { char tag; long value; char name[8]; int id; char live; long count; };
int main(void) { static struct subject s; char out[32] = ""; strcpy(s.name, "abcdefg"), s.id = 7, s.live = 3, memcpy(out, s.name, strlen(s.name) + 1 + sizeof(int) + 1), SAY(out[8]), SAY(out[12]); }
//// block-used-as-text
struct subject { char name[8]; char tag; long value; char live; long count; char last; long more; char end; };
int main(void) { struct subject *s = malloc(sizeof *s); strcpy((char *)s, "0123456789abcdefghijklmnopq"), SHOW(s); }
//// packed-by-a-pragma
#pragma pack(push, 4)
struct subject { BODY };
#pragma pack(pop)
int main(void) { struct subject s; SET(&s, 1), SHOW(&s), SAY(sizeof s); }
//// copied-by-words
struct subject { BODY };
int main(void) { struct subject a, b = {0}; SET(&a, 1); for (int i = 0; i < 3; i++) ((long *)&b)[i] = ((long *)&a)[i]; SHOW(&b); }
//// stride-in-a-table
struct subject { BODY };
static long sum(const long *first, size_t stride, int n) { long all = 0; for (; n--; first += stride) all += *first; return all; }
int main(void) { static struct subject s[3]; SET(s, 1), SET(s + 1, 2), SET(s + 2, 3), SAY(sum(&s->value, 4, 3)); }
//// sorted-by-a-literal-size
struct subject { BODY };
static int order(const void *a, const void *b) { return ((struct subject *)b)->value - ((struct subject *)a)->value; }
int main(void) { static struct subject s[9]; SET(s, 1), SET(s + 1, 2), qsort(s, 2, 32, order), SHOW(s); }
//// sorted-fields
struct subject { char tag; long value, count; char live; long more; };
static int order(const void *a, const void *b) { return *(long *)a - *(long *)b; }
int main(void) { static struct subject s; SET(&s, 1), qsort(&s.value, 2, sizeof s.value, order), SHOW(&s); }
//// pointers-in-neighbouring-fields
struct subject { BODY };
struct pair { void *first, *second; };
int main(void) { static struct subject s; struct pair a = {NULL, &s}; void *both[2]; SET(&s, 1), memcpy(both, &a.first, sizeof both), SAY(((char *)both[1])[16]); }
//// pointer-behind-a-struct
struct subject { BODY };
struct header { int n; };
int main(void) { static struct subject s; struct header *h = malloc(sizeof *h + 64); void *p = &s, *q; SET(&s, 1), memcpy(h + 1, &p, sizeof p), memcpy(&q, (char *)h + sizeof *h, sizeof q), SAY(((char *)q)[16]); }
//// pointer-in-a-copied-tail
struct subject { BODY };
struct list { int n; void *items[]; };
int main(void) {
    static struct subject s;
    struct list *a = malloc(sizeof *a + 16), *b = malloc(sizeof *b + 16);
    SET(&s, 1), a->items[1] = &s, memcpy(b, a, sizeof *a + 16), SAY(((char *)b->items[1])[16]);
}
//// tag-set-by-a-library
struct subject { BODY };
struct job { int raw; void *data; };
static void run(struct job *j) { if (j->raw == 7) fwrite(j->data, 1, 17, stdout); }
int main(void) { static struct subject s; struct job j = {1, &s}; SET(&s, 1), sscanf("7", "%d", &j.raw), run(&j); }
//// tag-set-by-its-bytes
struct subject { BODY };
struct job { int raw; void *data; };
static void run(struct job *j) { if (j->raw == 257) fwrite(j->data, 1, 17, stdout); }
int main(void) { static struct subject s; struct job j = {1, &s}; SET(&s, 1), ((char *)&j.raw)[1] = 1, run(&j); }
//// tag-from-a-small-pointer
struct subject { BODY };
struct job { int raw; void *data; };
static void run(struct job *j) { if (j->raw == 2) fwrite(j->data, 1, 17, stdout); }
static void set(struct job *j, void *how) { j->raw = (intptr_t)how; }
int main(void) { static struct subject s; struct job j = {1, &s}; SET(&s, 1), set(&j, (void *)2), run(&j); }
//// tag-that-wraps
struct subject { BODY };
struct job { unsigned char turn; void *data; };
static void run(struct job *j) { if (j->turn == 1) fwrite(j->data, 1, 17, stdout); }
int main(void) { static struct subject s; struct job j = {250, &s}; SET(&s, 1); for (int i = 0; i < 9; i++) j.turn++, run(&j); }
//// length-that-wraps
struct subject { char tag; long value; char name[8]; char live; long count; };
int main(void) { struct subject s; unsigned n = 4, less = 0xfffffff8; SET(&s, 1), memset(s.name, 0, n - less), SHOW(&s); }
//// length-from-a-float
struct subject { char tag; long value; char name[8]; char live; long count; };
int main(void) { struct subject s; double n = 4; SET(&s, 1), memset(s.name, 0, n * 3), SHOW(&s); }
//// length-from-an-enum
struct subject { char tag; long value; char name[8]; char live; long count; };
enum { NAME = 8, WITH_LIVE };
int main(void) { struct subject s; SET(&s, 1), memset(s.name, 0, WITH_LIVE), SHOW(&s); }
//// size-in-a-format
struct subject { BODY };
int main(void) { printf("%*d|%.*s\n", (int)sizeof(struct subject), 1, (int)offsetof(struct subject, live), "abcdefghijklmnopqrstuvwxyz"); }
//// size-as-a-limit
struct subject { BODY };
int main(void) { char text[64]; snprintf(text, sizeof(struct subject), "%s", "abcdefghijklmnopqrstuvwxyz0123456789"), puts(text); }
//// size-as-a-seed
struct subject { BODY };
int main(void) { srand(sizeof(struct subject)), SAY(rand()); }
//// size-as-a-byte
struct subject { BODY };
int main(void) { unsigned char frame[2] = {sizeof(struct subject), 1}; fwrite(frame, 1, 2, stdout); }
//// size-as-a-character
struct subject { BODY };
int main(void) { char text[4] = {'<', sizeof(struct subject) * 2, '>'}; puts(text); }
//// size-in-a-string
struct subject { BODY };
int main(void) { char text[4] = {'<', sizeof(struct subject), '>'}, copy[4]; strcpy(copy, text), puts(copy); }
//// size-as-a-fill
struct subject { BODY };
int main(void) { char text[4] = ""; memset(text, sizeof(struct subject), 3), puts(text); }
//// size-as-a-count-of-elements
struct subject { BODY };
int main(void) { long *all = calloc(sizeof(struct subject), 1); for (int i = 0; i < 4; i++) all[i] = i; SAY(all[3]); }
//// wide-text-into-the-next
#include <wchar.h>
struct subject { char tag; long value; wchar_t name[2]; char live; long count; };
int main(void) { struct subject s; SET(&s, 1), wmemset(s.name, 0, 4), SHOW(&s); }
//// rows-as-one-array
struct subject { char tag; long value; int a[2][2]; short b[4]; char live; long count; };
int main(void) { static struct subject s; int *p = &s.a[0][0]; s.b[0] = 5; for (int i = 0; i < 5; i++) SAY(p[i]); }
//// inner-and-the-next
struct inner { char a; long b; char c; };
struct subject { char tag; long value; struct inner in; long count; char live; };
int main(void) { struct subject s; SET(&s, 1), memset(&s.in, 0, 2 * sizeof s.in - 8), SHOW(&s); }
//// twice-an-inner
struct inner { char a; long b; char c; };
struct subject { char tag; struct inner in; long value, more, count; char live; };
int main(void) { struct subject s; SET(&s, 1), memset(&s.in, 0, 2 * sizeof s.in), SHOW(&s); }
//// behind-an-inner
struct inner { char a; long b; char c; };
struct subject { char tag; struct inner in; long value; char live; long count; };
int main(void) { struct subject s; SET(&s, 1), SAY(*(long *)(&s.in + 1)); }
//// behind-a-variable
struct subject { BODY };
int main(void) { static struct subject s[2]; SET(s + 1, 1), SAY(*(char *)(s + 1)); }
//// trailer-behind-an-array
struct subject { BODY };
int main(void) { struct subject *s = malloc(3 * sizeof *s + 8); long *trailer = (long *)(s + 3); SET(s + 2, 1), *trailer = 5, SHOW(s + 2), SAY(*trailer); }
//// two-arrays-in-one-block
struct subject { BODY };
int main(void) { int n = HIDDEN(3); struct subject *s = malloc(n * (sizeof *s + sizeof(int))); int *ids = (int *)(s + n); for (int i = 0; i < n; i++) SET(s + i, i), ids[i] = i; SHOW(s + 2), SAY(ids[2]); }
//// complex-from-two-fields
struct subject { char tag; double re, im; char live; int more; };
int main(void) { struct subject s = {1, 2, 3, 4}; SAY(__imag__ *(_Complex double *)&s.re); }
//// imaginary-part-as-a-pointer
struct subject { char tag; long value; _Complex double z; char live; long count; };
int main(void) { struct subject s; SET(&s, 1), SAY(((char *)&__imag__ s.z)[8]); }
//// flags-read-as-a-word
struct subject { char tag; long value; char live; unsigned a : 1, b : 1; long count; };
int main(void) { static struct subject s; SET(&s, 1), s.b = 1, SAY(*(unsigned short *)&s.live); }
//// found-by-memchr
struct subject { char tag; long value; char name[8]; char live; long count; };
int main(void) { static struct subject s; SET(&s, 1), SAY((char *)memchr(s.name, 2, 16) - s.name); }
//// a-stream-on-a-field
struct subject { char tag; long value; char name[8]; char live; long count; };
int main(void) { static struct subject s; SET(&s, 1); FILE *f = fmemopen(s.name, 24, "r"); for (int c; (c = getc(f)) != EOF;) SAY(c); }
//// first-word-of-bit-fields
struct subject { unsigned flag : 1; char tag; long value; char live; long count; int more; };
int main(void) { struct subject *s = calloc(1, sizeof *s); SET(s, 1), SAY(*(unsigned *)s); }
//// room-behind-a-short-array
struct packet { int length; char data[4]; };
struct subject { char tag; long value; struct packet packet; char room[24]; char live; long count; };
static void fill(struct packet *p, int n) { for (int i = 0; i < n; i++) p->data[i] = 'a'; }
int main(void) { static struct subject s; SET(&s, 1), fill(&s.packet, HIDDEN(20)), SHOW(&s), SAY(s.room[9]); }
//// room-by-a-multiple
struct subject { char tag; long value; char live; long count; char last; long items[]; };
int main(void) { struct subject *s = calloc(4, sizeof *s), *t = calloc(4, sizeof *t); SET(t, 1); for (int i = 0; i < 15; i++) s->items[i] = -1; SHOW(t); }
//// text-in-a-buffer-of-its-size
#include <time.h>
struct subject { BODY };
int main(void) { char text[sizeof(struct subject)]; SAY(strftime(text, sizeof text, "abcdefghijklmnopqrstuvwxyz", &(struct tm){0})); }
//// index-from-a-size
struct subject { BODY };
int main(void) { static char classes[64] = {[sizeof(struct subject)] = 1}; SAY(classes[32]); }
//// free-list-in-the-first-bytes
struct subject { char tag; int id; long value; char live; long count; };
static void *spare;
int main(void) { struct subject *s = calloc(1, sizeof *s); SET(s, 1), *(void **)s = spare, spare = s, SAY(s->value), SAY(s->count); }
//// size-in-front
struct subject { BODY };
static void *take(size_t n) { size_t *p = malloc(n + sizeof n); *p = n; return p + 1; }
static void *twin(void *p) { size_t n = ((size_t *)p)[-1]; return memcpy(take(n), p, n); }
int main(void) { struct subject *s = take(sizeof *s); SET(s, 1), s = twin(s), SHOW(s), SAY(((char *)s)[16]); }
//// canary-behind
struct subject { BODY };
static void *take(size_t n) { char *p = malloc(n + 4); memcpy(p + n, "end", 4); return p; }
int main(void) { struct subject *s = take(sizeof *s); SET(s, 1), puts((char *)s + 32); }
//// first-field-by-an-offset-of-zero
struct subject { BODY };
static long get(void *p, size_t at) { return *((char *)p + at); }
int main(void) { struct subject *s = malloc(sizeof *s); SET(s, 1), SAY(get(s, 0)), SAY(get(s, offsetof(struct subject, live))); }
//// offset-in-a-second-struct
struct subject { BODY };
struct twin { char a; long b; char c; long d; int e; };
int main(void) { struct subject s; SET(&s, 1), SAY(*((char *)&s + offsetof(struct twin, c))); }
//// field-and-its-next-by-an-offset
struct subject { char tag; long value, count; char live; };
int main(void) { struct subject s; SET(&s, 1); for (int i = 0; i < 2; i++) SAY(*(long *)((char *)&s + offsetof(struct subject, value) + i * sizeof(long))); }
//// fields-of-structs-as-an-array
struct point { int x, y; };
struct subject { char tag; long value; struct point from, to; char live; long count; };
int main(void) { struct subject s = {.from = {1, 2}, .to = {3, 4}}; for (struct point *p = &s.from; p <= &s.to; p++) SAY(p->y); }
//// children-as-an-array
struct subject { char tag; struct subject *left, *right; char live; long value, count; };
int main(void) { static struct subject a, b, c = {1, &a, &b}; SET(&a, 1), SET(&b, 2); for (int side = 0; side < HIDDEN(2); side++) SHOW((&c.left)[side]); }
//// registers-by-number
struct subject { char tag; long value; char live; long count; short a, b, c; char last; long more; };
static short *reg(struct subject *s, unsigned code) { return &s->a + (code & 3) % 3; }
int main(void) { static struct subject s; *reg(&s, HIDDEN(2)) = 5, SAY(s.c); }
//// pixels-as-bytes
struct subject { char r; short g; char b; };
int main(void) { struct subject all[2] = {{1, 2, 3}, {4, 5, 6}}; unsigned char *p = (unsigned char *)&all[0].r; for (int i = 0; i < HIDDEN(2); i++, p += 6) SAY(*p); }
//// text-column
struct subject { char tag; long value; char name[8]; char live; long count; };
int main(void) { static struct subject s[3]; strcpy(s[1].name, "b"); char *p = s->name; for (int i = 0; i < HIDDEN(2); i++, p += 40) puts(p); }
//// text-column-of-a-last-field
struct subject { char tag; long value; char live; long count; char name[8]; };
static void list(const char *first, int stride, int n) { for (int i = 0; i < n; i++) puts(first + i * stride); }
int main(void) { static struct subject s[3]; strcpy(s[1].name, "b"), list(s->name, 40, HIDDEN(2)); }
//// column-of-a-flexible-member
struct subject { char tag; long value; char live; long count; long last[1]; };
int main(void) { static struct subject s[3]; s[1].last[0] = 5, SAY(s->last[HIDDEN(5)]); }
//// cleared-across-elements
struct subject { char tag; long value; char live; long count; char name[8]; };
int main(void) { static struct subject s[2]; SET(s + 1, 1), memset(s->name, 0, HIDDEN(16)), SHOW(s + 1); }
//// base-copied-with-what-follows
struct base { int kind, size; };
struct subject { struct base base; char tag; long value; char live; long count; };
static struct base *clone(struct base *b) { return memcpy(malloc(b->size), b, b->size); }
int main(void) { static struct subject s = {{1, 40}}; SET(&s, 1), SHOW((struct subject *)clone(&s.base)); }
//// payload-behind-a-base
struct base { long kind; };
struct subject { struct base base; char tag; long value; char live; long count; };
int main(void) { struct subject *s = malloc(sizeof *s); struct base *b = &s->base; SET(s, 1), SAY(*(char *)(b + 1)); }
//// key-behind-a-link
struct link { struct link *next; };
struct subject { char tag; struct link link; long value; char live; long count; };
static long key(struct link *l) { return *(long *)((char *)l + sizeof *l); }
int main(void) { struct subject s; SET(&s, 1), SAY(key(&s.link)); }
//// neighbour-through-a-longer-base
struct link { struct link *next; };
struct keyed { struct link link; long key; };
struct subject { char tag; struct link link; long value; char live; long count; };
int main(void) { struct subject s; SET(&s, 1), SAY(((struct keyed *)&s.link)->key); }
//// sentinel-over-two-fields
struct node { struct node *next, *previous; };
struct subject { char tag; struct node *head, *tail; char live; long value, count; };
int main(void) { static struct subject s; static struct node n; ((struct node *)&s.head)->previous = &n, SAY(s.tail == &n); }
//// tail-queue-backward
#include <sys/queue.h>
struct subject { char tag; TAILQ_ENTRY(subject) link; char live; long value, count; };
TAILQ_HEAD(list, subject);
int main(void) { static struct subject all[3], *s; struct list head = TAILQ_HEAD_INITIALIZER(head); for (int i = 0; i < 3; i++) { SET(all + i, i); TAILQ_INSERT_TAIL(&head, all + i, link); } TAILQ_FOREACH_REVERSE(s, &head, list, link) SHOW(s); }
//// dummy-head-from-a-link
struct subject { char tag; struct subject *next; char live; long value, count; };
int main(void) { static struct subject a; struct subject *head = NULL, *last = container_of(&head, struct subject, next); SET(&a, 1), last->next = &a, SHOW(head); }
//// linked-by-the-library
#include <search.h>
struct subject { struct subject *next, *previous; char tag; long value; char live; long count; };
int main(void) { static struct subject a, b; SET(&b, 2), insque(&a.next, NULL), insque(&b.next, &a.next), SHOW(a.next); }
//// netlink-style-request
#include <linux/netlink.h>
struct subject { struct nlmsghdr header; char tag; long value; char live; long count; };
int main(void) { static struct subject s; SET(&s, 1), SAY(*(char *)NLMSG_DATA(&s.header)); }
//// written-by-a-header's-length
#include <linux/netlink.h>
struct subject { struct nlmsghdr header; char tag; long value; char live; long count; };
static void put(struct nlmsghdr *h) { fwrite(h, 1, h->nlmsg_len, stdout); }
int main(void) { static struct subject s; SET(&s, 1), s.header.nlmsg_len = HIDDEN(40), put(&s.header); }
//// gathered-from-a-field
#include <sys/uio.h>
struct subject { BODY };
int main(void) { static struct subject s; struct iovec v = {&s.value, 9}; SET(&s, 1), writev(1, &v, 1); }
//// position-in-a-file
struct subject { BODY };
int main(void) { FILE *f = fmemopen("0123456789abcdefghijklmnopqrstuvwxyz", 36, "r"); fseek(f, offsetof(struct subject, live), SEEK_SET), SAY(getc(f)); }
//// counter-in-a-block-expression
struct subject { BODY };
int main(void) { static struct subject s; SET(&s,1); char *p = (char*)&s.value; int v, i = 0, k = 0; while (i < 8) { v = *p++; ({ if (!k++) continue; }); i++; } SAY(v); }
//// strncpy-pads
struct subject { char tag; long value; char name[8]; char live; long count; };
int main(void) { static struct subject s; SET(&s,1); strncpy(s.name, "a", HIDDEN(24)); SHOW(&s); }
//// double-as-carrier
struct subject { BODY };
int main(void) { static struct subject s; SET(&s,1); volatile double d = (uintptr_t)&s; SAY(((char*)(uintptr_t)d)[16]); }
//// first-array-to-end
struct subject { char name[16]; char tag; long value; char live; long count; };
int main(void) { struct subject *s = calloc(1,sizeof *s); unsigned h = 1; SET(s,1); char *p = (char*)s, *e = (char*)s + sizeof *s; do h = h*31 + *p; while (++p != e); SAY(h); }
//// cursor-in-a-struct
struct subject { BODY };
struct reader { const char *p; };
static int next(struct reader *r) { return *r->p++; }
int main(void) { static struct subject s; SET(&s,1); struct reader r = {(char*)&s.value}; int v; for (int i = 0; i < 9; i++) v = next(&r); SAY(v); }
//// hex-decoded-into-a-block
struct subject { char magic[4]; long value; char live; long count; };
static void decode(void *to, const char *hex) { unsigned char *out = to; while (*hex) { *out++ = *hex - '0'; hex++; } }
int main(void) { struct subject *s = calloc(1, sizeof *s); decode(s, "12340000500000006000000070000000"); SAY(s->magic[0]), SAY(s->value), SAY(s->live), SAY(s->count); }
//// line-copied-over-a-block
struct subject { char magic[4]; long value; char live; long count; };
int main(int argc, char **argv) { const char *line = "abcdefghijklmnopqrstuvwxyz01234"; struct subject *s = calloc(2, sizeof *s); memcpy(s, line, strlen(line)); SAY(s->magic[0]), SAY(s->value), SAY(s->live), SAY(s->count); }
//// raw-system-call
#include <unistd.h>
#include <sys/syscall.h>
struct subject { long value; char tag; long count; char live; };
int main(void) { static struct subject s; SET(&s, 1); syscall(SYS_write, 1, &s.value, 24); SHOW(&s); }
//// wrapped-by-the-linker -Wl,--wrap=puts
struct subject { char name[4]; long value; char live; long count; };
int __wrap_puts(const char *p) { return fwrite(p, 1, 24, stdout); }
int main(void) { static struct subject s = {"abc", 1, 2, 3}; puts(s.name); SAY(s.value + s.live + s.count); }
//// addresses-in-words
struct subject { BODY };
int main(void) { static struct subject s[2]; SET(s, 1), SHOW(s); SAY((uintptr_t)&s[1] / 8 - (uintptr_t)&s[0] / 8); }
//// neighbour-by-a-number
struct subject { BODY };
int main(void) { static struct subject s[2]; SET(s, 1), SHOW(s); SAY((uintptr_t)s + 32 == (uintptr_t)(s + 1)); }
//// slot-from-a-mask
struct subject { BODY };
int main(void) { struct subject *s = aligned_alloc(4096, 8 * sizeof *s), *p = s + HIDDEN(5); SET(p, 1), SHOW(p); SAY(((uintptr_t)p & 4095) / 32); }
//// offset-from-a-null-variable
struct subject { BODY };
static size_t distance(void *field, void *base) { return (char *)field - (char *)base; }
int main(void) { struct subject s, *none = NULL; SET(&s, 1), SHOW(&s); SAY(distance(&none->count, none) == 24); }
//// size-less-a-number
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); long slack = -32; slack += sizeof s; puts(slack ? "odd" : "fits"); }
//// overflow-flag-in-an-int
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); int bytes; SAY(__builtin_mul_overflow(HIDDEN(80000000), sizeof s, &bytes)); }
//// size-wraps-in-a-short
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); unsigned short bytes = 2048 * sizeof s; SAY(bytes == 0); }
//// terminator-overwritten-later -O0
struct subject { char tag; long value; char code[4]; int more; char live; long count; };
int main(void) { struct subject s; SET(&s, 1); sprintf(s.code, "%s", "RIFF"); s.more = 5; SHOW(&s), SAY(s.more); }
//// guarded-pages
#include <sys/mman.h>
struct subject { char tag; long value; char live; char page[8168]; long count; };
int main(void) { struct subject *s = mmap(0, sizeof *s, 3, MAP_ANONYMOUS | MAP_PRIVATE, -1, 0); SET(s, 1); s->page[0] = 1; madvise(s, 4096, MADV_DONTNEED); SHOW(s), SAY(s->page[0]); }
//// pointer-in-base-256
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1); unsigned char b[8]; uintptr_t n = (uintptr_t)&s, m = 0; for (int i = 0; i < 8; i++) b[i] = n >> 8 * i & 255; for (int i = 0; i < 8; i++) m |= (uintptr_t)b[i] << 8 * i; SAY(((long *)m)[1]); }
//// lent-lock-and-given-back
#include <time.h>
struct subject { char tag; long value; char live; struct tm when; long count; };
int main(void) { static struct subject s; SET(&s, 1); time_t t = 0; struct tm *w = gmtime_r(&t, &s.when); SAY(*(long *)(w + 1)), SAY(((long *)w)[-2]); }
//// byte-view-by-an-array-pointer
struct subject { char name[4]; long value; char live; long count; };
int main(void) { struct subject *s = calloc(1, sizeof *s); s->value = 5, s->live = 6, s->count = 7, s->name[0] = 1; unsigned char (*bytes)[32] = (void *)s; for (int i = 0; i < HIDDEN(24); i++) SAY((*bytes)[i]); }
//// base-of-a-null-pointer
struct base { char kind; };
struct subject { struct base base; long value; char tag; long count; char live; };
__attribute__((noipa)) static void show(struct base *b) { if (b) SAY(b->kind); else puts("none"); }
__attribute__((noipa)) static struct subject *find(int n) { static struct subject s; SET(&s, 1), SHOW(&s); return n ? &s : NULL; }
int main(void) { show(&find(1)->base), show(&find(0)->base); }
//// kind-that-falls-through
struct subject { BODY };
static void handle(int kind, void *p) { switch (kind) { case 0: SHOW((struct subject *)p); case 1: SAY(((long *)p)[1]); } }
int main(void) { struct subject s; SET(&s, 1); handle(0, &s); }
//// bytes-of-an-epoll-datum
#include <sys/epoll.h>
#include <unistd.h>
struct subject { BODY };
int main(void) { int ends[2], ep = epoll_create1(0); struct subject s; SET(&s, 1); pipe(ends); struct epoll_event e = {EPOLLOUT, {.u64 = (uintptr_t)&s}}, got[8]; epoll_ctl(ep, EPOLL_CTL_ADD, ends[1], &e); epoll_wait(ep, got, 8, 0); SAY(((long *)got->data.ptr)[1]); }
//// tested-and-then-replaced
struct base { int kind; };
struct subject { struct base base; long value; char tag; long count; char live; };
struct twin { struct base base; long value; };
static struct base *current;
static void advance(struct base *next) { current = next; }
int main(void) { struct subject *s = malloc(sizeof *s); struct twin *t = malloc(sizeof *t); SET(s, 1), s->base.kind = 1, t->base.kind = 2; current = &t->base; if (current->kind == 2) { advance(&s->base); SAY(((struct twin *)current)->value); } SHOW(s); }
//// written-and-then-overwritten
struct subject { BODY };
struct slot { int kind; union { struct subject *s; long *words; } u; };
int main(void) { struct subject s; struct slot a, *b = &a; long w[2] = {0}; SET(&s, 1); a.u.words = w; b->u.s = &s; SAY(a.u.words[1]); }
//// twins-in-a-circular-list
struct link { struct link *next; };
struct subject { char tag; long value; struct link link; char live; long count; };
struct view { long value; struct link link; };
int main(void) { struct link head = {&head}; struct subject *s = malloc(sizeof *s); SET(s, 1); s->link.next = &s->link; s->link.next = head.next, head.next = &s->link; for (struct link *l = head.next; l != &head; l = l->next) SAY(container_of(l, struct view, link)->value); SHOW(s); }
//// index-into-other-types -O0
struct subject { char tag; unsigned char key[7]; long value; char live; long count; };
int main(void) { struct subject s; SET(&s, 1); for (int i = 0, n = HIDDEN(16); i < n; i++) s.key[i] = 0; SHOW(&s); }
//// count-past-its-limit -O0
struct subject { char tag; long value; char live; int used; int slots[2]; long count; };
static void add(struct subject *s, int n) { if (s->used == 2) return; s->slots[s->used++] = n; }
int main(void) { struct subject s = {0}; SET(&s, 1), add(&s, 1), s.used += HIDDEN(2), add(&s, 5), SHOW(&s); }
//// count-changed-behind-its-test -O0
struct subject { char tag; long value; char live; int used; int slots[2]; long count; };
int main(void) { struct subject s = {0}; int *used = &s.used; SET(&s, 1); if (s.used < 2) *used = HIDDEN(2), s.slots[s.used] = 5; SHOW(&s); }
//// full-by-strncpy
struct subject { char tag; long value; char live; long count; char code[8]; short zero; long last; };
int main(void) { struct subject s = {.zero = 'z', .last = -1}; SET(&s, 1), strncpy(s.code, "ABCDEFGHIJ", sizeof s.code), puts(s.code), SAY(s.zero + s.last); }
//// full-by-an-initialiser
struct subject { char magic[4]; long value; char tag, live; long count; };
static struct subject s = {"RIFF"};
int main(void) { SET(&s, 1), puts(s.magic), SHOW(&s); }
//// full-by-characters
struct subject { char magic[2]; long value; char tag, live; long count; };
static struct subject s = {{'M', 'Z'}};
int main(void) { SET(&s, 1), SAY(strlen(s.magic)), SHOW(&s); }
//// full-and-then-copied
struct subject { char magic[4]; long value; char tag, live; long count; };
int main(void) { static struct subject s, t; SET(&s, 1), memcpy(s.magic, "RIFF", 4), t = s, printf("%s\n", t.magic); }
//// terminator-in-the-padding
struct subject { char name[5]; long value; char tag, live; long count; };
static void christen(struct subject *s, const char *name) { strcpy(s->name, name); }
int main(void) { struct subject s; SET(&s, 1), christen(&s, "hello"), SHOW(&s); }
//// printed-size-parsed
struct subject { BODY };
int main(void) { char text[32]; struct subject s; SET(&s, 1), snprintf(text, sizeof text, "%zu", sizeof s), SAY(atoi(text) == 32); }
//// printed-size-as-a-version
struct subject { BODY };
int main(void) { char text[32], copy[40]; struct subject s; SET(&s, 1), sprintf(text, "%zu", sizeof s), sprintf(copy, "v%s", text), SAY(copy[1] == '3'); }
//// printed-size-from-a-file
struct subject { BODY };
int main(void) { FILE *f = tmpfile(); int n = 0; fprintf(f, "%zu", sizeof(struct subject)), rewind(f), fscanf(f, "%d", &n), SAY(n == 32); }
//// field-of-a-null-argument
struct subject { BODY };
static void *count_of(struct subject *s) { return &s->count; }
int main(void) { struct subject s; SET(&s, 1), SHOW(&s), SAY((size_t)count_of(NULL) == 24); }
//// field-of-a-null-global
struct subject { BODY };
static struct subject *none;
int main(void) { char *live = &none->live; long offset = live - (char *)0; SAY(offset == 16); }
//// field-of-null-as-a-step
struct subject { BODY };
static const char *live_of(struct subject *s) { return &s->live; }
int main(void) { SAY("abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz"[(size_t)live_of(0)]); }
//// first-page-unmapped
#include <sys/mman.h>
struct subject { BODY };
int main(void) { struct subject *s = mmap(0, 256 * sizeof *s, 3, MAP_ANONYMOUS | MAP_PRIVATE, -1, 0); SET(s + 128, 1), munmap(s, 128 * sizeof *s), SHOW(s + 128); }
//// head-as-a-sentinel
struct link { struct link *next; };
struct subject { char tag; long value; struct link link; char live; long count; };
struct list { char open; long most; struct link head; };
int main(void) {
  struct list list = {1, 9999}; struct subject s; SET(&s, 1), list.head.next = &list.head, s.link.next = list.head.next, list.head.next = &s.link;
  struct link *l = list.head.next; while (container_of(l, struct subject, link)->value < 5000) l = l->next;
  SAY(l == &list.head), SAY(container_of(l, struct subject, link)->value);
}
//// address-in-a-boxed-double
struct subject { BODY };
union b { double d; uint64_t u; };
int main(void) { struct subject s; memset(&s, 0, sizeof s); SET(&s, 1); union b b; b.u = (uint64_t)&s | 0x7ffc000000000000; double d = b.d; union b c; c.d = d; SAY(*(char *)(c.u & 0xffffffffffff)); }
//// copied-with-its-padding
struct subject { char a; long v; char b; long c; char name[1]; };
int main(void) { struct subject *p = calloc(1, sizeof *p + 20), *q = calloc(1, sizeof *q + 20); strcpy(p->name, "hello world"); *q = *p; puts(q->name); }
//// literal-in-the-tail-padding
struct subject { char a; long v; short b; int w; char c; long z; char name[1]; };
int main(void) { struct subject *p = malloc(sizeof *p), *q = malloc(sizeof *q); const char *n = getenv("NOPE") ?: "abcdefg"; strcpy(p->name, n); *q = *p; puts(q->name); }
//// address-copied-to-a-double
struct subject { BODY };
static double box(void *p) { uint64_t u = (uintptr_t)p | 0x7ffc000000000000; double d; memcpy(&d, &u, 8); return d; }
static void *un(double d) { uint64_t u; memcpy(&u, &d, 8); return (void *)(u & 0xffffffffffff); }
int main(void) { struct subject s; memset(&s, 0, sizeof s); SET(&s, 1); peek(un(box(&s))); }
//// shifted-address-in-a-double
struct subject { BODY };
int main(void) { struct subject s; memset(&s, 0, sizeof s); SET(&s, 1); double d = (uintptr_t)&s >> 3; peek((void *)((uintptr_t)d << 3)); }
//// tag-changed-by-a-call
struct subject { BODY };
struct v { int k; union { long n; struct subject *s; void *any; } as; };
struct subject g = {1, 2, 3, 4};
void force(struct v *v) { v->k = 2; v->as.s = &g; }
int main(void) { struct v v; v.k = 1; v.as.n = 0; struct v *p = &v; if (p->k == 1) { force(p); peek(p->as.any); } }
//// tag-of-a-moved-cursor
struct subject { BODY };
struct v { int k; union { long n; struct subject *s; void *any; } as; };
struct subject g = {1, 2, 3, 4};
struct v t[] = {{1, {.n = 0}}, {2, {.s = &g}}}, *cur = t;
int main(void) { if (cur->k == 1) { cur++; peek(cur->as.any); } }
//// tag-of-a-popped-slot
struct subject { BODY };
struct v { int k; union { long n; struct subject *s; void *any; } as; };
struct subject g = {1, 2, 3, 4};
struct v t[] = {{2, {.s = &g}}, {1, {.n = 0}}};
int top = 1;
int main(void) { if (t[top].k == 1) { top--; peek(t[top].as.any); } }
//// variant-promoted
struct subject { BODY };
struct n { int k; union { struct { void *l; } un; struct { void *l, *r; } bin; } u; };
void mk(struct n *n, void *p) { n->k = 1; n->u.un.l = p; }
void pr(struct n *n, void *r) { n->k = 2; n->u.bin.r = r; }
int main(void) { struct subject s; memset(&s, 0, sizeof s); SET(&s, 1); struct n n; mk(&n, &s); pr(&n, 0); if (n.k == 2) peek(n.u.bin.l); }
//// next-read-after-free
struct subject { char a; long v; char b; struct subject *next; };
int main(void) { struct subject *h = 0; for (int i = 0; i < 3; i++) { struct subject *p = malloc(sizeof *p); p->next = h; h = p; } int n = 0; for (struct subject *p = h; p; p = p->next) { free(p); n++; } SAY(n); }
//// zeros-skipped
struct subject { char k; long v; unsigned char a[2]; short n; int m; long z; };
int main(void) { struct subject s = {1, 2, {0, 0}, 0, 4, 5}; unsigned char *p = s.a; while (*p < 1) p++; SAY(*p); }
//// address-through-a-file
struct subject { BODY };
int main(void) { struct subject s; memset(&s, 0, sizeof s); SET(&s, 1); FILE *f = tmpfile(); fprintf(f, "%p", &s); rewind(f); void *q; fscanf(f, "%p", &q); peek(q); }
//// fields-as-arguments
#include <unistd.h>
struct subject { char a; const char *p; char *x; void *end; char b; long z; };
int main(void) { struct subject s = {1, "echo", "hi", 0, 2, 3}; execv("/bin/echo", (char **)&s.p); }
//// array-as-room-for-a-larger-struct
struct subject { BODY };
struct big { struct subject h; long x[4]; };
int main(void) { static struct subject buf[2]; static long after[4]; struct { struct subject b[2]; } z; struct subject st[4]; memset(st, 0, sizeof st); struct big *p = (struct big *)st; for (int i = 0; i < 4; i++) p->x[i] = i + 1; SHOW(st + 1); }
//// array-as-a-pair
struct subject { BODY };
struct pair { struct subject first, second; };
int main(void) { struct subject a[2]; SET(a, 1); SET(a + 1, 2); struct pair *p = (struct pair *)a; SHOW(&p->second); }
//// pointer-in-an-array-of-bases
struct subject { BODY };
struct b { long k; };
struct d { struct b b; void *p; };
struct b st[4];
int main(void) { struct subject s; memset(&s, 0, sizeof s); SET(&s, 1); struct d *d = (struct d *)st; d->p = &s; peek(d->p); }
//// ring-of-two-types -fno-strict-aliasing
struct l { struct l *n; };
struct subject { struct l l; char t; long key; char u; long w; };
struct o { struct l l; char t; long id; };
int main(void) { struct subject s = {{&s.l}, 2, 3, 4, 5}; struct o o = {{&s.l}, 6, 7}; s.l.n = &o.l; struct l *p = &s.l; s.l.n = &s.l; s.l.n = &o.l; do { SAY(container_of(p, struct o, l)->id); p = p->n; } while (p != &s.l); SAY(s.key); }
//// lone-node-as-its-twin
struct l { struct l *n, *p; };
struct subject { char t; long prio; char u; struct l l; };
struct o { char t; long key; char u; struct l l; };
void ini(struct l *h) { h->n = h->p = h; }
int main(void) { struct subject s = {1, 2, 3}; ini(&s.l); struct l *p = &s.l; if (p->n == p) SAY(container_of(p, struct o, l)->key); SAY(s.prio); }
//// hex-digits-fill-the-array
struct subject { char up; long rx; char hex[4]; long tx; char mtu; };
int main(void) { struct subject s = {.up = 1, .mtu = 15}; for (int i = 0; i < 2; i++) sprintf(s.hex + 2 * i, "%02x", i); SAY(s.up); SAY(s.mtu); }
//// literal-moved-over-fields
struct subject { char k; long v; char id[2]; short n; int m; long z; };
int main(void) { struct subject s = {0}; const char *l = getenv("X") ?: "abcdefgh"; memcpy(s.id, l, strlen(l)); SAY(s.m); }
//// union-under-the-default-tag
struct subject { BODY };
struct v { int k; union { struct subject *s; void *any; } as; };
void other(struct v *v) { v->k = 1; }
int main(void) { struct subject s; memset(&s, 0, sizeof s); SET(&s, 1); struct v *v = calloc(1, sizeof *v); v->as.s = &s; if (v->k == 0) peek(v->as.any); other(v); }
//// cast-under-the-default-tag
struct b { int k; };
struct subject { struct b b; char t; long v; char u; long w; };
struct o { struct b b; char t; long v; };
long f(struct b *b) { return b->k == 0 ? ((struct o *)b)->v : 0; }
int main(void) { struct subject s = {.v = 3}; SAY(f(&s.b)); s.b.k = 1; }
//// tag-tested-before-a-jump
struct subject { BODY };
struct v { int k; union { long n; struct subject *s; void *any; } as; };
struct subject g = {1, 2, 3, 4};
struct v t[] = {{2, {.s = &g}}, {1, {.n = 0}}};
int main(void) { struct v *sp = t + 1; again: if (sp->k == 1) { sp--; peek(sp->as.any); goto again; } }
//// header-after-a-conversion
struct gc { char t; long mark; };
struct subject { BODY };
struct v { int k; union { long n; struct subject *s; struct gc *gc; } as; };
void tostr(struct v *v) { struct subject *s = malloc(sizeof *s); SET(s, 1); v->as.s = s; v->k = 2; }
int main(void) { struct v v = {1, {5}}, *p = &v; if (p->k == 1) { tostr(p); SAY(p->as.gc->mark); } }
//// distance-between-objects
struct subject { BODY };
struct n { long off; void *d; };
struct n a, b;
int main(void) { struct subject s; memset(&s, 0, sizeof s); SET(&s, 1); b.d = &s; a.off = (char *)&b - (char *)&a; struct n *q = (void *)((char *)&a + a.off); peek(q->d); }
//// distance-from-null
struct subject { BODY };
int main(void) { struct subject s; memset(&s, 0, sizeof s); SET(&s, 1); long o = (char *)&s - (char *)0; peek((char *)0 + o); }
//// distance-to-a-field
struct subject { BODY };
struct subject g = {1, 2, 3, 4};
char base[1];
int main(void) { char *f = &g.live; long o = f - base; SAY(base[o + 8]); }
//// address-as-an-index
struct subject { BODY };
int main(void) { struct subject s; memset(&s, 0, sizeof s); SET(&s, 1); char *mem = 0; uintptr_t a = (uintptr_t)&s; SAY(mem[a]); }
//// index-into-the-next-pointer
struct subject { BODY };
struct n { void *k[2]; void *x; };
__attribute__((noipa)) void *get(struct n *n, int i) { return n->k[i]; }
int main(void) { struct subject s; memset(&s, 0, sizeof s); SET(&s, 1); struct n n = {{0, 0}, &s}; peek(get(&n, HIDDEN(2))); }
//// header-cleared-again
struct subject { char a; long v; char b; long c; int n; int d[1]; };
int main(void) { struct subject *p = calloc(1, sizeof *p + 12); p->d[1] = 7; p->d[2] = 8; memset(p, 0, sizeof *p); SAY(p->d[1]); SAY(p->d[2]); }
//// header-copied
struct subject { char a; long v; int b; long c; int n; int d[1]; };
int main(void) { struct subject *p = calloc(1, sizeof *p + 12), *q = calloc(1, sizeof *q + 12); for (int i = 0; i < 4; i++) p->d[i] = i + 1; *q = *p; for (int i = 0; i < 4; i++) SAY(q->d[i]); }
//// width-in-a-stored-format
#include <stdarg.h>
struct subject { BODY };
void say(const char *f, ...) { va_list a; va_start(a, f); vprintf(f, a); }
static const char *F = "%.*s\n";
int main(void) { say(F, (int)sizeof(struct subject), "0123456789012345678901234567890123456789"); }
//// address-through-a-memory-stream
struct subject { BODY };
int main(void) { struct subject s; memset(&s, 0, sizeof s); SET(&s, 1); char *b; size_t n; FILE *f = open_memstream(&b, &n); fprintf(f, "%lu", (uintptr_t)&s); fclose(f); peek((void *)strtoul(b, 0, 10)); }
//// boxed-double-as-another-struct -fno-strict-aliasing
struct obj { char tag; long value; };
struct subject { BODY };
typedef union { double d; uint64_t u; } B;
double box(void *p) { B b = {.u = (uintptr_t)p | 0xfffc000000000000}; return b.d; }
void *un(double d) { B b = {.d = d}; return (void *)(b.u & 0xffffffffffff); }
int main(void) { struct subject *s = malloc(sizeof *s); SET(s, 1); SAY(((struct obj *)un(box(s)))->value); }
//// pointer-moved-as-a-double
struct subject { BODY };
union u { void *p; double d; };
int main(void) { struct subject s; memset(&s, 0, sizeof s); SET(&s, 1); union u a = {&s}, b; double d = a.d; b.d = d; peek(b.p); }
//// array-as-named-arguments
struct subject { char kind; long v; char live; long n; };
struct args { struct subject self, arg0, arg1; };
long call(struct subject *argv) { struct args *a = (struct args *)argv; return a->arg0.v + a->arg1.v; }
int main(void) { struct subject st[3] = {{1, 2, 3, 4}, {5, 6, 7, 8}, {9, 10, 11, 12}}; SAY(call(st)); }
//// integer-macros-on-null
struct subject { BODY };
#define P2I(p) ((char *)(p) - (char *)0)
#define I2P(i) ((void *)((char *)0 + (i)))
struct hd { char tag; long value; };
int main(void) { struct subject s; memset(&s, 0, sizeof s); SET(&s, 1); long h = P2I(&s); SAY(((struct hd *)I2P(h))->value); }
//// size-from-a-null-global
struct subject { BODY };
static struct subject *nil;
int main(void) { SAY((long)(nil + 1) == 32); }
//// measured-from-null
struct subject { BODY };
int main(void) { char *p = 0; p += 3 * sizeof(struct subject); size_t n = (size_t)p; SAY(n > 80); }
//// laid-out-on-null-first
struct subject { BODY };
size_t lay(char *b) { char *p = b; p += sizeof(struct subject); p += sizeof(struct subject); return p - b; }
int main(void) { SAY(lay(0) > 50); }
//// address-as-a-handle-name
#include <stdarg.h>
struct subject { BODY };
struct hd { char tag; long value; };
char *fm(const char *f, ...) { static char b[40]; va_list a; va_start(a, f); vsnprintf(b, 40, f, a); va_end(a); return b; }
int main(void) { struct subject s; memset(&s, 0, sizeof s); SET(&s, 1); void *q; sscanf(fm("obj%p", (void *)&s), "obj%p", &q); SAY(((struct hd *)q)->value); }
//// tag-written-by-a-cast
struct subject { BODY };
struct v { int k; union { struct subject *s; void *any; } as; };
int main(void) { struct subject s; memset(&s, 0, sizeof s); SET(&s, 1); struct v v; v.k = 1; v.as.s = &s; *(int *)&v = 2; if (v.k == 2) peek(v.as.any); }
//// skip-header-memset
struct subject { BODY };
void clear(void *o, size_t size) { memset((char *)o + 8, 0, size - 8); }
int main(void) { struct subject s; SET(&s, 1); clear(&s, sizeof s); SHOW(&s); }
//// null-end
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
void f(char *p, char *end, int n) { while (p != end && n-- > 0) *p++ = 0; }
int main(void) { f(s.a, NULL, 15); printf("%ld %d\n", s.v, s.u); }
//// conditional-counter
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
int main(void) { char *p = s.a; int k = 0; for (int i = 0; i < 5; ++k % 3 ? 0 : i++) *p++ = 0; printf("%ld %d\n", s.v, s.u); }
//// kind-knr
struct subject { BODY };
void h(k, d) unsigned char k;
void *d;
{ if (k == 1) SAY(*(char *)d); }
int main(void) { struct subject s = {1, 2}; h(257, &s); }
//// recent-raise
#include <signal.h>
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
volatile int n;
void h(int x) { n = 15; }
int main(void) { signal(SIGUSR1, h); if (n < 4) { raise(SIGUSR1); memset(s.a, 0, n); } printf("%ld %d\n", s.v, s.u); }
//// recent-bool-index
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
struct { int n; } c[2] = {{1}, {15}};
int main(void) { int i = HIDDEN(1) > 2; if (c[i].n < 4) { i = HIDDEN(3) > 2; memset(s.a, 0, c[i].n); } printf("%ld %d\n", s.v, s.u); }
//// recent-sscanf-char
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
struct { char n; } c;
int main(void) { if (c.n < 4) { sscanf("15", "%hhd", &c.n); memset(s.a, 0, c.n); } printf("%ld %d\n", s.v, s.u); }
//// recent-union-array
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
union { int n; char b[4]; } c;
int main(void) { if (c.n < 4) { c.b[0] = 15; memset(s.a, 0, c.n); } printf("%ld %d\n", s.v, s.u); }
//// text-loop-count
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
int main(void) { char n[1] = {15}; char *p = s.a; while (n[0]--) *p++ = 0; printf("%ld %d\n", s.v, s.u); }
//// strcat-literals
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
int main(void) { strcpy(s.a, "abcde"); strcat(s.a, "fghij"); printf("%ld %d\n", s.v, s.u); }
//// thrd-size-result
#include <threads.h>
struct subject { BODY };
int f(void *p) { return sizeof(struct subject); }
int main(void) { thrd_t t; int r; thrd_create(&t, f, 0); thrd_join(t, &r); SAY(r == 32); }
//// vararg-size-as-ptr
#include <stdarg.h>
struct subject { BODY };
int f(int n, ...) { va_list v; va_start(v, n); return (size_t)va_arg(v, void *) == 32; }
int main(void) { SAY(f(1, sizeof(struct subject))); }
//// sizeof-big-enum
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
enum e { X = 1ul << 40 };
int main(void) { memset(s.a, 0, sizeof(enum e)); printf("%ld %d\n", s.v, s.u); }
//// skip-refcount
struct subject { int refs; long v; char u; };
void cp(void *o, void *f, size_t size) { memcpy((char *)o + sizeof(int), (char *)f + sizeof(int), size - sizeof(int)); }
int main(void) { struct subject s = {1, 2, 3}, t = {4, 5, 6}; cp(&s, &t, sizeof s); SAY(s.refs); SAY(s.v); }
//// gc-debt
struct subject { BODY };
struct gc { long debt; } g = {-100};
void *mk(size_t n) { g.debt += n; if (g.debt > 0) { puts("collect"); g.debt = -100; } return malloc(n); }
int main(void) { for (int i = 0; i < 8; i++) { struct subject *p = mk(sizeof *p); SET(p, i); SAY(i); } }
//// limit-clamp
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
void f(size_t n, size_t max) { if (n > max) n = max; memset(s.a, 0, n); }
int main(void) { size_t m = 4; if (HIDDEN(1)) m = SIZE_MAX; f(HIDDEN(15), m); printf("%ld %d\n", s.v, s.u); }
//// scanf-x-into-mac
struct subject { char t; long v; unsigned char m[2]; long w; char z; };
int main(void) { struct subject s = {1, 2, {0}, 4, 5}; sscanf("a:b", "%x:%x", &s.m[0], &s.m[1]); SAY(s.m[1]); SAY(s.z); }
//// scanf-width-off-by-one
struct subject { char t; long v; char a[4]; long w; char z; };
int main(void) { struct subject s = {1, 2, "", 4, 5}; sscanf("abcdef", "%4s", s.a); puts(s.a); SAY(s.z); }
//// sprintf-date
struct subject { char t; long v; char a[8]; long w; char z; };
int main(void) { struct subject s = {1, 2, "", 256, 5}; sprintf(s.a, "%02d:%02d:%02d", 1, 2, 3); SAY(s.w); SAY(s.t); SAY(s.z); }
//// rle-decode
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
int main(void) { char *in = "abcdefghijklm", *p = s.a; while (*in) *p++ = *in++; printf("%ld %d\n", s.v, s.u); }
//// width-log-prefix
#include <stdarg.h>
struct subject { BODY };
void say(const char *f, ...) { char b[64]; snprintf(b, sizeof b, "log: %s\n", f); va_list v; va_start(v, f); vprintf(b, v); }
int main(void) { say("%.*s", (int)sizeof(struct subject), "abcdefghijklmnopqrstuvwxyz0123456789"); }
//// epoll-pwait2-base
#include <sys/epoll.h>
#include <unistd.h>
struct b { int fd; };
struct subject { struct b b; long v; char u; };
int main(void) { struct subject s = {{7}, 2}; int f[2]; pipe(f); int e = epoll_create1(0); struct epoll_event v = {EPOLLOUT, {&s}}, w; epoll_ctl(e, 1, f[1], &v); if (epoll_pwait2(e, &w, 1, 0, 0) == 1) SAY(((struct b *)w.data.ptr)->fd); }
//// gnu-inline-libc
struct subject { BODY };
extern inline __attribute__((gnu_inline)) long write(int f, const void *p, size_t n) { return 0; }
int main(void) { struct subject s = {65, 66, 3, 4}; long (*volatile g)() = write; g(1, &s, 1); }
