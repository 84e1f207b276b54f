// More programs like those of unsafe.c, which only the sweep runs.

//// masked-along-a-password
struct subject { char magic[4]; long value; char live; long count; };
int main(void) { const char *key = "a rather long pass"; struct subject *s = calloc(1, sizeof *s); for (int i = 0; key[i]; i++) ((char *)s)[i] ^= key[i]; SAY(s->magic[0]), SAY(s->value), SAY(s->live), SAY(s->count); }
//// line-read-over-a-block
struct subject { char magic[4]; long value; char live; long count; };
int main(void) { struct subject *s = calloc(2, sizeof *s); FILE *f = fmemopen("abcdefghijklmnopqrstuvwxyz", 26, "r"); fgets((char *)s, HIDDEN(20), f); SAY(s->magic[0]), SAY(s->value), SAY(s->live), SAY(s->count); }
//// values-read-in-turn
struct subject { BODY };
static int next(void) { static int n; return ++n; }
int main(void) { struct subject s = {next(), next(), next(), next()}, t = {.count = next(), .tag = next(), .value = next()}, u[2] = {next(), next(), next(), next(), next(), next()}; SHOW(&s), SHOW(&t), SHOW(u), SHOW(u + 1); s = (struct subject){next(), next(), .count = next(), .live = next()}; SHOW(&s); }
//// values-from-a-cursor
struct subject { BODY };
struct outer { char a; struct subject in; char b; long c; };
static struct outer get(const char *p) { return (struct outer){*p++, {*p++, *p++, *p++, *p++}, *p++, *p++}; }
int main(void) { struct outer o = get("abcdefgh"); SHOW(&o.in), SAY(o.a), SAY(o.b), SAY(o.c); }
//// unrolled-by-duff
struct subject { BODY };
static void copy(char *to, const char *from, int count) { int n = (count + 3) / 4; switch (count % 4) { case 0: do { *to++ = *from++; case 3: *to++ = *from++; case 2: *to++ = *from++; case 1: *to++ = *from++; } while (--n > 0); } }
int main(void) { struct subject a, b = {0}; SET(&a, 1); copy((char *)&b.value, (char *)&a.value, 9); SHOW(&b); }
//// checksum-by-recursion
struct subject { char tag; long value; char name[4]; char live; long count; };
static unsigned sum(const unsigned char *p, int n) { return n ? *p + 31 * sum(p + 1, n - 1) : 0; }
int main(void) { static struct subject s; SET(&s, 1); SAY(sum((void *)s.name, 16)); }
//// slot-from-an-address
struct subject { BODY };
int main(void) { static struct subject s[8]; struct subject *p = s + HIDDEN(5); SET(p, 1), SHOW(p); SAY(((uintptr_t)p >> 5) - ((uintptr_t)s >> 5)); }
//// offset-in-a-page
struct subject { BODY };
int main(void) { struct subject *s = aligned_alloc(4096, sizeof *s); SET(s, 1), SHOW(s); void *p = &s->count; SAY((uintptr_t)p % 4096); }
//// size-as-a-shift
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); SAY(1L << sizeof s); }
//// size-as-a-case
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); switch (HIDDEN(32)) { case sizeof s: puts("yes"); } }
//// size-as-an-index
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); SAY("abcdefghijklmnopqrstuvwxyz0123456789abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz"[sizeof s]); }
//// size-as-a-designator
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); static char classes[200] = {[sizeof s] = 1}; SAY(classes[32]); }
//// size-classes
struct subject { BODY };
static int used[64];
static void *get(size_t size) { used[size / 8]++; return malloc(size); }
int main(void) { struct subject *s = get(sizeof *s); SET(s, 1), SHOW(s); SAY(used[4]); }
//// size-as-a-key
struct subject { BODY };
struct other { long a, b, c; };
static void *get(size_t size) { static size_t last; if (size == last) puts("again"); last = size; return malloc(size); }
int main(void) { struct subject *s = get(sizeof *s); struct other *o = get(sizeof *o); SET(s, 1), SHOW(s); }
//// two-sizes-of-one-struct
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); size_t a = sizeof s + 32, b = 2 * sizeof s; SAY(a == b); }
//// sizes-with-a-remainder
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); SAY(HIDDEN(96) / sizeof s), SAY(HIDDEN(64) % sizeof s); }
//// overflow-test-with-a-small-limit
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); SAY(HIDDEN(80000000) > INT32_MAX / sizeof s); }
//// size-in-a-bit-field
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); struct { unsigned size : 5; } h = {sizeof s}; SAY(!h.size); }
//// tail-padding-as-room
struct subject { char tag; long value; long count; char live; char name[]; };
int main(void) { struct subject *s = malloc(2 * sizeof *s); SET(s, 1), SET(s + 1, 2); strcpy(s->name, "abcde"); SHOW(s), SHOW(s + 1), puts(s->name); }
//// tail-padding-on-the-stack
struct subject { char tag; long value; char live; long count; char kind; char name[1]; };
int main(void) { static struct subject s[2]; SET(s, 1), SET(s + 1, 2); s->kind = 1; strcpy(s->name, "abcdef"); SHOW(s), SHOW(s + 1), puts(s->name), SAY(s->kind); }
//// generic-list-by-a-cast
struct link { struct link *next; };
struct subject { struct subject *next; BODY };
static int length(void *p) { int n = 0; for (struct link *l = p; l; l = l->next) n++; return n; }
int main(void) { struct subject *a = calloc(1, sizeof *a), *b = calloc(1, sizeof *b); SET(a, 1), SET(b, 2), a->next = b; SAY(length(a)), SHOW(b); }
//// second-word-as-a-link
struct subject { char tag; struct subject *next; char live; long value, count; };
int main(void) { struct subject *a = calloc(1, sizeof *a); SET(a, 1), a->next = a; SAY(((void **)a)[1] == a), SHOW(a); }
//// narrower-twin-through-a-link
struct link { struct link *next; };
struct subject { struct link link; char tag; long value; char live; long count; };
struct view { struct link link; char first; int low; int low2; };
int main(void) { struct subject *s = calloc(1, sizeof *s); SET(s, 1); struct link *l = &s->link; SAY(((struct view *)l)->low2); }
//// narrower-twin-by-container-of
struct link { struct link *next; };
struct subject { char tag; long value; struct link link; char live; long count; };
struct view { int low, high; struct link link; };
int main(void) { struct subject *s = calloc(1, sizeof *s); SET(s, 1); struct link *l = &s->link; SAY(container_of(l, struct view, link)->low); }
//// twin-cleared-through-a-link
struct link { struct link *next; };
struct subject { struct link link; char tag; long value; char live; long count; };
struct view { struct link link; char rest[16]; };
int main(void) { struct subject *s = calloc(1, sizeof *s); SET(s, 1); memset(((struct view *)&s->link)->rest, 0, 16); SHOW(s); }
//// own-address-as-a-sockaddr
#include <netdb.h>
#include <arpa/inet.h>
struct subject { unsigned short family, port; unsigned address; char tag; long value; char live; long count; };
int main(void) { struct subject s = {AF_INET, htons(80), htonl(0x01020304)}; SET(&s, 1); char host[40], port[9]; getnameinfo((struct sockaddr *)&s.family, 16, host, 40, port, 9, NI_NUMERICHOST | NI_NUMERICSERV); puts(host), puts(port), SHOW(&s); }
//// own-timespec
#include <time.h>
struct subject { char tag; long value; int nanos; char live; long count; };
int main(void) { struct subject s = {0}; SET(&s, 1); clock_getres(CLOCK_MONOTONIC, (struct timespec *)&s.value); SHOW(&s), SAY(s.nanos); }
//// swapped-by-a-library
#include <unistd.h>
struct subject { char tag; long value; short a; char live; long count; };
int main(void) { static struct subject s; SET(&s, 1); char out[16]; swab(&s.a, out, 16); fwrite(out, 1, 16, stdout); }
//// copied-up-to-a-byte
struct subject { char name[4]; long value; char live; long count; };
int main(void) { static struct subject s; memccpy(s.name, "abcdefghijklmnopqrs!", '!', 24); SAY(s.value), SAY(s.live), SAY(s.count); }
//// scanned-characters
struct subject { char name[8]; long value; char live; long count; };
int main(void) { struct subject *s = calloc(1, sizeof *s); sscanf("abcdefghijklmnopqrstuvwxyz", "%17c", (char *)s); SAY(s->value), SAY(s->live), SAY(s->count), SAY(s->name[0]); }
//// compared-with-a-bound
struct subject { char tag; long value; char code[4]; int more; char live; long count; };
int main(void) { struct subject s = {.code = "abcd", .more = 0x45464748}; SET(&s, 1); SAY(strncmp(s.code, "abcdHGFE", 8) == 0); SHOW(&s), SAY(s.more); }
//// literal-longer-than-its-field -O0
struct subject { char tag; long value; char code[4]; int more; char live; long count; };
int main(void) { struct subject s; SET(&s, 1); strcpy(s.code, "abcdefg"); SHOW(&s), SAY(s.more); }
//// one-byte-array-as-a-mark -O0
struct subject { char tag; long value; char start[1]; char live; long count; };
int main(void) { struct subject s = {0}; SET(&s, 1); for (int i = 0; i < HIDDEN(16); i++) s.start[i] = 0; SHOW(&s); }
//// mapped-twice
#include <sys/mman.h>
struct subject { BODY };
int main(void) { struct subject *s = mmap(0, sizeof *s, 3, MAP_ANONYMOUS | MAP_PRIVATE, -1, 0); SET(s, 1); long *words = (long *)((uintptr_t)&s->live & ~4095UL); SAY(words[1]); }
//// freed-and-read-as-another
struct subject { BODY };
static void *spare;
static void *get(size_t n) { void *p = spare; spare = NULL; return p ? p : calloc(1, n); }
int main(void) { struct subject *s = get(sizeof *s); SET(s, 1); spare = s; long *w = get(4 * sizeof *w); SAY(w[1]); }
//// stale-tail-by-realloc
struct subject { BODY };
struct longer { char tag; long value; char live; long count; long more; };
int main(void) { struct subject *s = malloc(sizeof *s); SET(s, 1); struct longer *l = realloc(s, sizeof *l); l->more = 1; SHOW(l); }
//// transparent-union
struct subject { BODY };
typedef union { struct subject *s; long *words; } either __attribute__((transparent_union));
static long second(either e) { return e.words[1]; }
int main(void) { struct subject s; SET(&s, 1); SAY(second(&s)); }
//// cast-to-a-union
struct subject { BODY };
union either { struct subject *s; long *words; };
int main(void) { struct subject s; SET(&s, 1); SAY(((union either)&s).words[1]); }
//// returned-as-two-longs
struct subject { char tag; int value; char live; };
struct pair { long a; int b; };
__attribute__((noipa)) static struct subject make(void) { static struct subject s = {1, 2, 3}; return s; }
int main(void) { struct pair p = ((struct pair (*)(void))make)(); SAY(p.a >> 32); }
//// by-value-to-printf
struct subject { char tag; int value; char live; };
int main(void) { static struct subject s = {1, 2, 3}; printf("%lx\n", s); }
//// by-value-to-an-old-function -std=gnu89
struct subject { char tag; int value; char live; };
long high();
int main(void) { static struct subject s = {1, 2, 3}; SAY(high(s)); return 0; }
long high(w) long w; { return w >> 32; }
//// vector-lanes-of-pointers
typedef long Two __attribute__((vector_size(16)));
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1); Two v = {(long)&s, (long)&s}; v += 8; SAY(*(long *)v[1]); }
//// pointer-in-a-wide-integer
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1); unsigned __int128 w = (unsigned __int128)(uintptr_t)&s << 64; SAY(((long *)(uintptr_t)(w >> 64))[1]); }
//// pointer-in-a-nan
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1); uint64_t bits = 0x7ffc000000000000 | (uintptr_t)&s; double d; memcpy(&d, &bits, 8); volatile double e = d; d = e; memcpy(&bits, &d, 8); SAY(((long *)(bits & 0xffffffffffff))[1]); }
//// pointer-as-a-context-argument
#include <ucontext.h>
struct subject { BODY };
static void run(unsigned high, unsigned low) { SAY(((long *)((uintptr_t)high << 32 | low))[1]); }
int main(void) { struct subject s; SET(&s, 1); static ucontext_t a, b; static char stack[65536]; getcontext(&b); b.uc_stack.ss_sp = stack, b.uc_stack.ss_size = sizeof stack, b.uc_link = &a; makecontext(&b, (void (*)(void))run, 2, (unsigned)((uintptr_t)&s >> 32), (unsigned)((uintptr_t)&s & 0xffffffff)); swapcontext(&a, &b); }
//// relative-pointer
struct subject { BODY };
static char anchor;
int main(void) { static struct subject s; SET(&s, 1); ptrdiff_t d = (char *)&s - &anchor; volatile ptrdiff_t e = d; SAY(((long *)(&anchor + e))[1]); }
//// self-relative-offset
struct subject { char tag; long value; char live; long count; int to_count; };
int main(void) { static struct subject s; SET(&s, 1); s.to_count = 24; SAY(*(long *)((char *)&s + s.to_count)); }
//// field-lent-and-given-back
#include <search.h>
struct subject { char tag; long value; char live; long count; };
static int order(const void *a, const void *b) { return 0; }
int main(void) { static struct subject s; SET(&s, 1); void *root = NULL; tsearch(&s.count, &root, order); SAY((*(long **)root)[-2]); }
//// stack-neighbours-by-a-macro
struct subject { BODY };
#define AT(p, off, T) (*(T *)((void *)(p) + (off)))
enum { VALUE = 8 };
int main(void) { struct subject *s = malloc(sizeof *s); SET(s, 1); SAY(AT(s, VALUE, long)); }
//// array-pointer-over-fields
struct subject { char tag; long value; int x; float y; char live; long count; };
int main(void) { struct subject s = {.x = 1, .y = 2}; SET(&s, 1); int (*both)[2] = (void *)&s.x; SAY((*both)[HIDDEN(1)]), SAY(s.y); }
//// array-struct-over-fields
struct subject { char tag; long value; int x; float y; char live; long count; };
struct two { int v[2]; };
int main(void) { struct subject s = {.x = 1, .y = 2}; SET(&s, 1); struct two t = *(struct two *)&s.x; SAY(t.v[1]), SAY(s.y); }
//// system-struct-over-fields
#include <sys/uio.h>
struct subject { char tag; char *text; unsigned length; char live; long value, count; };
int main(void) { static struct subject s; s.tag = 1, s.value = 2, s.count = 3, s.text = "hello", s.length = 3; struct iovec *v = (struct iovec *)&s.text; SAY(v->iov_len), SHOW(&s); }
//// atomic-pair -latomic
struct subject { long value; int a; float b; char tag; long count; char live; };
int main(void) { static struct subject s; SET(&s, 1); s.a = 1, s.b = 2; SAY(__atomic_load_n((long *)&s.a, 5)), SAY(s.b); }
//// atomic-step -latomic
struct subject { BODY };
int main(void) { static struct subject s[3]; SET(s + 1, 1); struct subject *p = s; __atomic_fetch_add(&p, 32, 5); SHOW(p); }
//// zero-test-by-the-first-byte
struct subject { BODY };
int main(void) { struct subject *s = calloc(1, sizeof *s); s->value = 256; SHOW(s); SAY(*(short *)s); s->live = 1; SAY(*(short *)s); }
//// packed-holder
struct subject { BODY };
struct __attribute__((packed)) frame { char kind; struct subject body; };
int main(void) { static struct frame f; SET(&f.body, 1); fwrite(&f, 1, 33, stdout); }
//// holder-with-a-fixed-size
struct subject { BODY };
struct holder { struct subject in; long more; };
int main(void) { static struct holder h; SET(&h.in, 1), SHOW(&h.in); SAY(sizeof h == 40); }
//// holder-with-a-fixed-offset
struct subject { BODY };
struct holder { struct subject in; long more; };
int main(void) { static struct holder h; SET(&h.in, 1), SHOW(&h.in); h.more = 9; SAY(*(long *)((char *)&h + 32)); }
//// typeof-array-size
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); char raw[sizeof s]; SAY(sizeof raw == 32); }
//// array-size-as-a-loop-bound
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); char raw[sizeof s]; int n = 0; for (char *p = raw; p < (char *)(&raw + 1); p++) n++; SAY(n); }
//// vla-typedef-size
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); typedef struct subject row[HIDDEN(3)]; SAY(sizeof(row) == 96); }
//// constant-test-of-a-size
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); SAY(_Generic((char (*)[sizeof s])0, char (*)[32]: 1, default: 0)); }
//// size-in-a-pragma -fopenmp
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); int n = 0;
#pragma omp parallel num_threads(sizeof s / 8) reduction(+ : n)
    n++;
    SAY(n); }
//// size-as-an-alignment
struct subject { BODY };
int main(void) { struct subject *s = NULL; SAY(posix_memalign((void **)&s, sizeof *s, sizeof *s)); if (s) SET(s, 1), SHOW(s); }
//// size-in-an-expectation
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); SAY(__builtin_popcount(sizeof s)); }
//// bytes-of-a-stored-size
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); size_t n = sizeof s; SAY(*(unsigned char *)&n == 32); }
//// size-through-a-sort
struct subject { BODY };
static int order(const void *a, const void *b) { return *(size_t *)a - *(size_t *)b; }
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); size_t all[2] = {sizeof s, 28}; qsort(all, 2, 8, order); SAY(all[0] == 28); }
//// offsets-sorted
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); SAY(offsetof(struct subject, tag) ? 1 : 0), SAY(!offsetof(struct subject, value)); }
//// offset-as-a-table-end
struct subject { BODY };
static const size_t longs[] = {offsetof(struct subject, value), offsetof(struct subject, count), 0};
int main(void) { struct subject s; SET(&s, 1); for (const size_t *o = longs; *o; o++) SAY(*(long *)((char *)&s + *o)); }
//// container-of-a-null-link
struct link { struct link *next; };
struct subject { struct link link; char tag; long value; char live; long count; };
int main(void) { struct subject *s = calloc(1, sizeof *s); SET(s, 1); for (struct subject *volatile p = s; p; p = container_of(p->link.next, struct subject, link)) SHOW(p); }
//// error-pointer-through-a-base
struct base { char kind; };
struct subject { struct base base; long value; char tag; long count; char live; };
__attribute__((noipa)) static struct subject *find(int n) { static struct subject s; SET(&s, 1), SHOW(&s); return n ? &s : (void *)-22L; }
int main(void) { struct base *b = &find(0)->base; SAY((long)b); }
//// flag-in-a-field-pointer
struct subject { long value; char tag; long count; char live; char name[3]; };
int main(void) { static struct subject s; SET(&s, 1); char *p = &s.live; SAY((uintptr_t)p & 1), SAY(s.name[0]); }
//// flag-in-an-inner-pointer
struct inner { char a, b; };
struct subject { long value; struct inner in; char tag; long count; char live; };
int main(void) { static struct subject s; SET(&s, 1); s.in.a = 3; struct inner *p = &s.in; uintptr_t n = (uintptr_t)p | 1; SAY(((struct inner *)(n & ~1UL))->a); }
//// stdio-buffer-in-a-field
struct subject { char tag; long value; char buffer[8]; char live; long count; };
int main(void) { static struct subject s; SET(&s, 1); FILE *f = fmemopen(s.buffer, HIDDEN(24), "w"); fputs("abcdefghij", f), fclose(f); SHOW(&s); }
//// kind-that-lies
struct subject { BODY };
static void handle(int kind, void *p) { if (kind > 1) kind = 1; if (kind == 1) SAY(((long *)p)[1]); else SHOW((struct subject *)p); }
int main(void) { struct subject s; SET(&s, 1); handle(0, &s), handle(5, &s); }
//// kind-in-a-loop
struct subject { BODY };
static void handle(unsigned char kind, void *p) { for (; kind != 1; kind += 64) if (kind == 65) SAY(((long *)p)[1]); else if (kind == 129) break; else SHOW((struct subject *)p); }
int main(void) { struct subject s; SET(&s, 1); handle(193 + 64 + 64, &s); }
//// tree-keyed-by-the-first-field
#include <search.h>
struct subject { BODY };
static int order(const void *a, const void *b) { return *(char *)a - *(char *)b; }
static void visit(const void *node, VISIT v, int depth) { if (v == leaf || v == postorder) SAY((*(long **)node)[1]); }
int main(void) { void *root = NULL; for (int i = 0; i < 3; i++) { struct subject *s = malloc(sizeof *s); SET(s, i); tsearch(s, &root, order); } twalk(root, visit); }
//// rounded-size-as-a-stride
struct subject { BODY };
int main(void) { size_t stride = (sizeof(struct subject) + 15) & ~15UL; char *b = calloc(4, 32); SET((struct subject *)(b + stride), 1); SAY(b[32]); }
//// rounded-size-holds-two
struct subject { BODY };
int main(void) { struct subject *s = malloc((sizeof *s + 63) & ~63UL); SET(s, 1), SET(s + 1, 2), SHOW(s + 1); SAY(((sizeof *s + 7) & ~7UL) == 32); }
//// base-on-the-stack-as-a-sibling
struct base { int kind; };
struct subject { struct base base; long value; char tag; long count; char live; };
struct other { struct base base; long value; };
static void show(void *p) { struct base *b = p; SAY(b->kind), SAY(((struct other *)b)->value); }
int main(void) { struct subject s = {{1}}; SET(&s, 1); show(&s); }
//// limit-in-bytes
struct subject { BODY };
static void *get(size_t n) { if (n > 30) return NULL; return malloc(n); }
int main(void) { struct subject *s = get(sizeof *s); if (s) SET(s, 1), SHOW(s); else puts("none"); }
//// trailer-behind-a-rounded-array
struct subject { BODY };
int main(void) { int n = HIDDEN(3); struct subject *s = calloc(1, n * sizeof *s + 8); SET(s + 2, 1), SHOW(s + 2); *(long *)((char *)s + 96) = 5; SAY(*(long *)(s + n)); }
//// string-behind-an-array
struct subject { BODY };
int main(void) { int n = HIDDEN(3); struct subject *s = calloc(1, n * sizeof *s + 40); SET(s + 2, 1), SHOW(s + 2); char *t = (char *)(s + n); strcpy(t, "abcdefghijklmnopqrstuvwxyz"); SHOW(s + n); }
//// sscanf-wide
struct subject { short a, b; long v; char u; long w; char z; };
int main(void) { struct subject s = {9, 9}; sscanf("65537", "%d", &s.a); SAY(s.b); SAY(s.u); }
//// skip-header-memcpy
struct subject { BODY };
void cp(char *d, char *f, size_t size, size_t skip) { memcpy(d + skip, f + skip, size - skip); }
int main(void) { struct subject s, t; SET(&s, 1); SET(&t, 2); cp((char *)&s, (char *)&t, sizeof s, 8); SHOW(&s); }
//// skip-trailer-memset
struct subject { BODY };
void clear(void *o, size_t size, int k) { memset((char *)o + k, 0, size - k - 8); }
int main(void) { struct subject s; SET(&s, 1); clear(&s, sizeof s, 0); SHOW(&s); }
//// debt-counter
struct subject { BODY };
long debt;
int main(void) { debt = HIDDEN(-100); int n = 0; do { free(malloc(sizeof(struct subject))); debt += sizeof(struct subject); n++; } while (debt <= 0); SAY(n); }
//// debt-once
struct subject { BODY };
int main(void) { long over = sizeof(struct subject) + HIDDEN(-28); puts(over > 0 ? "big" : "fits"); }
//// debt-negated
struct subject { BODY };
int fits(int room) { return (long)sizeof(struct subject) + -room <= 0; }
int main(void) { SAY(fits(HIDDEN(28))); }
//// padded-plus-negative
struct subject { BODY };
int main(void) { long n = sizeof(struct subject) + 4; n += -30; SAY(n > 0); }
//// limit-mixed
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
int main(void) { size_t lim = HIDDEN(1) ? SIZE_MAX : 4, n = HIDDEN(15); if (n < lim) memset(s.a, 0, n); printf("%ld %d\n", s.v, s.u); }
//// limit-table
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
size_t lims[] = {4, SIZE_MAX};
int main(void) { size_t n = HIDDEN(15); if (n < lims[HIDDEN(1)]) memset(s.a, 0, n); printf("%ld %d\n", s.v, s.u); }
//// recent-sscanf-uchar
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
struct { unsigned char n; } c;
int main(void) { if (c.n < 4) { sscanf("15", "%hhu", &c.n); memset(s.a, 0, c.n); } printf("%ld %d\n", s.v, s.u); }
//// text-loop-flag
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
char go[1] = {1};
int main(void) { char *p = s.a; int k = 0; while (go[0]) { *p++ = 0; if (++k == 15) go[0] = 0; } printf("%ld %d\n", s.v, s.u); }
//// text-loop-pascal
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
int main(void) { unsigned char b[] = {15}; unsigned char *l = b; int i = 0; while (*l > 0) { (*l)--; s.a[0] = 0; i++; } memset(s.a, 0, i); printf("%ld %d\n", s.v, s.u); }
//// length-offset
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
int main(void) { int n = 0; for (char *q = "ab"; *q; q++) n++; memset(s.a + 6, 0, n); printf("%ld %d\n", s.v, s.u); }
//// length-plus-length
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
int main(void) { memset(s.a, 0, strlen("abcd") + strlen("abcd")); printf("%ld %d\n", s.v, s.u); }
//// sprintf-count
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
int main(void) { char b[32]; int n = sprintf(b, "%15d", 1); memset(s.a, 0, n); printf("%ld %d\n", s.v, s.u); }
//// continue-in-if-test
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
int main(void) { char *p = s.a; int i = 0, k = 0; while (i < 5) { *p++ = 0; if (({ if (++k % 3) continue; 0; })) ; i++; } printf("%ld %d\n", s.v, s.u); }
//// width-positional
struct subject { BODY };
int main(void) { printf("%2$.*1$s\n", (int)sizeof(struct subject), "abcdefghijklmnopqrstuvwxyz0123456789"); }
//// width-array-format
struct subject { BODY };
static const char f[] = "%.*s\n";
int main(void) { printf(f, (int)sizeof(struct subject), "abcdefghijklmnopqrstuvwxyz0123456789"); }
//// width-split
struct subject { BODY };
int main(void) { printf("%." "*s\n", (int)sizeof(struct subject), "abcdefghijklmnopqrstuvwxyz0123456789"); }
//// width-gettext
#include <libintl.h>
struct subject { BODY };
int main(void) { printf(gettext("%.*s\n"), (int)sizeof(struct subject), "abcdefghijklmnopqrstuvwxyz0123456789"); }
//// scanf-chars
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
int main(void) { sscanf("abcdefghij", "%10c", s.a); printf("%ld %d\n", s.v, s.u); }
//// scanf-uint8
struct subject { char t; uint8_t a[7]; long v; char u; long w; char z; } s;
int main(void) { sscanf("abcdefghij", "%10c", s.a); printf("%ld %d\n", s.v, s.u); }
//// scanf-wide-string
#include <wchar.h>
struct subject { char t; wchar_t a[1]; long v; char u; long w; char z; } s;
int main(void) { sscanf("abc", "%3lc", s.a); printf("%ld %d\n", s.v, s.u); }
//// sprintf-literal-text
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
int main(void) { sprintf(s.a, "value is %d", 1); printf("%ld %d\n", s.v, s.u); }
//// sprintf-precision
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
int main(void) { sprintf(s.a, "%.10d", 1); printf("%ld %d\n", s.v, s.u); }
//// snprintf-size-max
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
int main(void) { snprintf(s.a, HIDDEN(15), "%s", "abcdefghijkl"); printf("%ld %d\n", s.v, s.u); }
//// epoll-pwait2
#include <sys/epoll.h>
#include <unistd.h>
struct subject { BODY };
int main(void) { struct subject s = {1, 2}; int f[2]; pipe(f); int e = epoll_create1(0); struct epoll_event v = {EPOLLOUT, {&s}}, w; epoll_ctl(e, 1, f[1], &v); if (epoll_pwait2(e, &w, 1, 0, 0) == 1) SAY(*(char *)w.data.ptr); }
//// strchr-then-long
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
int main(void) { strcpy(s.a, "abcde"); char *e = strchr(s.a, 'e'); e[3] = 9; printf("%ld %d\n", s.v, s.u); }
//// enum-unsigned-compare
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
enum e { X, Y };
int main(void) { memset(s.a, 0, (enum e) - 1 > 0 ? 15 : 1); printf("%ld %d\n", s.v, s.u); }
//// skip-header-sizeof-base
struct b { int k; };
struct subject { struct b b; char t; long v; char u; long w; char z; };
void clear(void *o, size_t size) { size_t h = sizeof(struct b); memset((char *)o + h, 0, size - h); }
int main(void) { struct subject s = {{1}, 2, 3, 4}; clear(&s, sizeof s); SAY(s.b.k); SAY(s.v); }
//// skip-next-pointer
struct subject { struct subject *next; char t; long v; char u; };
void clear(void *o, size_t size) { memset((char *)o + sizeof(void *), 0, size - sizeof(void *)); }
int main(void) { struct subject s = {&s, 2, 3, 4}; clear(&s, sizeof s); SAY(s.next == &s); SAY(s.v); }
//// grow-clear-literal
struct subject { BODY };
int main(void) { struct subject *a = malloc(2 * sizeof(struct subject)); SET(a, 1); SET(a + 1, 2); size_t n = 2 * sizeof(struct subject); memset((char *)a + 32, 0, n - 32); SHOW(a + 1); }
//// gc-debt-unknown
struct subject { BODY };
struct gc { long debt; } g;
void *mk(size_t n) { g.debt += n; if (g.debt > 0) { puts("collect"); g.debt = -HIDDEN(100); } return malloc(n); }
int main(void) { g.debt = -HIDDEN(100); for (int i = 0; i < 8; i++) { struct subject *p = mk(sizeof *p); SET(p, i); SAY(i); } }
//// scanf-plain-int
struct subject { short a, b; long v; char u; long w; char z; };
int main(void) { struct subject s = {9, 9}; sscanf("7", "%d", &s.a); SAY(s.u); SAY(s.b); }
//// scanf-d-into-char
struct subject { char t; long v; unsigned char a; long w; char z; };
int main(void) { struct subject s = {1, 2, 3, 4, 5}; sscanf("7", "%d", &s.a); SAY(s.a); SAY(s.z); }
//// scanf-d-into-bool
struct subject { char t; long v; _Bool a; long w; char z; };
int main(void) { struct subject s = {1, 2, 0, 4, 5}; sscanf("1", "%d", &s.a); SAY(s.a); SAY(s.z); }
//// vsprintf-width
#include <stdarg.h>
struct subject { char t; char a[7]; long v; char u; long w; char z; };
struct subject s = {1, "", 2, 3, 4, 5};
void f(char *m, ...) { va_list v; va_start(v, m); vsprintf(s.a, m, v); }
int main(void) { f("%10d", 1); printf("%ld %d\n", s.v, s.u); }
//// width-in-struct-format
struct subject { BODY };
struct { char f[8]; } c = {"%.*s\n"};
int main(void) { printf(c.f, (int)sizeof(struct subject), "abcdefghijklmnopqrstuvwxyz0123456789"); }
