// More programs like those of safe.c, which only the sweep runs.

//// lru-cache
struct subject { char used; struct subject *prev; int key; struct subject *next; char dirty; double value; };
struct cache { struct subject head, *slots[8]; int count; };
static void unlink_(struct subject *n) { n->prev->next = n->next; n->next->prev = n->prev; }
static void push(struct cache *c, struct subject *n) { n->next = c->head.next; n->prev = &c->head; c->head.next->prev = n; c->head.next = n; }
int main(void) { struct cache c; memset(&c, 0, sizeof c); c.head.next = c.head.prev = &c.head;
 for (int i = 0; i < 20; i++) { struct subject *n = c.slots[i % 8]; if (n) unlink_(n); else n = c.slots[i % 8] = calloc(1, sizeof *n), c.count++; n->key = i, n->value = i / 2., n->used = n->dirty = 1; push(&c, n); }
 for (struct subject *n = c.head.next; n != &c.head; n = n->next) printf("%d %g %d\n", n->key, n->value, n->used + n->dirty); }
//// trie?
struct subject { _Bool end; struct subject *child[26]; char letter; long count; };
static struct subject *make(char c) { struct subject *n = malloc(sizeof(struct subject)); n->end = 0, n->letter = c, n->count = 0; for (int i = 0; i < 26; i++) n->child[i] = NULL; return n; }
static void add(struct subject *n, const char *w) { for (; *w; w++) { struct subject **slot = &n->child[*w - 'a']; if (!*slot) *slot = make(*w); n = *slot; } n->end = 1, n->count++; }
static void walk(struct subject *n) { if (!n) return; printf("%c %d %ld\n", n->letter, n->end, n->count); for (int i = 0; i < 26; i++) walk(n->child[i]); free(n); }
int main(void) { struct subject *r = make('.'); add(r, "tea"), add(r, "ten"); walk(r); }
//// skip-list
struct subject { char tag; long value; char live; long count; struct subject *forward[]; };
static struct subject *make(int level) { struct subject *n = malloc(sizeof *n + (level + 1) * sizeof(struct subject *)); memset(n->forward, 0, (level + 1) * sizeof n->forward[0]); return n; }
int main(void) { struct subject *h = make(4), *n = make(rand() % 4); SET(h, 0), SET(n, 1); h->forward[0] = n; for (n = h; n; n = n->forward[0]) SHOW(n); }
//// open-addressing
struct subject { BODY };
struct map { struct subject *slots; size_t cap, len; };
static void put(struct map *m, long key);
static void grow(struct map *m) { struct map b = {calloc(m->cap ? m->cap * 2 : 4, sizeof(struct subject)), m->cap ? m->cap * 2 : 4, 0}; for (struct subject *s = m->slots; s < m->slots + m->cap; s++) if (s->live) put(&b, s->value); free(m->slots); *m = b; }
static void put(struct map *m, long key) { if (m->len * 2 >= m->cap) grow(m); size_t i = key * 2654435761u & (m->cap - 1); while (m->slots[i].live) i = (i + 1) & (m->cap - 1); m->slots[i] = (struct subject){'k', key, 1, m->len++}; }
int main(void) { struct map m = {0}; for (int i = 0; i < 9; i++) put(&m, i * 7); for (size_t i = 0; i < m.cap; i++) SHOW(&m.slots[i]); }
//// null-before-growth
struct subject { BODY };
int main(void) { struct subject *all = NULL; size_t n = 0; for (int i = 0; i < 5; i++) { all = realloc(all, ++n * sizeof *all); struct subject *last = all + n - 1; SET(last, i); } for (struct subject *p = all + n; p-- != all;) SHOW(p); }
//// array-length-by-macro
struct subject { BODY };
static const struct subject table[] = {{'a', 1, 2, 3}, {'b', 4, 5, 6}};
enum { COUNT = sizeof table / sizeof table[0] };
static int seen[sizeof(table) / sizeof(struct subject)];
_Static_assert(LENGTH(table) == 2, "two");
int main(void) { for (int i = 0; i < COUNT; i++) seen[i]++, SHOW(table + i); }
//// kernel-array-size
struct subject { BODY };
#define MUST_BE_ARRAY(a) (sizeof(struct { int : -!!__builtin_types_compatible_p(typeof(a), typeof(&(a)[0])); }))
#define COUNT(a) (sizeof(a) / sizeof((a)[0]) + MUST_BE_ARRAY(a))
int main(void) { struct subject all[3]; for (size_t i = 0; i < COUNT(all); i++) SET(all + i, i), SHOW(all + i); }
//// typed-container-of
#define entry(ptr, type, member) ({ const typeof(((type *)0)->member) *m_ = (ptr); (type *)((char *)m_ - offsetof(type, member)); })
struct hook { struct hook *next, **pprev; };
struct subject { char tag; long value; struct hook hook; char live; long count; };
int main(void) { struct hook *first = NULL; for (int i = 0; i < 3; i++) { struct subject *s = malloc(sizeof *s); SET(s, i); s->hook.next = first; if (first) first->pprev = &s->hook.next; first = &s->hook, s->hook.pprev = &first; } for (struct hook *h = first; h; h = h->next) SHOW(entry(h, struct subject, hook)); }
//// container-by-an-integer
struct link { struct link *next; };
struct subject { char tag; long value; struct link link; char live; long count; };
int main(void) { struct subject *s = calloc(1, sizeof *s); SET(s, 1); struct link *l = &s->link; SHOW((struct subject *)((uintptr_t)l - offsetof(struct subject, link))); }
//// list-with-a-stored-offset
struct link { struct link *next; };
struct list { struct link *first; size_t offset; };
struct subject { char tag; long value; struct link link; char live; long count; };
static void add(struct list *l, void *item) { struct link *k = (struct link *)((char *)item + l->offset); k->next = l->first, l->first = k; }
static void *first(struct list *l) { return (char *)l->first - l->offset; }
int main(void) { struct list l = {NULL, offsetof(struct subject, link)}; struct subject s; SET(&s, 1); add(&l, &s); SHOW((struct subject *)first(&l)); }
//// rounded-by-a-wrapper
struct subject { BODY };
static void *get(size_t n) { n = (n + 15) / 16 * 16; return calloc(1, n); }
int main(void) { struct subject *s = get(sizeof *s); SET(s, 1), SHOW(s); free(s); }
//// mapped-pages
#include <sys/mman.h>
struct subject { BODY };
int main(void) { size_t n = 100 * sizeof(struct subject); struct subject *s = mmap(NULL, n, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANON, -1, 0); if (s == MAP_FAILED) return 1; SET(s + 9, 1), SHOW(s + 9); return munmap(s, n); }
//// calloc-wrapper-with-a-check
struct subject { BODY };
static void *many(size_t n, size_t size) { if (size && n > SIZE_MAX / size) abort(); void *p = malloc(n * size); if (!p) abort(); return memset(p, 0, n * size); }
int main(void) { struct subject *s = many(3, sizeof *s); int *k = many(4, sizeof *k); SET(s + 2, k[1]), SHOW(s + 2); }
//// overflow-by-dividing-back
struct subject { BODY };
static void *many(size_t n, size_t size) { size_t all = n * size; if (size && all / size != n) abort(); return malloc(all); }
int main(void) { struct subject *s = many(3, sizeof *s); SET(s + 2, 1), SHOW(s + 2); }
//// allocator-with-a-context
struct subject { BODY };
struct other { short a; double b; };
struct allocator { void *(*alloc)(void *ctx, size_t n); void (*release)(void *ctx, void *p); void *ctx; };
static void *a(void *ctx, size_t n) { ++*(int *)ctx; return malloc(n); }
static void r(void *ctx, void *p) { --*(int *)ctx; free(p); }
int main(void) { int live = 0; struct allocator al = {a, r, &live}; struct subject *s = al.alloc(al.ctx, sizeof *s); struct other *o = al.alloc(al.ctx, sizeof *o); char *t = al.alloc(al.ctx, 9); strcpy(t, "x"); o->b = 1; SET(s, 1), SHOW(s); al.release(al.ctx, s), al.release(al.ctx, o); SAY(live); }
//// out-pointer-allocator
struct subject { BODY };
static int get(void **out, size_t n) { return (*out = calloc(1, n)) ? 0 : -1; }
static void drop(void *pp) { void **p = pp; free(*p); *p = NULL; }
int main(void) { struct subject *s; double *d; if (get((void **)&s, sizeof *s) || get((void **)&d, 80)) return 1; d[3] = 1; SET(s, 1), SHOW(s); drop(&s), drop(&d); }
//// freep-by-memcpy
struct subject { BODY };
static void freep(void *arg) { void *v; memcpy(&v, arg, sizeof v); memcpy(arg, &(void *){NULL}, sizeof v); free(v); }
int main(void) { struct subject *s = malloc(sizeof *s); char *t = strdup("x"); SET(s, 1), SHOW(s); freep(&s), freep(&t); }
//// header-before-each-block
struct subject { BODY };
struct header { size_t refs; void (*drop)(void *); };
static void *get(size_t n) { struct header *h = malloc(sizeof *h + n); h->refs = 1, h->drop = NULL; return h + 1; }
static void put(void *p) { struct header *h = (struct header *)p - 1; if (!--h->refs) free(h); }
int main(void) { struct subject *s = get(sizeof *s); char *t = get(12); strcpy(t, "x"); SET(s, 1), SHOW(s); put(s), put(t); }
//// debug-malloc
struct subject { BODY };
static void *dmalloc(size_t n, const char *file, int line) { void *p = malloc(n); if (!p) { fprintf(stderr, "%s:%d: %zu bytes\n", file, line, n); exit(1); } memset(p, 0xAA, n); return p; }
int main(void) { struct subject *s = dmalloc(sizeof *s, __FILE__, __LINE__); SET(s, 1), SHOW(s); memset(s, 0xDD, sizeof *s); free(s); }
//// thread-pool -pthread
#include <pthread.h>
struct subject { BODY };
struct job { void (*run)(void *); void *arg; struct job *next; };
static struct { pthread_mutex_t lock; pthread_cond_t wake; struct job *first; int stop; } pool = {PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER};
static void *worker(void *unused) { for (;;) { pthread_mutex_lock(&pool.lock); while (!pool.first && !pool.stop) pthread_cond_wait(&pool.wake, &pool.lock); struct job *j = pool.first; if (j) pool.first = j->next; pthread_mutex_unlock(&pool.lock); if (!j) return NULL; j->run(j->arg); free(j); } }
static void submit(void (*run)(void *), void *arg) { struct job *j = malloc(sizeof *j); j->run = run, j->arg = arg; pthread_mutex_lock(&pool.lock); j->next = pool.first, pool.first = j; pthread_cond_signal(&pool.wake); pthread_mutex_unlock(&pool.lock); }
static void fill(void *p) { SET((struct subject *)p, 1); }
static void twice(void *p) { *(int *)p *= 2; }
int main(void) { pthread_t t; struct subject s; int n = 2; pthread_create(&t, NULL, worker, NULL); submit(fill, &s), submit(twice, &n); pthread_mutex_lock(&pool.lock); pool.stop = 1; pthread_cond_broadcast(&pool.wake); pthread_mutex_unlock(&pool.lock); pthread_join(t, NULL); SHOW(&s), SAY(n); }
//// handler-copied-to-locals
struct subject { BODY };
struct handler { void (*run)(void *); void *arg; };
static struct handler *make(void (*run)(void *), void *arg) { struct handler *h = malloc(sizeof *h); h->run = run, h->arg = arg; return h; }
static void fire(struct handler *h) { void (*run)(void *) = h->run; void *arg = h->arg; free(h); run(arg); }
static void show(void *p) { SHOW((struct subject *)p); }
static void say(void *p) { puts(p); }
int main(void) { struct subject s; SET(&s, 1); fire(make(show, &s)), fire(make(say, "x")); }
//// event-table?
struct subject { BODY };
struct timer { int ms; double when; };
static struct { void (*run)(void *); void *arg; } handlers[8];
static int used;
static void on(void (*run)(void *), void *arg) { handlers[used].run = run, handlers[used++].arg = arg; }
static void show(void *p) { SHOW((struct subject *)p); }
static void tick(void *p) { SAY(((struct timer *)p)->ms); }
int main(void) { struct subject s; struct timer t = {5}; SET(&s, 1); on(show, &s), on(tick, &t); for (int i = 0; i < used; i++) handlers[i].run(handlers[i].arg); }
//// threads-in-their-structs -pthread
#include <pthread.h>
#include <semaphore.h>
struct subject { char tag; pthread_t thread; char live; sem_t done; long value, count; };
static void *run(void *p) { struct subject *s = p; SET(s, 1); sem_post(&s->done); return s; }
int main(void) { struct subject all[3]; for (int i = 0; i < 3; i++) sem_init(&all[i].done, 0, 0), pthread_create(&all[i].thread, NULL, run, all + i); for (int i = 0; i < 3; i++) { void *r; sem_wait(&all[i].done); pthread_join(all[i].thread, &r); SHOW((struct subject *)r); } }
//// c11-threads -pthread
#include <threads.h>
#include <stdatomic.h>
struct subject { char tag; atomic_long value; atomic_flag busy; char live; mtx_t lock; long count; };
static int run(void *p) { struct subject *s = p; while (atomic_flag_test_and_set(&s->busy)); atomic_fetch_add(&s->value, 1); s->value++; atomic_flag_clear(&s->busy); mtx_lock(&s->lock); s->count++; mtx_unlock(&s->lock); return 0; }
int main(void) { static struct subject s; mtx_init(&s.lock, mtx_plain); thrd_t t; thrd_create(&t, run, &s); thrd_join(t, NULL); SHOW(&s); }
//// thread-cleanup -pthread
#include <pthread.h>
struct subject { BODY };
static void done(void *p) { SHOW((struct subject *)p); free(p); }
static void *run(void *unused) { struct subject *s = malloc(sizeof *s); pthread_cleanup_push(done, s); SET(s, 1); pthread_cleanup_pop(1); return NULL; }
int main(void) { pthread_t t; pthread_create(&t, NULL, run, NULL); pthread_join(t, NULL); }
//// exchanged-snapshot
#include <stdatomic.h>
struct subject { BODY };
static _Atomic(struct subject *) current;
static atomic_uintptr_t raw;
int main(void) { struct subject *s = malloc(sizeof *s); SET(s, 1); free(atomic_exchange(&current, s)); atomic_store(&raw, (uintptr_t)atomic_load_explicit(&current, memory_order_acquire)); SHOW((struct subject *)atomic_load(&raw)); }
//// pointer-set
struct subject { BODY };
static const void *set[64];
static size_t mix(const void *p) { uint64_t h = (uintptr_t)p; h ^= h >> 33; h *= 0xff51afd7ed558ccdULL; h ^= h >> 33; return h & 63; }
static int add(const void *p) { size_t i = mix(p); while (set[i] && set[i] != p) i = (i + 1) % 64; int fresh = !set[i]; set[i] = p; return fresh; }
int main(void) { struct subject all[3]; for (int i = 0; i < 6; i++) SET(all + i % 3, i), SAY(add(all + i % 3)); SHOW(all); }
//// pointer-hashed-by-its-bytes
struct subject { BODY };
static unsigned fnv(const void *key, size_t n) { const unsigned char *b = key; unsigned h = 2166136261u; while (n--) h = (h ^ *b++) * 16777619; return h; }
int main(void) { struct subject *s = malloc(sizeof *s), *table[16] = {0}; SET(s, 1); table[fnv(&s, sizeof s) % 16] = s; SHOW(table[fnv(&s, sizeof s) % 16]); }
//// pointer-in-a-log-line?
#include <inttypes.h>
struct subject { BODY };
int main(void) { struct subject *s = malloc(sizeof *s); char line[64]; SET(s, 1); snprintf(line, sizeof line, "<%p %" PRIxPTR ">", (void *)s, (uintptr_t)s); fputs(line, stderr); fprintf(stderr, "%p %p\n", (void *)&s->count, &s->tag); SHOW(s); }
//// sizes-reported
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); fprintf(stderr, "%d %lu %zu %zu\n", (int)sizeof s, (unsigned long)offsetof(struct subject, live), _Alignof(struct subject), 1000 * sizeof s); }
//// value-with-a-union
struct subject { unsigned char kind; union { long number; double real; char *text; struct subject *list; } as; _Bool marked; struct subject *next; };
static struct subject *make(int kind) { struct subject *v = calloc(1, sizeof *v); v->kind = kind; return v; }
static void show(const struct subject *v) { for (; v; v = v->next) switch (v->kind) { case 0: SAY(v->as.number); break; case 1: printf("%g\n", v->as.real); break; case 2: puts(v->as.text); break; case 3: show(v->as.list); SAY(v->marked); } }
int main(void) { struct subject *a = make(0), *b = make(1), *c = make(2), *l = make(3); a->as.number = 4; b->as.real = 2.5; c->as.text = strdup("hi"); l->as.list = a; a->next = b, b->next = c; show(l); }
//// union-of-two-pointers
struct subject { BODY };
struct other { int id; double weight; char flag; };
struct ref { enum { S, O } kind; union { struct subject *s; struct other *o; }; };
static void show(struct ref r) { if (r.kind == S) SHOW(r.s); else printf("%d %g\n", r.o->id, r.o->weight); }
int main(void) { struct subject s; struct other o = {1, 2}; SET(&s, 1); struct ref all[] = {{S, {.s = &s}}, {.kind = O, .o = &o}}; for (int i = 0; i < 2; i++) show(all[i]); }
//// union-chosen-by-an-early-return?
struct subject { BODY };
struct other { int id; double weight; };
struct result { _Bool ok; union { struct subject *value; struct other *error; } u; };
static struct result get(int n) { struct result r; r.ok = n > 0; if (r.ok) { r.u.value = malloc(sizeof *r.u.value); SET(r.u.value, n); } else { r.u.error = calloc(1, sizeof *r.u.error); } return r; }
int main(void) { for (int i = 0; i < 2; i++) { struct result r = get(i); if (!r.ok) { SAY(r.u.error->id); continue; } SHOW(r.u.value); } }
//// union-with-a-helper-test?
struct subject { BODY };
struct other { int id; double weight; };
typedef struct { int type; union { struct subject *s; struct other *o; } as; } Value;
static int is_subject(Value v) { return v.type == 1; }
static struct subject *as_subject(Value v) { return v.as.s; }
int main(void) { struct subject s; struct other o = {1, 2}; SET(&s, 1); Value all[2] = {{1, {.s = &s}}, {2, {.o = &o}}}; for (int i = 0; i < 2; i++) if (is_subject(all[i])) SHOW(as_subject(all[i])); else SAY(all[i].as.o->id); }
//// variant-in-a-union?
struct subject { BODY };
struct event { int kind; union { struct subject key; struct { int x, y; } move; } u; };
static void show(const struct event *e) { switch (e->kind) { case 1: SHOW(&e->u.key); break; case 2: SAY(e->u.move.x + e->u.move.y); } }
int main(void) { struct event a = {1, {.key = {'a', 1, 2, 3}}}, b = {2, {.move = {1, 2}}}; show(&a), show(&b); }
//// slot-or-free-link?
struct subject { BODY };
union slot { union slot *next; struct subject item; };
static union slot slots[8], *spare;
static struct subject *get(void) { union slot *s = spare; spare = s->next; return &s->item; }
static void put(struct subject *p) { union slot *s = (union slot *)p; s->next = spare, spare = s; }
int main(void) { for (int i = 0; i < 8; i++) slots[i].next = spare, spare = slots + i; struct subject *s = get(); SET(s, 1), SHOW(s), put(s); }
//// kind-and-payload
struct subject { BODY };
struct other { int id; double weight; };
struct message { int kind; void *payload; };
static void handle(const struct message *m) { switch (m->kind) { case 1: SHOW((struct subject *)m->payload); break; case 2: SAY(((struct other *)m->payload)->id); } }
int main(void) { struct subject s; struct other o = {1, 2}; SET(&s, 1); struct message a = {1, &s}, b = {2, &o}; handle(&a), handle(&b); }
//// socket-options
#include <sys/socket.h>
#include <sys/time.h>
#include <netinet/in.h>
struct subject { char tag; struct timeval wait; char live; struct sockaddr_in peer; int on; long value; socklen_t length; long count; };
int main(void) { struct subject s = {.on = 1, .wait = {1, 0}}; SET(&s, 1); s.length = sizeof s.peer; setsockopt(-1, SOL_SOCKET, SO_RCVTIMEO, &s.wait, sizeof(s.wait)); setsockopt(-1, SOL_SOCKET, SO_REUSEADDR, (const char *)&s.on, sizeof(int)); getsockname(-1, (struct sockaddr *)&s.peer, &s.length); socklen_t n = sizeof s.on; getsockopt(-1, SOL_SOCKET, SO_ERROR, &s.on, &n); SHOW(&s); }
//// paths-in-fields
#include <libgen.h>
#include <unistd.h>
#include <time.h>
#include <sys/stat.h>
struct subject { char path[64]; char tag; long value; char stamp[26]; char live; long count; };
int main(void) { struct subject s; SET(&s, 1); strcpy(s.path, "/none/such"); chmod(s.path, 0600); char b[9]; readlink(s.path, b, 9); time_t t = 0; ctime_r(&t, s.stamp); puts(basename(s.path)), SHOW(&s); }
//// by-value-through-dots
#include <stdarg.h>
struct subject { BODY };
static void all(int n, ...) { va_list l; va_start(l, n); while (n--) { struct subject s = va_arg(l, struct subject); SHOW(&s); } va_end(l); }
static void each(struct subject *first, ...) { va_list l; va_start(l, first); for (struct subject *s = first; s; s = va_arg(l, struct subject *)) SHOW(s); va_end(l); }
int main(void) { struct subject a, b; SET(&a, 1), SET(&b, 2); all(2, a, b), each(&a, &b, NULL); }
//// own-format?
#include <stdarg.h>
struct subject { BODY };
static void say(const char *f, ...) { va_list l; va_start(l, f); for (; *f; f++) switch (*f) { case 'd': SAY(va_arg(l, int)); break; case 's': puts(va_arg(l, const char *)); break; case 'S': { struct subject *s = va_arg(l, void *); SHOW(s); } } va_end(l); }
int main(void) { struct subject a; char name[] = "x"; SET(&a, 1); say("dsS", 1, name, &a); }
//// own-merge-sort
struct subject { BODY };
static void sort(void *base, size_t n, size_t size, int (*order)(const void *, const void *)) { char *b = base, *t = malloc(size); for (size_t i = 1; i < n; i++) { memcpy(t, b + i * size, size); size_t j = i; for (; j && order(b + (j - 1) * size, t) > 0; j--) memcpy(b + j * size, b + (j - 1) * size, size); memcpy(b + j * size, t, size); } free(t); }
static int by_value(const void *a, const void *b) { return ((struct subject *)b)->value - ((struct subject *)a)->value; }
int main(void) { struct subject all[3]; for (int i = 0; i < 3; i++) SET(all + i, i); sort(all, 3, sizeof *all, by_value); SHOW(all); }
//// linear-search-by-the-library
#include <search.h>
struct subject { BODY };
static int same(const void *a, const void *b) { return ((struct subject *)b)->value != ((struct subject *)a)->value; }
int main(void) { struct subject all[3], key = {.value = 1001}; size_t n = 3; for (int i = 0; i < 3; i++) SET(all + i, i); SHOW((struct subject *)lfind(&key, all, &n, sizeof *all, same)); }
//// generic-queue-of-copies
struct subject { BODY };
struct queue { unsigned char *data; size_t size, cap, head, len; };
static void init(struct queue *q, size_t size, size_t cap) { *q = (struct queue){malloc(size * cap), size, cap}; }
static void push(struct queue *q, const void *e) { memcpy(q->data + (q->head + q->len++) % q->cap * q->size, e, q->size); }
static void pop(struct queue *q, void *e) { memcpy(e, &q->data[q->head * q->size], q->size); q->head = (q->head + 1) % q->cap, q->len--; }
int main(void) { struct queue a, b; struct subject s, t; int n = 3; init(&a, sizeof s, 4), init(&b, sizeof n, 4); SET(&s, 1); push(&a, &s), push(&b, &n), pop(&a, &t), pop(&b, &n); SHOW(&t); }
//// inserted-in-the-middle
struct subject { BODY };
int main(void) { struct subject all[8], *end = all + 4, *at = all + 1; for (int i = 0; i < 4; i++) SET(all + i, i); memmove(at + 1, at, (char *)end - (char *)at); memmove(at + 1, at, (end - at) * sizeof *at); SHOW(all + 3); }
//// two-strings-behind
struct subject { char tag; char *key; char live; char *text; long value, count; };
static struct subject *make(const char *k, const char *t) { size_t a = strlen(k) + 1, b = strlen(t) + 1; struct subject *s = malloc(sizeof *s + a + b); s->key = (char *)(s + 1); s->text = s->key + a; memcpy(s->key, k, a), memcpy(s->text, t, b); return s; }
int main(void) { struct subject *s = make("a", "bc"); SET(s, 1), SHOW(s), puts(s->key), puts(s->text); free(s); }
//// matrix-behind
struct subject { char tag; double *cells; char live; long value, count; };
int main(void) { int n = HIDDEN(3); size_t bytes = sizeof(struct subject); bytes += n * n * sizeof(double); struct subject *s = calloc(1, bytes); s->cells = (double *)&s[1]; s->cells[4] = 2; SET(s, 1), SHOW(s), SAY(s->cells[4]); }
//// packet-grown-and-cloned
struct subject { char tag; long value; char live; long count; unsigned char data[]; };
#define SIZE(n) (offsetof(struct subject, data) + (n))
int main(void) { struct subject *s = malloc(SIZE(4)); SET(s, 1); memcpy(s->data, "abc", 4); s = realloc(s, SIZE(40)); struct subject *t = malloc(SIZE(40)); memcpy(t, s, SIZE(4)); SHOW(t), puts((char *)t->data); }
//// string-with-a-header
struct subject { char tag; long value; char live; long count; char text[]; };
static char *make(const char *t) { struct subject *s = malloc(sizeof *s + strlen(t) + 1); SET(s, 1); return strcpy(s->text, t); }
static struct subject *header(char *t) { return (struct subject *)(t - offsetof(struct subject, text)); }
int main(void) { char *t = make("abc"); puts(t), SHOW(header(t)); free(header(t)); }
//// copied-by-a-bounded-helper?
struct subject { char name[12]; char tag; long value; char live; long count; };
static void copy(char *to, const char *from, size_t size) { size_t i; for (i = 0; i + 1 < size && from[i]; i++) to[i] = from[i]; to[i] = 0; }
static void upper(char *s) { for (; *s; ++s) if (*s >= 'a') *s -= 32; }
int main(void) { struct subject s; SET(&s, 1); copy(s.name, "a long name indeed", sizeof s.name); upper(s.name); s.name[strcspn(s.name, " ")] = 0; puts(s.name), SHOW(&s); }
//// trimmed-name
#include <ctype.h>
struct subject { char name[12]; char tag; long value; char live; long count; };
static char *trim(char *s) { while (isspace((unsigned char)*s)) s++; char *e = s + strlen(s); while (e > s && isspace((unsigned char)e[-1])) e--; *e = 0; return s; }
int main(void) { struct subject s; SET(&s, 1); strncpy(s.name, " ab ", sizeof s.name - 1); s.name[sizeof s.name - 1] = 0; puts(trim(s.name)), SHOW(&s); }
//// digest-in-a-field?
struct subject { char tag; uint32_t state[4]; long value; unsigned char block[64]; char live; long count; };
static void mix(uint32_t state[4], const unsigned char block[64]) { for (int i = 0; i < 64; i += 4) state[i / 16] += block[i] | block[i + 1] << 8; }
static void add(struct subject *s, const void *data, size_t n) { const unsigned char *p = data; while (n) { size_t used = s->count % 64, take = 64 - used; if (take > n) take = n; memcpy(s->block + used, p, take); s->count += take, p += take, n -= take; if (s->count % 64 == 0) mix(s->state, s->block); } }
int main(void) { struct subject s = {0}; for (int i = 0; i < 30; i++) add(&s, "hello", 5); SAY(s.state[1]), SHOW(&s); }
//// vector-maths
struct subject { char tag; double at[3]; char live; double speed[3]; long value, count; };
static void axpy(double *y, const double *x, double a, int n) { for (int i = 0; i < n; i++) y[i] += a * x[i]; }
int main(void) { struct subject s = {'a', {1, 2, 3}, 1, {4, 5, 6}}; axpy(s.at, s.speed, .5, 3); printf("%g\n", s.at[2]), SHOW(&s); }
//// key-compared-and-hashed
struct subject { char tag; long value; unsigned char id[16]; char live; long count; };
static unsigned hash(const void *p, size_t n) { unsigned h = 0; for (size_t i = 0; i < n; i++) h = h * 31 + ((const unsigned char *)p)[i]; return h; }
int main(void) { struct subject a = {0}, b = {0}; SET(&a, 1); SAY(memcmp(a.id, b.id, sizeof a.id)), SAY(hash(a.id, sizeof a.id)), SAY(hash(&a.value, sizeof a.value)), SHOW(&a); }
//// saved-by-a-helper
struct subject { BODY };
static void put(FILE *f, const void *p, size_t n) { if (fwrite(p, 1, n, f) != n) abort(); }
static void get(FILE *f, void *p, size_t n) { if (fread(p, n, 1, f) != 1) abort(); }
#define FIELDS(io, f, s) io(f, &(s).tag, 1), io(f, &(s).value, 8), io(f, &(s).live, 1), io(f, &(s).count, sizeof(long))
int main(void) { struct subject a, b; FILE *f = tmpfile(); SET(&a, 1); FIELDS(put, f, a); rewind(f); FIELDS(get, f, b); SHOW(&b); }
//// written-in-full?
#include <unistd.h>
struct subject { char tag; long value; char text[8]; char live; long count; };
static void all(int fd, const void *data, size_t n) { const char *p = data; while (n > 0) { ssize_t k = write(fd, p, n); if (k <= 0) return; p += k, n -= k; } }
int main(void) { struct subject s = {.text = "abcdefg\n"}; SET(&s, 1); all(1, s.text, sizeof s.text); SHOW(&s); }
//// settings-by-offset?
struct subject { char tag; long value; char live; long count; const char *name; };
static const struct setting { const char *key; enum { CHAR, LONG, TEXT } type; size_t offset; } settings[] = {{"tag", CHAR, offsetof(struct subject, tag)}, {"value", LONG, offsetof(struct subject, value)}, {"name", TEXT, offsetof(struct subject, name)}};
int main(void) { struct subject s = {0}; for (size_t i = 0; i < LENGTH(settings); i++) { void *p = (char *)&s + settings[i].offset; switch (settings[i].type) { case CHAR: *(char *)p = 1; break; case LONG: *(long *)p = 2; break; case TEXT: *(const char **)p = "x"; } } SHOW(&s), puts(s.name); }
//// long-options?
#include <getopt.h>
struct subject { char tag; long value; int verbose; char live; const char *path; long count; };
int main(int argc, char **argv) { static struct subject s; struct option options[] = {{"verbose", 0, &s.verbose, 1}, {"path", 1, NULL, 'p'}, {0}}; for (int c; (c = getopt_long(argc, argv, "", options, NULL)) != -1;) if (c == 'p') s.path = optarg; SHOW(&s), SAY(s.verbose), SAY(!s.path); }
//// state-machine
struct subject { char tag; void (*state)(struct subject *); char live; long value, count; };
static void stop(struct subject *s) { s->state = NULL; }
static void start(struct subject *s) { s->count++, s->state = stop; }
int main(void) { struct subject s = {.state = start}; while (s.state) s.state(&s); SHOW(&s); }
//// threaded-code?
struct subject { char tag; long stack[16]; char live; long *top; long value, count; };
int main(void) { static void *ops[] = {&&push, &&add, &&end}; unsigned char code[] = {0, 0, 1, 2}, *ip = code; struct subject s = {0}; s.top = s.stack; goto *ops[*ip++];
push: *s.top++ = 2; goto *ops[*ip++];
add: s.top--, s.top[-1] += *s.top; goto *ops[*ip++];
end: SAY(s.stack[0]), SAY(s.top - s.stack), SHOW(&s); }
//// shapes
struct shape { const struct ops *ops; };
struct ops { size_t size; void (*init)(struct shape *); void (*show)(const struct shape *); };
struct subject { struct shape base; BODY };
struct circle { struct shape base; char c; double r; };
static void si(struct shape *p) { SET((struct subject *)p, 1); }
static void ss(const struct shape *p) { SHOW((const struct subject *)p); }
static void ci(struct shape *p) { ((struct circle *)p)->r = 2; }
static void cs(const struct shape *p) { SAY(((const struct circle *)p)->r); }
static const struct ops so = {sizeof(struct subject), si, ss}, co = {sizeof(struct circle), ci, cs};
static struct shape *make(const struct ops *o) { struct shape *s = calloc(1, o->size); s->ops = o; o->init(s); return s; }
int main(void) { struct shape *all[] = {make(&so), make(&co)}; for (int i = 0; i < 2; i++) all[i]->ops->show(all[i]), free(all[i]); }
//// collected-objects
struct object { unsigned char type, marked; struct object *next; };
struct subject { struct object header; BODY };
struct text { struct object header; size_t length; char bytes[]; };
static struct object *all;
static void *make(size_t size, int type) { struct object *o = calloc(1, size); o->type = type, o->next = all; return all = o; }
int main(void) { struct subject *s = make(sizeof *s, 1); struct text *t = make(sizeof *t + 4, 2); strcpy(t->bytes, "abc"); SET(s, 1); while (all) { struct object *o = all; all = o->next; switch (o->type) { case 1: SHOW((struct subject *)o); break; case 2: puts(((struct text *)o)->bytes); } free(o); } }
//// private-data
struct device { const char *name; void *private; void (*show)(struct device *); };
struct subject { BODY };
struct other { int a; double b; };
static void ss(struct device *d) { SHOW((struct subject *)d->private); }
static void os(struct device *d) { SAY(((struct other *)d->private)->a); }
static struct device *make(size_t n, void (*show)(struct device *)) { struct device *d = malloc(sizeof *d); d->private = calloc(1, n), d->show = show; return d; }
int main(void) { struct device *all[] = {make(sizeof(struct subject), ss), make(sizeof(struct other), os)}; for (int i = 0; i < 2; i++) all[i]->show(all[i]); }
//// jump-buffer-inside
#include <setjmp.h>
struct subject { char tag; jmp_buf back; char live; long value, count; };
static void fail(struct subject *s) { s->count++; longjmp(s->back, 1); }
int main(void) { static struct subject s; if (!setjmp(s.back)) fail(&s); SHOW(&s); }
//// builtins-and-hints
#include <assert.h>
struct subject { BODY };
#define unlikely(x) __builtin_expect(!!(x), 0)
int main(void) { struct subject *s = __builtin_malloc(4 * sizeof *s); if (unlikely(!s)) __builtin_trap(); __builtin_memset(s, 0, 4 * sizeof *s); __builtin_prefetch(s + 1); SET(s, 1); assert(((uintptr_t)s & 7) == 0); s->count = __builtin_popcountl(s->value) + __builtin_bswap32(s->tag); __asm__ volatile("" ::: "memory"); SHOW(s); }
//// bump-arena-of-one-type
struct subject { BODY };
struct arena { char *base; size_t used, cap; };
static void *get(struct arena *a, size_t n) { if (a->used + n > a->cap) abort(); void *p = a->base + a->used; a->used += n; return p; }
int main(void) { struct arena a = {malloc(9 * sizeof(struct subject)), 0, 9 * sizeof(struct subject)}; struct subject *s = get(&a, sizeof *s), *t = get(&a, sizeof *t); SET(s, 1), SET(t, 2), SHOW(s), SHOW(t); }
//// rows-by-a-vla-pointer
struct subject { BODY };
static void fill(int h, int w, struct subject grid[h][w]) { for (int y = 0; y < h; y++) for (int x = 0; x < w; x++) SET(&grid[y][x], x + y); }
int main(void) { int w = HIDDEN(3); struct subject (*grid)[w] = malloc(2 * sizeof *grid); fill(2, w, grid); SHOW(&grid[1][2]); }
//// swapped-through-a-buffer
struct subject { BODY };
#define SWAP(a, b) do { unsigned char t[sizeof(a)]; memcpy(t, &(a), sizeof(a)); memcpy(&(a), &(b), sizeof(a)); memcpy(&(b), t, sizeof(a)); } while (0)
int main(void) { struct subject a, b; SET(&a, 1), SET(&b, 2); SWAP(a, b); SHOW(&a); }
//// inner-cleared-and-copied
struct subject { BODY };
struct outer { char a; struct subject now, before[2]; char b; };
int main(void) { struct outer o; memset(&o.now, 0, sizeof o.now); memset(o.before, 0, sizeof o.before); SET(&o.now, 1); memcpy(&o.before[1], &o.now, sizeof(struct subject)); memmove(o.before, o.before + 1, sizeof o.before - sizeof o.before[0]); SHOW(o.before); }
//// cached-bytes-in-a-map
struct subject { BODY };
struct entry { struct entry *next; void *copy; size_t size; };
static struct entry *keep(struct entry *next, const void *p, size_t n) { struct entry *e = malloc(sizeof *e); e->next = next, e->size = n, e->copy = memcpy(malloc(n), p, n); return e; }
int main(void) { struct subject s, t; SET(&s, 1); struct entry *e = keep(NULL, &s, sizeof s), *f = keep(NULL, "abc", 4); memcpy(&t, e->copy, e->size); SHOW(&t), puts(f->copy); }
//// thread-local-context
struct subject { BODY };
static _Thread_local struct subject context = {'a', 1, 2, 3};
__attribute__((constructor)) static void start(void) { context.count++; }
int main(void) { SHOW(&context); }
//// locked-in-address-order
struct subject { BODY };
static void move(struct subject *a, struct subject *b) { if ((uintptr_t)a > (uintptr_t)b) { struct subject *t = a; a = b, b = t; } a->count++, b->count++; }
int main(void) { struct subject *a = calloc(1, sizeof *a), *b = calloc(1, sizeof *b); move(a, b); SHOW(a); }
//// chosen-field
struct subject { BODY };
static void swap(long *a, long *b) { if (a == b) return; long t = *a; *a = *b, *b = t; }
int main(int argc, char **argv) { struct subject s; SET(&s, 1); long *p = argc > 1 ? &s.value : &s.count; *p += 1; swap(p, &s.value); SHOW(&s); }
//// builder-with-inline-room
struct subject { char tag; char *text; char live; size_t length, room; char small[16]; long value, count; };
static void add(struct subject *b, const char *t) { size_t n = strlen(t); if (b->length + n + 1 > b->room) { char *big = malloc(b->room = 2 * (b->length + n + 1)); memcpy(big, b->text, b->length); if (b->text != b->small) free(b->text); b->text = big; } memcpy(b->text + b->length, t, n + 1); b->length += n; }
int main(void) { struct subject b = {0}; b.text = b.small, b.room = sizeof b.small; add(&b, "hello "), add(&b, "a much longer text"); puts(b.text), SHOW(&b); }
//// reserved-seats
struct subject { char tag; long value; char cached; long count; char live; };
int main(void) { struct subject s; SET(&s, 1); s.cached = 1; SHOW(&s); }
//// regex-inside
#include <regex.h>
struct subject { char tag; regex_t pattern; char live; regmatch_t found[2]; long value, count; };
int main(void) { struct subject s; SET(&s, 1); regcomp(&s.pattern, "b(c)", REG_EXTENDED); SAY(regexec(&s.pattern, "abc", 2, s.found, 0)), SAY(s.found[1].rm_so); regfree(&s.pattern); SHOW(&s); }
//// buckets-of-circular-lists
struct link { struct link *next, *prev; };
struct subject { struct link link; char tag; long value; char live; long count; };
struct table { long size; struct link buckets[4]; long used; };
int main(void) { struct table t = {4}; for (int i = 0; i < 4; i++) t.buckets[i].next = &t.buckets[i]; for (int i = 0; i < 6; i++) { struct subject *s = malloc(sizeof *s); SET(s, i); s->link.next = t.buckets[i % 4].next, t.buckets[i % 4].next = &s->link, t.used++; } for (int i = 0; i < t.size; i++) for (struct link *l = t.buckets[i].next; l != &t.buckets[i]; l = l->next) SHOW((struct subject *)l); }
//// avl-tree
struct subject { char height; struct subject *child[2]; int key; char *name; short refs; };
static int h(struct subject *n) { return n ? n->height : 0; }
static struct subject *turn(struct subject *n, int d) { struct subject *c = n->child[!d]; n->child[!d] = c->child[d], c->child[d] = n; n->height = 1 + h(n->child[0]), c->height = 2; return c; }
static struct subject *add(struct subject *n, int key) { if (!n) { n = calloc(1, sizeof *n); n->key = key, n->height = 1; asprintf(&n->name, "n%d", key); return n; } int d = key > n->key; n->child[d] = add(n->child[d], key); return h(n->child[d]) > h(n->child[!d]) + 1 ? turn(n, !d) : n; }
static void show(struct subject *n) { if (n) show(n->child[0]), printf("%s %d\n", n->name, n->refs), show(n->child[1]); }
int main(void) { struct subject *r = NULL; for (int i = 0; i < 7; i++) r = add(r, i * 5 % 7); show(r); }
//// students-from-text
struct subject { char grade; double score; char name[20]; int id; _Bool active; };
static int by_name(const void *a, const void *b) { return strcmp(((const struct subject *)a)->name, ((const struct subject *)b)->name); }
int main(void) { struct subject all[2]; const char *lines[] = {"1,bob,2.5,B", "2,al,3.5,A"}; for (int i = 0; i < 2; i++) all[i].active = sscanf(lines[i], "%d,%19[^,],%lf,%c", &all[i].id, all[i].name, &all[i].score, &all[i].grade) == 4; qsort(all, 2, sizeof(struct subject), by_name); for (int i = 0; i < 2; i++) printf("%-*s %d %.1f %c %d\n", 8, all[i].name, all[i].id, all[i].score, all[i].grade, all[i].active); }
//// sorted-by-a-context
struct subject { BODY };
struct order { int sign; double unused_weight; };
static int by(const void *a, const void *b, void *c) { return *(int *)c * (((struct subject *)a)->value - ((struct subject *)b)->value); }
static int ints(const void *a, const void *b, void *c) { ((struct subject *)c)->count++; return *(int *)a - *(int *)b; }
int main(void) { struct subject all[3]; int sign = -1, n[] = {2, 1}; for (int i = 0; i < 3; i++) SET(all + i, i); qsort_r(all, 3, sizeof *all, by, &sign); qsort_r(n, 2, sizeof *n, ints, all); SHOW(all); }
//// result-from-a-thread -pthread
#include <pthread.h>
struct subject { BODY };
struct range { int from, to; };
static void *sum(void *p) { struct range *r = p; struct subject *s = calloc(1, sizeof *s); for (int i = r->from; i < r->to; i++) s->value += i; pthread_exit(s); }
static void *count(void *p) { return (void *)(intptr_t)((intptr_t)p + 1); }
int main(void) { pthread_t a, b; struct range r = {0, 9}; struct subject *s; void *n; pthread_create(&a, NULL, sum, &r), pthread_create(&b, NULL, count, (void *)4); pthread_join(a, (void **)&s), pthread_join(b, &n); SHOW(s), SAY((intptr_t)n); }
//// two-lists-one-code
struct subject { BODY };
struct list { struct cell { void *item; struct cell *next; } *first; void (*drop)(void *); };
static struct list *make(void (*drop)(void *)) { struct list *l = calloc(1, sizeof *l); l->drop = drop; return l; }
static void push(struct list *l, void *item) { struct cell *c = malloc(sizeof *c); *c = (struct cell){item, l->first}; l->first = c; }
static void *fold(struct list *l, void *(*f)(void *, void *), void *acc) { for (struct cell *c = l->first; c; c = c->next) acc = f(acc, c->item); return acc; }
static void *best(void *a, void *b) { return !a || ((struct subject *)b)->value > ((struct subject *)a)->value ? b : a; }
static void *sum(void *a, void *b) { return (void *)((intptr_t)a + (intptr_t)b); }
int main(void) { struct list *a = make(free), *b = make(NULL); for (intptr_t i = 0; i < 3; i++) { struct subject *s = malloc(sizeof *s); SET(s, i), push(a, s), push(b, (void *)i); } SHOW((struct subject *)fold(a, best, NULL)); SAY((intptr_t)fold(b, sum, NULL)); }
//// hooks-set-at-run-time
struct subject { BODY };
static void *(*allocate)(size_t) = malloc; static void *(*resize)(void *, size_t) = realloc; static void (*release)(void *) = free;
static int calls; static void *counted(size_t n) { calls++; return malloc(n); }
int main(int argc, char **argv) { if (argc) allocate = counted; struct subject *s = allocate(sizeof *s); char *t = allocate(3); t = resize(t, 9), strcpy(t, "x"); s = resize(s, 2 * sizeof *s); SET(s + 1, 1), SHOW(s + 1); release(s), release(t); }
//// limited-allocator
struct subject { BODY };
static void *get(size_t n) { if (n == 0 || n > PTRDIFF_MAX) return NULL; return malloc(n); }
int main(void) { struct subject *s = get(sizeof *s); SET(s, 1), SHOW(s); }
//// at-least-the-struct?
struct subject { BODY char text[]; };
#define MAX(a, b) ((a) > (b) ? (a) : (b))
int main(void) { struct subject *s = malloc(MAX(sizeof *s, offsetof(struct subject, text) + 4)); SET(s, 1), strcpy(s->text, "abc"), SHOW(s), puts(s->text); }
//// cache-aligned-array?
struct subject { BODY };
int main(void) { void *p; if (posix_memalign(&p, 64, 8 * sizeof(struct subject))) return 1; SAY((uintptr_t)p % 64); struct subject *s = memset(p, 0, 8 * sizeof *s); SET(s + 3, 1), SHOW(s + 3); free(s); }
//// pages-for-an-array?
#include <sys/mman.h>
#include <unistd.h>
struct subject { BODY };
int main(void) { size_t page = sysconf(_SC_PAGESIZE), bytes = (1000 * sizeof(struct subject) + page - 1) & ~(page - 1); struct subject *s = mmap(NULL, bytes, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); SET(s + 999, 1), SHOW(s + 999); munmap(s, bytes); }
//// array-rounded-to-a-line?
struct subject { BODY };
#define ALIGN(n, a) (((n) + (a) - 1) & ~((a) - 1))
int main(void) { struct subject *s = aligned_alloc(64, ALIGN(9 * sizeof *s, 64)); SET(s + 8, 1), SHOW(s + 8); }
//// one-more-than-needed?
struct subject { BODY };
int main(void) { int n = HIDDEN(3); struct subject *s = malloc(n * sizeof *s + 1); SET(s + 2, 1), SHOW(s + 2); }
//// items-behind-a-header
struct subject { BODY };
struct header { size_t length; char kind; };
int main(void) { struct header *h = malloc(sizeof *h + 4 * sizeof(struct subject)); struct subject *s = (struct subject *)((char *)h + sizeof *h); h->length = 4, h->kind = 1; for (size_t i = 0; i < h->length; i++) SET(s + i, i); SHOW(s + 3); }
//// lock-free-queue -pthread
#include <stdatomic.h>
struct subject { char tag; _Atomic(struct subject *) next; long value; char live; long count; };
static struct subject stub; static _Atomic(struct subject *) head = &stub;
int main(void) { for (int i = 0; i < 3; i++) { struct subject *s = malloc(sizeof *s); SET(s, i); atomic_init(&s->next, NULL); struct subject *prev = atomic_exchange(&head, s), *none = NULL; atomic_compare_exchange_strong(&prev->next, &none, s); } for (struct subject *s = stub.next; s; s = s->next) SHOW(s); }
//// hashed-by-a-division
struct subject { BODY };
static unsigned slot(const void *p) { return (unsigned)((size_t)p / 16 * 2654435761u) % 61; }
static size_t wang(void *p) { uint64_t k = (uint64_t)p; k = ~k + (k << 21); k ^= k >> 24; k = (k << 21) - k - 1; return k % 61; }
int main(void) { struct subject *s = malloc(sizeof *s), *a[61] = {0}, *b[61] = {0}; SET(s, 1); a[slot(s)] = b[wang(s)] = s; SHOW(a[slot(s)]), SHOW(b[wang(s)]); }
//// union-set-by-macros
struct subject { BODY };
struct other { int id; double weight; };
typedef struct { enum { NIL, NUM, SUB, OTH } type; union { double n; struct subject *s; struct other *o; } as; } Value;
#define NUMBER(x) ((Value){NUM, {.n = x}})
#define SUBJECT(x) ((Value){SUB, {.s = x}})
#define OTHER(x) ((Value){OTH, {.o = x}})
#define IS(v, t) ((v).type == (t))
static Value stack[8], *top = stack;
static Value pop(void) { return *--top; }
int main(void) { struct subject s; struct other o = {1, 2}; SET(&s, 1); *top++ = NUMBER(1), *top++ = SUBJECT(&s), *top++ = OTHER(&o); while (top > stack) { Value v = pop(); if (IS(v, SUB)) SHOW(v.as.s); else if (IS(v, OTH)) SAY(v.as.o->id); else SAY(v.as.n); } }
//// union-filled-after-a-branch?
struct subject { BODY };
struct other { int id; double weight; };
struct node { int kind; union { struct subject *s; struct other *o; } u; struct node *next; };
static struct node *add(struct node *next, int kind) { struct node *n = malloc(sizeof *n); if (!n) exit(1); n->kind = kind; n->next = next; if (kind == 1) { n->u.s = malloc(sizeof *n->u.s); SET(n->u.s, 1); } else { n->u.o = calloc(1, sizeof *n->u.o); } return n; }
int main(void) { struct node *l = NULL; for (int i = 0; i < 4; i++) l = add(l, i % 2); for (; l; l = l->next) if (l->kind == 1) SHOW(l->u.s); else SAY(l->u.o->id); }
//// union-read-in-a-helper
struct subject { BODY };
struct other { int id; double weight; };
struct slot { int kind; union { struct subject *s; struct other *o; } u; };
static void show(const struct slot *v) { SHOW(v->u.s); }
static void say(const struct slot *v) { SAY(v->u.o->id); }
int main(void) { struct subject s; struct other o = {1, 2}; SET(&s, 1); struct slot a = {1, {.s = &s}}, b = {2, {.o = &o}}, *all[] = {&a, &b}; for (int i = 0; i < 2; i++) if (all[i]->kind == 1) show(all[i]); else say(all[i]); }
//// logged-with-its-address
#include <stdarg.h>
struct subject { BODY };
static void logf_(const char *f, ...) { char line[99]; va_list l; va_start(l, f); vsnprintf(line, sizeof line, f, l); va_end(l); fputs(line, stderr); }
int main(void) { struct subject s; SET(&s, 1); logf_("%p %zu %ld %s\n", &s, sizeof s, s.value, "x"); SHOW(&s); }
//// memory-used-reported
struct subject { BODY };
int main(void) { int n = HIDDEN(9); struct subject *s = malloc(n * sizeof *s); SET(s, 1), SHOW(s); fprintf(stderr, "%zu bytes\n", n * sizeof *s); }
//// name-from-a-table?
struct subject { char tag; char name[16]; long value; char live; long count; };
static const char *names[] = {"one", "three"};
int main(int argc, char **argv) { struct subject *s = calloc(1, sizeof *s); SET(s, 1); size_t n = strlen(names[argc]); if (n >= sizeof s->name) n = sizeof s->name - 1; memcpy(s->name, names[argc], n); s->name[n] = 0; snprintf(s->name + n, sizeof s->name - n, "%d", 4); strcat(s->name, "!"); puts(s->name), SHOW(s); }
//// goto-cleanup-and-retry
struct subject { BODY };
int main(void) { int tries = 0; void *p = NULL; struct subject *s = NULL; again: s = malloc(sizeof *s); if (!s) goto out; SET(s, tries); p = malloc(9); if (++tries < 2) { free(s), free(p); goto again; } SHOW(s); out: free(s), free(p); }
//// bitmap-in-a-field
struct subject { char tag; unsigned long bits[4]; char live; long value, count; };
static void set(unsigned long *bits, unsigned n) { bits[n / 64] |= 1UL << n % 64; }
int main(void) { struct subject s = {0}; for (unsigned i = 0; i < 256; i += 7) set(s.bits, i); SAY(s.bits[1]), SHOW(&s); }
