// Programs in everyday C that cannot tell how `struct subject` is laid out. Each starts at a line
// `//// NAME FLAGS`, and gets idioms.h. The struct must shrink, unless the name ends in `?`.

//// hooks
struct subject { BODY };
struct hooks { void *(*allocate)(size_t); void (*release)(void *); };
static struct hooks hooks = {malloc, free};
static struct subject *make(const struct hooks *h) {
    struct subject *s = h->allocate(sizeof *s);
    if (s) memset(s, 0, sizeof *s);
    return s;
}
int main(void) {
    char *text = hooks.allocate(10);
    struct subject *s = make(&hooks);
    strcpy(text, "x"), SET(s, 1), SHOW(s), puts(text);
    hooks.release(s), hooks.release(text);
}
//// xmalloc-for-two-types
struct subject { BODY };
struct other { int a; double b; };
static void *xmalloc(size_t size) {
    void *p = malloc(size ? size : 1);
    if (!p && size) { fprintf(stderr, "cannot get %zu bytes\n", size); exit(1); }
    return p;
}
static void *xzalloc(size_t size) { return memset(xmalloc(size), 0, size); }
int main(void) {
    struct subject *s = xzalloc(sizeof *s);
    struct other *o = xzalloc(sizeof *o);
    SET(s, 1), o->a = 2, SHOW(s), SAY(o->a + o->b);
}
//// checked-product
struct subject { BODY };
static void *xcalloc(size_t n, size_t size) {
    size_t total;
    if (size && n > SIZE_MAX / size) abort();
    if (__builtin_mul_overflow(n, size, &total)) abort();
    return calloc(1, total);
}
int main(void) { struct subject *s = xcalloc(HIDDEN(3), sizeof *s); SET(s + 2, 1), SHOW(&s[2]); }
//// lua-style-allocator
struct subject { BODY };
typedef void *(*Alloc)(void *user, void *old, size_t old_size, size_t size);
static void *plain(void *user, void *old, size_t old_size, size_t size) {
    if (size == 0) { free(old); return NULL; }
    return realloc(old, size);
}
struct state { Alloc alloc; void *user; };
int main(void) {
    struct state state = {plain, NULL};
    struct subject *s = state.alloc(state.user, NULL, 0, 2 * sizeof *s);
    SET(s + 1, 1);
    s = state.alloc(state.user, s, 2 * sizeof *s, 9 * sizeof *s);
    SHOW(s + 1), state.alloc(state.user, s, 9 * sizeof *s, 0);
}
//// posix-memalign
struct subject { BODY };
int main(void) {
    struct subject *s;
    if (posix_memalign((void **)&s, 64, 4 * sizeof *s)) return 1;
    SET(s + 3, 1), SHOW(s + 3), free(s);
}
//// anonymous-mmap
#include <sys/mman.h>
struct subject { BODY };
int main(void) {
    size_t bytes = 100 * sizeof(struct subject);
    struct subject *s = mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (s == MAP_FAILED) return 1;
    SET(s + 99, 1), SHOW(s + 99), munmap(s, bytes);
}
//// alloca-and-vla
#include <alloca.h>
struct subject { BODY };
int main(void) {
    int n = HIDDEN(3);
    struct subject *a = alloca(n * sizeof *a), b[n];
    memset(b, 0, sizeof b), SET(b + 2, 1), memcpy(a, b, sizeof b), SHOW(a + 2), SAY(LENGTH(b));
}
//// offsetof-plus-length
struct subject { BODY char text[]; };
int main(void) {
    const char *word = "a word of some length";
    struct subject *s = malloc(offsetof(struct subject, text) + strlen(word) + 1);
    SET(s, 1), strcpy(s->text, word), SHOW(s), puts(s->text);
}
//// offsetof-an-element
struct subject { BODY int items[1]; };
int main(void) {
    int n = HIDDEN(9);
    struct subject *s = malloc(offsetof(struct subject, items[n]));
    for (int i = 0; i < n; i++) s->items[i] = i;
    SET(s, 1), SHOW(s), SAY(s->items[8]);
}
//// struct-hack
struct subject { BODY char text[1]; };
int main(void) {
    size_t n = HIDDEN(20);
    struct subject *s = malloc(sizeof *s - 1 + n + 1);
    memset(s->text, 'x', n), s->text[n] = 0, SET(s, 1), SHOW(s), puts(s->text);
}
//// data-behind
struct subject { BODY char *name; };
int main(void) {
    struct subject *s = malloc(sizeof *s + 6);
    s->name = (char *)(s + 1), memcpy(s->name, "hello", 6), SET(s, 1), SHOW(s), puts((char *)s + sizeof *s);
}
//// counted-header
struct subject { char kind; long references; char marked; long size; };
struct point { double x, y; };
static void *counted(size_t size) {
    struct subject *h = malloc(sizeof *h + size);
    h->kind = 1, h->references = 1, h->marked = 0, h->size = 5;
    return h + 1;
}
static void drop(void *p) {
    struct subject *h = (struct subject *)p - 1;
    SAY(h->kind + h->marked + h->size);
    if (--h->references == 0) free(h);
}
int main(void) { struct point *p = counted(sizeof *p); p->x = p->y = 2, SAY(p->x + p->y), drop(p); }
//// payload-in-the-node
struct subject { BODY };
struct node { struct node *next; char data[]; };
static struct node *push(struct node *next, const void *item, size_t size) {
    struct node *n = malloc(sizeof *n + size);
    n->next = next, memcpy(n->data, item, size);
    return n;
}
int main(void) { struct subject s; SET(&s, 1); SHOW((struct subject *)push(NULL, &s, sizeof s)->data); }
//// flexible-array-of-structs
struct subject { BODY };
struct table { int n; struct subject rows[]; };
int main(void) {
    struct table *t = malloc(sizeof *t + 4 * sizeof t->rows[0]);
    for (t->n = 0; t->n < 4; t->n++) SET(&t->rows[t->n], t->n);
    SHOW(t->rows + 3);
}
//// container-of
struct link { struct link *next; };
struct subject { char tag; struct link link; long value; char live; long count; };
int main(void) {
    struct subject a, b;
    SET(&a, 1), SET(&b, 2), a.link.next = &b.link, b.link.next = NULL;
    for (struct link *l = &a.link; l; l = l->next) SHOW(container_of(l, struct subject, link));
}
//// kernel-list
struct list { struct list *next, *prev; };
#define entry(p, type, member) ({ const typeof(((type *)0)->member) *p_ = (p); (type *)((char *)p_ - (size_t)&((type *)0)->member); })
#define for_each(at, head, member) \
    for (at = entry((head)->next, typeof(*at), member); &at->member != (head); at = entry(at->member.next, typeof(*at), member))
static inline void add(struct list *n, struct list *head) { n->next = head, n->prev = head->prev, head->prev->next = n, head->prev = n; }
struct subject { char tag; long value; struct list all; char live; long count; struct list odd; };
static struct list all = {&all, &all}, odd = {&odd, &odd};
int main(void) {
    struct subject *s;
    for (int i = 0; i < 4; i++) {
        s = malloc(sizeof *s), SET(s, i), add(&s->all, &all);
        if (i % 2) add(&s->odd, &odd);
    }
    for_each(s, &all, all) SHOW(s);
    for_each(s, &odd, odd) SHOW(s);
}
//// list-head-in-a-struct
struct list { struct list *next; };
struct subject { BODY struct list link; };
struct queue { int length; struct list head; };
int main(void) {
    struct queue q = {0, {&q.head}};
    for (; q.length < 3; q.length++) {
        struct subject *s = malloc(sizeof *s);
        SET(s, q.length), s->link.next = q.head.next, q.head.next = &s->link;
    }
    for (struct list *l = q.head.next; l != &q.head; l = l->next) SHOW(container_of(l, struct subject, link));
}
//// sys-queue
#include <sys/queue.h>
struct subject { BODY TAILQ_ENTRY(subject) all; LIST_ENTRY(subject) some; };
int main(void) {
    TAILQ_HEAD(, subject) all = TAILQ_HEAD_INITIALIZER(all);
    LIST_HEAD(, subject) some = {0};
    struct subject *s;
    for (int i = 0; i < 3; i++) {
        s = malloc(sizeof *s), SET(s, i);
        TAILQ_INSERT_TAIL(&all, s, all);
        LIST_INSERT_HEAD(&some, s, some);
    }
    s = TAILQ_FIRST(&all);
    TAILQ_REMOVE(&all, s, all);
    TAILQ_FOREACH(s, &all, all) SHOW(s);
    LIST_FOREACH(s, &some, some) SHOW(s);
}
//// pointer-to-the-link
struct subject { BODY struct subject *left, *right; };
static void insert(struct subject **at, int n) {
    while (*at) at = (*at)->value > 1000 + n ? &(*at)->left : &(*at)->right;
    *at = calloc(1, sizeof **at), SET(*at, n);
}
static void walk(struct subject *s) { if (s) walk(s->left), SHOW(s), walk(s->right), free(s); }
int main(void) { struct subject *root = NULL; for (int i = 0; i < 9; i++) insert(&root, i * 5 % 9); walk(root); }
//// colour-in-the-pointer
struct subject { BODY uintptr_t parent; };
int main(void) {
    struct subject *a = malloc(sizeof *a), b;
    SET(a, 1), b.parent = (uintptr_t)a | 1;
    SAY(b.parent & 1), SHOW((struct subject *)(b.parent & ~(uintptr_t)3));
}
//// printed-pointer
struct subject { BODY };
int main(void) { struct subject s; SET(&s, 1); fprintf(stderr, "%p %p %zu\n", (void *)&s, (void *)&s.value, sizeof s), SHOW(&s); }
//// hashed-pointer
struct subject { BODY };
static const void *seen[64];
static int visit(const void *p) {
    size_t at = ((uintptr_t)p >> 3) * 2654435761u % 64;
    while (seen[at] && seen[at] != p) at = (at + 1) & 63;
    return seen[at] ? 0 : (seen[at] = p, 1);
}
int main(void) { struct subject s[2]; SET(s, 1), SAY(visit(s)), SAY(visit(s + 1)), SAY(visit(s)), SHOW(s); }
//// atomic-stack
#include <stdatomic.h>
struct subject { BODY struct subject *next; atomic_int uses; };
static _Atomic(struct subject *) top;
int main(void) {
    for (int i = 0; i < 3; i++) {
        struct subject *s = calloc(1, sizeof *s);
        SET(s, i), s->next = atomic_load(&top), atomic_fetch_add(&s->uses, 2);
        while (!atomic_compare_exchange_weak(&top, &s->next, s)) {}
    }
    for (struct subject *s = atomic_exchange(&top, NULL); s; s = s->next) SHOW(s), SAY(s->uses);
}
//// sync-builtins
struct subject { BODY };
static struct subject *current;
int main(void) {
    struct subject *s = malloc(sizeof *s);
    SET(s, 1), __sync_bool_compare_and_swap(&current, NULL, s), __sync_add_and_fetch(&s->count, 1);
    s = __atomic_exchange_n(&current, NULL, __ATOMIC_ACQ_REL), SHOW(s);
}
//// tagged-pointers
struct subject { BODY };
struct other { int a, b; };
struct value { enum { SUBJECT, OTHER, TEXT } kind; union { struct subject *s; struct other *o; const char *text; } as; };
static void show(const struct value *v) {
    switch (v->kind) {
    case SUBJECT: SHOW(v->as.s); break;
    case OTHER: SAY(v->as.o->b); break;
    default: puts(v->as.text);
    }
}
int main(void) {
    struct subject s;
    struct other o = {1, 2};
    struct value all[3] = {{SUBJECT, {.s = &s}}, {.kind = OTHER, .as.o = &o}};
    all[2].kind = TEXT;
    all[2].as.text = "x";
    SET(&s, 1);
    for (int i = 0; i < 3; i++) show(&all[i]);
}
//// tagged-by-a-constructor
struct subject { BODY };
struct other { int a, b; };
struct value { int kind; union { struct subject *s; struct other *o; long number; }; };
static struct value *make(int kind) { struct value *v = calloc(1, sizeof *v); v->kind = kind; return v; }
static void show(struct value *v) {
    if (v->kind == 0) SHOW(v->s);
    else if (v->kind == 1) SAY(v->o->b);
    else SAY(v->number);
}
int main(void) {
    struct value *all[] = {make(0), make(1), make(2)}, *a = make(0), *b = make(1);
    a->s = malloc(sizeof *a->s), SET(a->s, 1), b->o = &(struct other){1, 2};
    show(a), show(b), SAY(all[2]->kind);
}
//// syntax-tree
enum { NUMBER, NAME, ADD };
struct subject { char kind; union { long number; char *name; struct { struct subject *left, *right; } add; }; char folded; };
static struct subject *number(long n) { struct subject *e = calloc(1, sizeof *e); e->kind = NUMBER; e->number = n; return e; }
static struct subject *name(char *n) { struct subject *e = calloc(1, sizeof *e); e->kind = NAME; e->name = strdup(n); return e; }
static struct subject *add(struct subject *l, struct subject *r) {
    struct subject *e = calloc(1, sizeof *e);
    e->kind = ADD, e->add.left = l, e->add.right = r;
    return e;
}
static long eval(struct subject *e) {
    switch (e->kind) {
    case NUMBER: return e->number + e->folded;
    case NAME: return strlen(e->name);
    case ADD: return eval(e->add.left) + eval(e->add.right);
    }
    return 0;
}
int main(void) { SAY(eval(add(number(1), add(name("abc"), number(5))))); }
//// setsockopt
#include <sys/socket.h>
#include <sys/time.h>
struct subject { char tag; long value; int reuse; struct timeval wait; char live; long count; };
int main(void) {
    struct subject s = {.reuse = 1, .wait = {2, 0}};
    socklen_t size = sizeof s.reuse;
    setsockopt(-1, SOL_SOCKET, SO_REUSEADDR, &s.reuse, sizeof s.reuse);
    setsockopt(-1, SOL_SOCKET, SO_RCVTIMEO, &s.wait, sizeof s.wait);
    getsockopt(-1, SOL_SOCKET, SO_ERROR, &s.reuse, &size);
    SET(&s, 1), SHOW(&s);
}
//// own-variadic
#include <stdarg.h>
struct subject { BODY };
static void say(const char *format, ...) {
    va_list list;
    va_start(list, format);
    for (; *format; format++)
        if (*format == 'S') { struct subject *s = va_arg(list, struct subject *); SHOW(s); }
        else if (*format == 'V') { struct subject s = va_arg(list, struct subject); SHOW(&s); }
        else if (*format == 's') puts(va_arg(list, char *));
        else SAY(va_arg(list, int));
    va_end(list);
}
int main(void) { struct subject s; SET(&s, 1), say("sSdV", "x", &s, 3, s); }
//// logging
#include <stdarg.h>
struct subject { char tag; char name[8]; long value; char live; long count; };
static void log_line(FILE *to, const char *format, ...) { va_list list; va_start(list, format); vfprintf(to, format, list); va_end(list); }
int main(void) { struct subject s = {.name = "abc"}; SET(&s, 1), log_line(stdout, "%s\n", s.name), log_line(stderr, "%p\n", &s), SHOW(&s); }
//// two-kinds-of-thread -pthread
#include <pthread.h>
struct subject { char tag; pthread_mutex_t lock; long value; char live; long count; pthread_t thread; };
struct other { int a, b; };
static void *first(void *p) { struct subject *s = p; pthread_mutex_lock(&s->lock), SET(s, 1), pthread_mutex_unlock(&s->lock); return s; }
static void *second(void *p) { ((struct other *)p)->b = 4; return p; }
int main(void) {
    struct subject s = {.lock = PTHREAD_MUTEX_INITIALIZER};
    struct other o;
    pthread_t t;
    void *a, *b;
    pthread_create(&s.thread, NULL, first, &s), pthread_create(&t, NULL, second, &o);
    pthread_join(s.thread, &a), pthread_join(t, &b);
    SHOW((struct subject *)a), SAY(((struct other *)b)->b);
}
//// thread-specific -pthread
#include <pthread.h>
struct subject { BODY };
static pthread_key_t key;
static __thread struct subject own;
int main(void) {
    pthread_key_create(&key, free), pthread_setspecific(key, malloc(sizeof(struct subject)));
    struct subject *s = pthread_getspecific(key);
    SET(s, 1), own = *s, SHOW(&own);
}
//// sorting
struct subject { BODY };
struct order { char sign; int bias; };
static int by_value(const void *a, const void *b, void *p) {
    return ((struct order *)p)->sign * (((const struct subject *)a)->value - ((const struct subject *)b)->value);
}
static int by_key(const void *key, const void *s) { return ((const struct subject *)s)->value - *(const long *)key; }
static int by_pointer(const void *a, const void *b) { return (*(struct subject *const *)a)->count - (*(struct subject *const *)b)->count; }
int main(void) {
    struct subject s[4], *index[4];
    long key = 1002;
    for (int i = 0; i < 4; i++) SET(s + i, i), index[i] = s + i;
    qsort_r(s, 4, sizeof *s, by_value, &(struct order){-1}), qsort(index, 4, sizeof *index, by_pointer);
    SHOW(index[0]), SHOW((struct subject *)bsearch(&key, s, LENGTH(s), sizeof s[0], by_key));
}
//// callback-taker
struct subject { BODY };
struct total { double sum; };
static void each(int n, void (*visit)(int, void *), void *data) { for (int i = 0; i < n; i++) visit(i, data); }
static void set(int i, void *p) { SET((struct subject *)p, i); }
static void add(int i, void *p) { ((struct total *)p)->sum += i; }
int main(void) { struct subject s; struct total t = {0}; each(3, set, &s), each(4, add, &t), SHOW(&s), SAY(t.sum); }
//// stored-callbacks
struct subject { BODY };
struct other { int a, b; };
struct timer { void (*run)(void *); void *data; struct timer *next; } *timers;
static void later(void (*run)(void *), void *data) { struct timer *t = malloc(sizeof *t); *t = (struct timer){run, data, timers}, timers = t; }
static void show(void *p) { SHOW((struct subject *)p); }
static void say(void *p) { SAY(((struct other *)p)->b); }
int main(void) {
    struct subject s;
    SET(&s, 1), later(show, &s), later(say, &(struct other){1, 2});
    for (struct timer *t = timers; t; t = t->next) t->run(t->data);
}
//// table-of-callbacks?
struct subject { BODY };
struct other { int a, b; };
static struct { void (*run)(void *); void *data; } handlers[4];
static int used;
static void on(void (*run)(void *), void *data) { handlers[used].run = run, handlers[used].data = data, used++; }
static void show(void *p) { SHOW((struct subject *)p); }
static void say(void *p) { SAY(((struct other *)p)->b); }
int main(void) {
    struct subject s;
    SET(&s, 1), on(show, &s), on(say, &(struct other){1, 2});
    for (int i = 0; i < used; i++) handlers[i].run(handlers[i].data);
}
//// generic-list
struct subject { BODY };
struct node { void *item; struct node *next; };
static struct node *push(struct node *next, void *item) { struct node *n = malloc(sizeof *n); n->item = item, n->next = next; return n; }
static void clear(struct node *n, void (*drop)(void *)) { for (struct node *next; n; n = next) next = n->next, drop(n->item), free(n); }
int main(void) {
    struct node *subjects = push(NULL, malloc(sizeof(struct subject))), *words = push(push(NULL, strdup("a")), strdup("b"));
    SET((struct subject *)subjects->item, 1), SHOW((struct subject *)subjects->item), puts(words->item);
    clear(subjects, free), clear(words, free);
}
//// generic-vector
struct subject { BODY };
struct vector { char *data; size_t length, room, size; };
static void init(struct vector *v, size_t size) { memset(v, 0, sizeof *v), v->size = size; }
static void *at(struct vector *v, size_t i) { return v->data + i * v->size; }
static void push(struct vector *v, const void *item) {
    if (v->length == v->room) v->room = v->room ? 2 * v->room : 2, v->data = realloc(v->data, v->room * v->size);
    memcpy(at(v, v->length++), item, v->size);
}
int main(void) {
    struct vector subjects, numbers;
    init(&subjects, sizeof(struct subject)), init(&numbers, sizeof(int));
    for (int i = 0; i < 5; i++) { struct subject s; SET(&s, i), push(&subjects, &s), push(&numbers, &i); }
    SHOW((struct subject *)at(&subjects, 4)), SAY(*(int *)at(&numbers, 3));
}
//// generic-map
struct subject { BODY };
struct entry { const char *key; void *value; struct entry *next; };
struct map { struct entry **buckets; size_t size; };
static unsigned hash(const char *s) { unsigned h = 5381; for (int c; (c = *s++);) h = h * 33 + c; return h; }
static struct map *map_new(void) { struct map *m = malloc(sizeof *m); m->size = 8, m->buckets = calloc(m->size, sizeof *m->buckets); return m; }
static void put(struct map *m, const char *key, void *value) {
    struct entry *e = malloc(sizeof *e), **b = &m->buckets[hash(key) % m->size];
    e->key = key, e->value = value, e->next = *b, *b = e;
}
static void *get(struct map *m, const char *key) {
    for (struct entry *e = m->buckets[hash(key) % m->size]; e; e = e->next) if (!strcmp(e->key, key)) return e->value;
    return NULL;
}
int main(void) {
    struct map *subjects = map_new(), *counts = map_new();
    struct subject s;
    SET(&s, 1), put(subjects, "s", &s), put(counts, "n", (void *)(intptr_t)HIDDEN(99999));
    SHOW((struct subject *)get(subjects, "s")), SAY((intptr_t)get(counts, "n"));
}
//// generic-swap
struct subject { BODY };
static void swap(void *a, void *b, size_t size) { char held[size]; memcpy(held, a, size), memcpy(a, b, size), memcpy(b, held, size); }
static void reverse(void *base, size_t n, size_t size) {
    for (char *low = base, *high = low + (n - 1) * size; low < high; low += size, high -= size) swap(low, high, size);
}
int main(void) { struct subject s[3]; int n[] = {1, 2}; SET(s, 1), SET(s + 2, 2), reverse(s, 3, sizeof *s), reverse(n, 2, sizeof *n), SHOW(s), SAY(*n); }
//// growing-macro
struct subject { BODY };
#define PUSH(v, x) do { if ((v).n == (v).room) (v).a = realloc((v).a, ((v).room = (v).room * 2 + 1) * sizeof *(v).a); (v).a[(v).n++] = (x); } while (0)
int main(void) {
    struct { struct subject *a; size_t n, room; } v = {0};
    for (int i = 0; i < 9; i++) PUSH(v, ((struct subject){i, i, i, i}));
    memmove(v.a + 1, v.a + 2, (--v.n - 1) * sizeof *v.a), SHOW(&v.a[7]), SAY(&v.a[7] - v.a);
}
//// cleanup
struct subject { BODY };
static void freep(void *p) { free(*(void **)p); }
int main(void) { __attribute__((cleanup(freep))) struct subject *s = malloc(sizeof *s); SET(s, 1), SHOW(s); }
//// base-and-vtable
struct shape { const struct methods *methods; };
struct methods { long (*area)(struct shape *); };
struct subject { struct shape base; BODY };
struct square { struct shape base; int side; long scale; };
static long subject_area(struct shape *p) { struct subject *s = (struct subject *)p; return s->value + s->tag + s->live + s->count; }
static long square_area(struct shape *p) { return ((struct square *)p)->side * ((struct square *)p)->scale; }
static const struct methods subject_methods = {subject_area}, square_methods = {square_area};
static struct shape *new_shape(size_t size, const struct methods *m) { struct shape *s = calloc(1, size); s->methods = m; return s; }
int main(void) {
    struct subject *a = (struct subject *)new_shape(sizeof *a, &subject_methods);
    struct square *b = (struct square *)new_shape(sizeof *b, &square_methods);
    struct shape *all[] = {(struct shape *)a, &b->base};
    SET(a, 1), b->side = 2, b->scale = 3;
    for (int i = 0; i < 2; i++) SAY(all[i]->methods->area(all[i])), free(all[i]);
}
//// base-and-tag
struct node { enum { LEAF, PAIR } kind; };
struct subject { struct node base; long value; char tag, live; long count; };
struct pair { struct node base; struct node *left, *right; };
static struct node *leaf(int n) { struct subject *s = calloc(1, sizeof *s); s->base.kind = LEAF, SET(s, n); return &s->base; }
static struct node *pair(struct node *l, struct node *r) { struct pair *p = calloc(1, sizeof *p); p->base.kind = PAIR, p->left = l, p->right = r; return &p->base; }
static void show_leaf(struct node *n) { SHOW((struct subject *)n); }
static void show(struct node *n) {
    if (n->kind == LEAF) show_leaf(n);
    else show(((struct pair *)n)->left), show(((struct pair *)n)->right);
    free(n);
}
int main(void) { show(pair(leaf(1), pair(leaf(2), leaf(3)))); }
//// interface
struct subject { BODY };
struct other { int a, b; };
struct printer { void *self; void (*print)(void *); };
static void show(void *p) { SHOW((struct subject *)p); }
static void say(void *p) { SAY(((struct other *)p)->b); }
static void print(struct printer p) { p.print(p.self); }
int main(void) { struct subject s; SET(&s, 1), print((struct printer){&s, show}), print((struct printer){&(struct other){1, 2}, say}); }
//// opaque-handle
struct subject { BODY };
typedef void *Handle;
static int open_it(Handle *out) { return !(*out = calloc(1, sizeof(struct subject))); }
static void use(Handle h) { struct subject *s = h; SET(s, 1), SHOW(s); }
int main(void) { Handle h; if (!open_it(&h)) use(h), free(h); }
//// handle-as-integer
struct subject { BODY };
static void use(intptr_t handle) { SHOW((struct subject *)handle); }
int main(void) { struct subject s; SET(&s, 1), use((intptr_t)&s); }
//// one-void-pointer-in-turn
struct subject { BODY };
int main(void) {
    void *p = malloc(sizeof(struct subject));
    struct subject *s = p;
    p = malloc(9);
    strcpy(p, "x"), SET(s, 1), SHOW(s), puts(p);
}
//// tombstone
struct subject { BODY };
#define GONE ((struct subject *)-1)
int main(void) {
    struct subject s, *slots[3] = {NULL, GONE, &s};
    SET(&s, 1);
    for (int i = 0; i < 3; i++) if (slots[i] && slots[i] != GONE) SHOW(slots[i]);
}
//// name-field
#include <ctype.h>
struct subject { char tag; long value; char name[13]; long count; char live; };
static unsigned hash(const char *s) { unsigned h = 0; while (*s) h = h * 31 + *s++; return h; }
static void upper(char *s) { for (size_t i = 0; s[i]; i++) s[i] = toupper(s[i]); }
static void trim(char *s) { char *end = s + strlen(s); while (end > s && isspace(end[-1])) *--end = 0; }
int main(void) {
    struct subject s;
    SET(&s, 1), snprintf(s.name, sizeof s.name, "ab%d ", 1), strncat(s.name, " ", sizeof s.name - strlen(s.name) - 1);
    trim(s.name), upper(s.name), SAY(hash(s.name)), SAY(strchr(s.name, 'B') - s.name), SHOW(&s);
}
//// clamped-copy
struct subject { char tag; long value; char name[13]; long count; char live; };
static void set(struct subject *s, const char *text, size_t n) {
    if (n >= sizeof s->name) n = sizeof s->name - 1;
    memcpy(s->name, text, n), s->name[n] = 0;
}
int main(void) { struct subject s; SET(&s, 1), set(&s, "a rather long name", HIDDEN(18)), puts(s.name), SHOW(&s); }
//// array-field-with-its-length
struct subject { char tag; long value; int scores[3]; long count; char live; };
static int sum(const int *p, size_t n) { int all = 0; for (size_t i = 0; i < n; i++) all += p[i]; return all; }
static void fill(int *p, int n) { while (n--) *p++ = n; }
static int most(const int *p, const int *end) { int best = 0; for (; p < end; p++) best = *p > best ? *p : best; return best; }
int main(void) { struct subject s; SET(&s, 1), fill(s.scores, 3), SAY(sum(s.scores, LENGTH(s.scores))), SAY(most(s.scores, s.scores + 3)), SHOW(&s); }
//// ring-buffer
struct subject { char full; long head; int items[5]; long tail; char closed; };
static void put(struct subject *r, int n) { r->items[r->head++ % 5] = n, r->full = r->head - r->tail == 5; }
int main(void) { struct subject r = {0}; for (int i = 0; i < 7; i++) put(&r, i); SAY(r.items[r.tail++] + r.full + r.closed); }
//// reading-into-the-rest
#include <unistd.h>
struct subject { char open; long used; char buffer[22]; long total; char done; };
int main(void) {
    struct subject s = {1};
    int ends[2];
    if (pipe(ends) || write(ends[1], "abc", 3) != 3) return 1;
    s.used += read(ends[0], s.buffer + s.used, sizeof s.buffer - s.used);
    puts(s.buffer), SAY(s.open + s.total + s.done);
}
//// fields-written-one-by-one
struct subject { BODY };
int main(void) {
    struct subject s, t;
    FILE *f = tmpfile();
    SET(&s, 1), SET(&t, 2), fwrite(&s.tag, 1, 1, f), fwrite(&s.value, sizeof s.value, 1, f), rewind(f);
    if (fread(&t.tag, 1, 1, f) + fread(&t.value, sizeof t.value, 1, f) == 2) SHOW(&t);
}
//// fields-packed-into-bytes
struct subject { BODY };
static unsigned char *put(unsigned char *to, const void *from, size_t n) { return (unsigned char *)memcpy(to, from, n) + n; }
static unsigned sum(const void *data, size_t n) { const unsigned char *p = data; unsigned h = 0; for (size_t i = 0; i < n; i++) h += p[i]; return h; }
int main(void) { struct subject s; unsigned char bytes[16]; SET(&s, 1), put(put(bytes, &s.tag, 1), &s.value, sizeof s.value), SAY(bytes[1]), SAY(sum(&s.count, sizeof s.count)); }
//// out-parameters
#include <time.h>
struct subject { char tag; long value; char live; long count; struct timespec when; char *end; };
static void twice(long *n) { *n *= 2; }
int main(void) {
    struct subject s;
    sscanf("x 5 7", "%c %ld %hhd", &s.tag, &s.value, &s.live), s.count = strtol("12z", &s.end, 10);
    clock_gettime(CLOCK_MONOTONIC, &s.when), twice(&s.value), SHOW(&s), puts(s.end);
}
//// table-of-offsets
struct subject { BODY };
static const struct { const char *name; size_t offset; } options[] = {{"value", offsetof(struct subject, value)}, {"count", offsetof(struct subject, count)}};
int main(void) { struct subject s = {0}; for (size_t i = 0; i < LENGTH(options); i++) *(long *)((char *)&s + options[i].offset) = strlen(options[i].name) + i; SHOW(&s); }
//// free-list
struct subject { BODY struct subject *next; };
static struct subject pool[8], *spare;
static struct subject *take(void) { static int used; struct subject *s = spare ? spare : &pool[used++]; spare = s->next; return s; }
int main(void) { struct subject *a = take(), *b = take(); a->next = spare, spare = a, SET(b, 1), SHOW(b), SAY(take() - pool), SAY(a < b); }
//// bit-fields
struct subject { char tag; long value; unsigned mode : 3, dirty : 1; long count; _Bool live; };
int main(void) { struct subject s = {1, 2, 5, 1, 3, 1}; s.mode += 4; if (s.mode == 1 && s.dirty) SHOW(&s); }
//// matrices
struct subject { BODY };
struct grid { int n; struct subject cells[2][3]; };
static void last(struct subject (*rows)[3]) { SHOW(&rows[1][2]); }
int main(void) { static struct grid g; for (int i = 0; i < 6; i++) SET(&g.cells[i / 3][i % 3], i); last(g.cells); }
//// jumps
#include <setjmp.h>
struct subject { char tag; jmp_buf out; long value; char live; long count; };
static void fail(struct subject *s) { SET(s, 1), longjmp(s->out, 1); }
int main(void) {
    static struct subject s;
    static void *const ops[] = {&&run, &&done};
    int next = 0;
again:
    goto *ops[next++];
run:
    if (!setjmp(s.out)) fail(&s);
    goto again;
done:
    SHOW(&s);
}
//// generic-selection
#include <assert.h>
#include <stdbool.h>
struct subject { BODY };
static void show(const struct subject *s) { assert(s && s->live); SHOW(s); }
static void say(long n) { SAY(n); }
#define print(x) _Generic((x), struct subject *: show, const struct subject *: show, default: say)(x)
#define swap(a, b) do { __auto_type t = (a); (a) = (b); (b) = t; } while (false)
int main(void) { struct subject a, b; SET(&a, 1), SET(&b, 2); swap(a, b); print(&a), print(3); }
//// old-style-definitions -std=gnu89
struct subject { BODY };
static show(s, n) struct subject *s; { SHOW(s); return n; }
main() { struct subject s; SET(&s, 1); return show(&s, 0); }
//// x-macros
#define FIELDS(X) X(char, tag) X(long, value) X(char, live) X(long, count)
#define DECLARE(type, name) type name;
#define PRINT(type, name) printf(#name " %ld\n", (long)s.name);
typedef struct subject { FIELDS(DECLARE) } Subject;
int main(void) { Subject s = {1, 2, 3, 4}; FIELDS(PRINT) }
//// signals-and-exit
#include <signal.h>
struct subject { BODY };
static struct subject state;
static void caught(int number) { SET(&state, number); }
static void done(void) { SHOW(&state); }
int main(void) { struct sigaction action = {.sa_handler = caught}; sigaction(SIGUSR1, &action, NULL), atexit(done), raise(SIGUSR1); }
//// parallel-loop -fopenmp
struct subject { BODY };
int main(void) {
    static struct subject s[9];
    long sum = 0;
#pragma omp parallel for reduction(+ : sum) schedule(static)
    for (int i = 0; i < 9; i++) SET(s + i, i), sum += s[i].value;
#pragma GCC diagnostic push
    SAY(sum), SHOW(s + 8);
}
//// fortified -D_FORTIFY_SOURCE=2
struct subject { char tag; long value; char name[13]; long count; char live; };
int main(void) { struct subject a, b; memset(&a, 0, sizeof a), SET(&a, 1), sprintf(a.name, "%d", 5), memcpy(&b, &a, sizeof b), SHOW(&b), puts(b.name); }
//// duplicate
struct subject { BODY char *name; };
static void *duplicate(const void *p, size_t size) { void *copy = malloc(size); return copy ? memcpy(copy, p, size) : NULL; }
int main(void) { struct subject s = {.name = duplicate("abc", 4)}, *t; SET(&s, 1), t = duplicate(&s, sizeof s), SHOW(t), puts(t->name); }
//// held-by-a-refused-struct
struct subject { BODY };
struct owner { struct subject *subject; int n; };
_Static_assert(sizeof(struct owner) == 16, "");
int main(void) { struct owner o = {malloc(sizeof *o.subject)}; SET(o.subject, 1), SHOW(o.subject); }
//// tag-and-void-pointer?
struct subject { BODY };
struct other { int a, b; };
struct event { int type; void *data; };
static void handle(const struct event *e) { if (e->type == 1) SHOW((struct subject *)e->data); else SAY(((struct other *)e->data)->b); }
int main(void) { struct subject s; SET(&s, 1); struct event all[] = {{1, &s}, {2, &(struct other){1, 2}}}; for (int i = 0; i < 2; i++) handle(all + i); }
//// stack-in-a-field
struct subject { char running; long steps; int stack[9]; int top; long total; char failed; };
static void push(struct subject *vm, int n) { vm->stack[vm->top++] = n; }
static int pop(struct subject *vm) { return vm->stack[--vm->top]; }
int main(void) { struct subject vm = {1}; push(&vm, 2), push(&vm, 3), vm.total = pop(&vm) + vm.stack[vm.top - 1], SAY(vm.total + vm.steps + vm.running + vm.failed); }
//// shifting-in-a-field
struct subject { char leaf; long n; int keys[5]; long parent; char dirty; };
static void insert(struct subject *s, int at, int key) { memmove(&s->keys[at + 1], &s->keys[at], (4 - at) * sizeof *s->keys), s->keys[at] = key; }
int main(void) { struct subject s = {1, 2, {1, 2}}; insert(&s, 1, 9), SAY(s.keys[2] + s.leaf + s.n + s.parent + s.dirty); }
//// tokens
struct subject { char tag; long value; char line[21]; long count; char live; };
int main(void) {
    struct subject s = {.line = "a b c"};
    char *rest;
    for (char *word = strtok_r(s.line, " ", &rest); word; word = strtok_r(NULL, " ", &rest)) puts(word);
    SET(&s, 1), SHOW(&s);
}
//// bytes-counted?
struct subject { BODY };
static size_t used;
static void *counted(size_t size) { if ((used += size) > 1 << 20) abort(); return malloc(size); }
int main(void) { struct subject *s = counted(sizeof *s); SET(s, 1), SHOW(s); }
//// unnamed-arena?
struct subject { BODY };
static void *take(size_t size) { static _Alignas(16) char room[512]; static size_t used; used += (size + 15) & ~15; return room + sizeof room - used; }
int main(void) { struct subject *s = take(sizeof *s); SET(s, 1), SHOW(s); }
//// compared-for-equality?
struct subject { BODY };
int main(void) { static struct subject a, b; SET(&a, 1), SET(&b, 1), SAY(!memcmp(&a, &b, sizeof a)); }
//// kept-by-the-kernel
#include <sys/epoll.h>
struct subject { BODY };
int main(void) { struct subject s; struct epoll_event e = {.data.ptr = &s}; SET(&s, 1), epoll_ctl(-1, EPOLL_CTL_ADD, 0, &e), SHOW(&s); }
//// thread-number -pthread
#include <pthread.h>
struct subject { BODY };
static struct subject all[3];
static void *work(void *id) { SET(&all[(intptr_t)id], 1); return NULL; }
int main(void) { pthread_t t; for (intptr_t i = 0; i < 3; i++) pthread_create(&t, NULL, work, (void *)i), pthread_join(t, NULL); SHOW(all + 2); }
//// queue-with-a-lock -pthread
#include <pthread.h>
struct subject { char tag; pthread_mutex_t lock; char live; pthread_cond_t ready; long value; short n; long count; };
static void *work(void *p) { struct subject *s = p; pthread_mutex_lock(&s->lock), SET(s, 1), pthread_cond_signal(&s->ready), pthread_mutex_unlock(&s->lock); return s; }
int main(void) {
    struct subject *s = calloc(1, sizeof *s);
    pthread_t t;
    void *back;
    pthread_mutex_init(&s->lock, NULL), pthread_cond_init(&s->ready, NULL), pthread_create(&t, NULL, work, s), pthread_join(t, &back), SHOW((struct subject *)back), s->n++;
}
//// removed-from-an-array
struct subject { BODY };
int main(void) {
    int n = 0, room = 0;
    struct subject *all = NULL;
    for (int i = 0; i < 9; i++) { if (n == room) all = realloc(all, (room = room ? 2 * room : 2) * sizeof *all); SET(all + n, i), n++; }
    memmove(all + 2, all + 3, (--n - 2) * sizeof *all), memset(all + n, 0, (room - n) * sizeof *all);
    for (struct subject *s = all, *end = all + n; s != end; s++) SHOW(s), SAY(s - all);
}
//// binary-heap
struct subject { BODY };
static struct subject heap[16];
static int n;
static void push(struct subject s) { int i = n++; for (; i && heap[(i - 1) / 2].value < s.value; i = (i - 1) / 2) heap[i] = heap[(i - 1) / 2]; heap[i] = s; }
int main(void) { for (int i = 0; i < 9; i++) push((struct subject){1, i * 5 % 7, 2, i}); SHOW(heap); }
//// hash-table-with-names
struct subject { char tag; struct subject *next; char live; char *name; int n; long value, count; };
static struct subject *table[64];
static unsigned hash(const char *p) { unsigned h = 0; while (*p) h = h * 31 + *p++; return h; }
static struct subject *find(const char *name) {
    struct subject **slot = &table[hash(name) % 64];
    while (*slot && strcmp((*slot)->name, name)) slot = &(*slot)->next;
    if (!*slot) *slot = calloc(1, sizeof **slot), (*slot)->name = strdup(name);
    return *slot;
}
int main(void) { SET(find("a"), 1), find("a")->n++, SHOW(find("a")); }
//// parsed-from-lines
struct subject { char tag; double weight; char name[16]; int id; long value; char live; long count; };
int main(void) { struct subject s = {0}; sscanf("x 1.5 bob 7 9", "%c %lf %15s %d %ld", &s.tag, &s.weight, s.name, &s.id, &s.value), printf("%g %-8s %.3s %d\n", s.weight, s.name, s.name, s.id), SHOW(&s); }
//// bytes-of-a-field
struct subject { char tag; long value; unsigned char key[16]; char live; long count; };
static unsigned hash(const void *key, size_t n) { unsigned h = 1; for (const unsigned char *p = key, *end = p + n; p < end; p++) h = h * 31 + *p; return h; }
int main(void) { static struct subject s; SET(&s, 1), SAY(hash(s.key, sizeof s.key)), SAY(hash(&s.value, sizeof s.value)); }
//// times-and-files
#include <sys/stat.h>
#include <time.h>
struct subject { char tag; struct timespec when; char live; FILE *out; short n; time_t now; long value, count; struct stat about; };
int main(void) { struct subject s = {.out = stdout}; clock_gettime(CLOCK_MONOTONIC, &s.when), time(&s.now), stat("/", &s.about), SET(&s, 1), fprintf(s.out, "%d\n", s.n), SHOW(&s); }
//// options?
#include <getopt.h>
struct subject { char tag; long value; char live; long count; int verbose; const char *name; };
static struct subject settings;
int main(int argc, char **argv) { static struct option all[] = {{"verbose", 0, &settings.verbose, 1}, {"name", 1, 0, 'n'}, {0}}; while (getopt_long(argc, argv, "", all, 0) == 'n') settings.name = optarg; SET(&settings, 1), SHOW(&settings); }
//// reference-counts
#include <stdatomic.h>
struct subject { char tag; long value; atomic_int owners; long count; char live; };
static void release(struct subject *s) { if (atomic_fetch_sub(&s->owners, 1) == 1) free(s); }
int main(void) { struct subject *s = malloc(sizeof *s); atomic_init(&s->owners, 2), SET(s, 1), release(s), SHOW(s), release(s); }
//// pool-of-chunks
struct subject { BODY };
struct chunk { struct chunk *next; int used; struct subject items[8]; };
static struct chunk *chunks;
static struct subject *make(void) { if (!chunks || chunks->used == 8) { struct chunk *c = calloc(1, sizeof *c); c->next = chunks, chunks = c; } return &chunks->items[chunks->used++]; }
int main(void) { for (int i = 0; i < 20; i++) { struct subject *s = make(); SET(s, i), SHOW(s); } }
//// counting-allocator
struct subject { BODY };
static size_t calls;
static void *take(size_t n) { void *p = malloc(n); if (!p) fprintf(stderr, "no room for %zu bytes\n", n), exit(1); calls++; return memset(p, 0, n); }
int main(void) { struct subject *s = take(sizeof *s), *many = take(4 * sizeof *many); char *text = take(9); SET(s, 1), many[3] = *s, SHOW(many + 3), SAY(calls + *text); }
//// vector-with-an-element-size
struct subject { BODY };
struct vector { char *data; size_t each, n, room; };
static void push(struct vector *v, const void *p) { if (v->n == v->room) v->data = realloc(v->data, (v->room = v->room * 2 + 1) * v->each); memcpy(v->data + v->n++ * v->each, p, v->each); }
static void *at(struct vector *v, size_t i) { return v->data + i * v->each; }
int main(void) { struct vector v = {0, sizeof(struct subject)}, w = {0, sizeof(int)}; for (int i = 0; i < 5; i++) { struct subject s; SET(&s, i), push(&v, &s), push(&w, &i); } SHOW((struct subject *)at(&v, 3)), SAY(*(int *)at(&w, 2)); }
//// stretchy-buffer
struct subject { BODY };
struct header { size_t n, room; };
static void *grow(void *p, size_t each) { struct header *h = p ? (struct header *)p - 1 : NULL; size_t n = h ? h->n : 0; h = realloc(h, sizeof *h + (n + 1) * each), h->n = n + 1; return h + 1; }
int main(void) { struct subject *all = NULL; for (int i = 0; i < 5; i++) all = grow(all, sizeof *all), SET(all + i, i); SHOW(all + 3); }
//// asserted
#include <assert.h>
#include <errno.h>
struct subject { BODY };
static int make(struct subject **out) { if (!(*out = malloc(sizeof **out))) return -ENOMEM; **out = (struct subject){.tag = 1, .count = 2}; return 0; }
int main(void) { struct subject *s; assert(make(&s) == 0 && s->tag == 1); SHOW(s); }
//// error-pointers
struct subject { BODY };
static struct subject *make(int n) { struct subject *s = n ? calloc(1, sizeof *s) : (void *)-22L; return s; }
int main(void) { for (int n = 0; n < 2; n++) { struct subject *s = make(n); if ((unsigned long)s >= (unsigned long)-4095) SAY((long)s); else SHOW(s); } }
//// text-in-a-buffer
struct subject { char tag; long value; char text[64]; char live; long count; size_t used; };
static void add(struct subject *s, const char *more) { s->used += snprintf(s->text + s->used, sizeof s->text - s->used, "%s,", more); }
int main(void) { struct subject s = {0}; add(&s, "a"), add(&s, "b"); for (char *p = s.text + strlen(s.text); p > s.text && p[-1] == ','; p--) p[-1] = 0; puts(s.text), SHOW(&s); }
//// name-behind-the-node
struct subject { char tag; char *name; char live; long value, count; };
static struct subject *make(const char *name) { size_t n = strlen(name) + 1; struct subject *s = malloc(sizeof *s + n); s->name = memcpy(s + 1, name, n); return s; }
int main(void) { struct subject *s = make("abc"); SET(s, 1), SHOW(s), puts(s->name), free(s); }
//// search-tree
#include <search.h>
struct subject { BODY };
static int order(const void *a, const void *b) { return ((struct subject *)a)->value - ((struct subject *)b)->value; }
int main(void) { void *root = NULL; struct subject s[2]; SET(s, 1), SET(s + 1, 2), tsearch(s, &root, order), tsearch(s + 1, &root, order); struct subject *found = *(struct subject **)tfind(s + 1, &root, order); SHOW(found); }
//// sorted-pointers
struct subject { BODY };
static int order(const void *a, const void *b) { const struct subject *x = *(void *const *)a, *y = *(void *const *)b; return x->value < y->value ? 1 : x < y ? -1 : 0; }
int main(void) { struct subject s[3], *by[3]; for (int i = 0; i < 3; i++) SET(s + i, i), by[i] = s + i; qsort(by, 3, sizeof *by, order), SHOW(by[0]); }
//// filled-in-turn
struct subject { BODY };
static int next(void) { static int n; return ++n; }
int main(void) { struct subject s = {next(), next(), next(), next()}, *t = &(struct subject){.count = next(), .tag = next()}; SHOW(&s), SHOW(t); }
//// interpreter?
struct subject { char tag; long value; char live; long count; unsigned char *next; long stack[8], *top; };
int main(void) {
    static unsigned char code[] = {0, 5, 0, 6, 1, 2};
    static void *ops[] = {&&push, &&add, &&end};
    struct subject s = {.next = code};
    s.top = s.stack;
    goto *ops[*s.next++];
push: *s.top++ = *s.next++; goto *ops[*s.next++];
add: s.top--, s.top[-1] += *s.top; goto *ops[*s.next++];
end: s.value = s.top[-1], SHOW(&s);
}
//// graph
struct subject { char tag; long value; char live; long count; int degree; struct subject **edges; };
static void visit(struct subject *s) { if (s->live++) return; SHOW(s); for (int i = 0; i < s->degree; i++) visit(s->edges[i]); }
int main(void) { struct subject *all = calloc(3, sizeof *all); for (int i = 0; i < 3; i++) all[i].edges = malloc(sizeof(void *)), all[i].edges[all[i].degree++] = all + (i + 1) % 3; visit(all); }
//// rows-of-a-grid
struct subject { BODY };
int main(void) { int w = HIDDEN(3), h = HIDDEN(2); struct subject (*grid)[w] = malloc(sizeof(struct subject[h][w])); SET(&grid[1][2], 1), SHOW(&grid[1][2]); }
//// fields-compared
struct subject { char tag; long value; unsigned char address[6]; char live; long count; };
int main(void) { struct subject a = {1, 2, "abcde"}, b = a; SAY(!memcmp(a.address, b.address, sizeof a.address) && a.value == b.value), fwrite(&a.value, sizeof a.value, 1, stdout); }
//// lines-read
struct subject { char tag; char *line; char live; size_t room; long value, count; };
int main(void) { struct subject s = {0}; FILE *f = fmemopen("a b\nc\n", 6, "r"); while (getline(&s.line, &s.room, f) > 0) for (char *rest = s.line, *word; (word = strsep(&rest, " \n"));) s.count++; SHOW(&s); }
//// at-exit-with-data
struct subject { BODY };
static void last(int status, void *p) { SHOW((struct subject *)p); }
int main(void) { static struct subject s; SET(&s, 1), on_exit(last, &s); }
//// wiped
struct subject { BODY };
int main(void) { struct subject *s = malloc(sizeof *s); SET(s, 1), SHOW(s), memset(s, 0xdd, sizeof *s), explicit_bzero(s, sizeof *s), free(s); }
//// bytes-printed
struct subject { BODY };
int main(void) { int n = HIDDEN(5); struct subject *all = calloc(n, sizeof *all); fprintf(stderr, "%zu bytes each\n", sizeof *all), SHOW(all + 4); }
//// aligned-size
struct subject { BODY };
int main(void) { struct subject *s = aligned_alloc(64, (sizeof *s + 63) & ~(size_t)63); SET(s, 1), SHOW(s); free(s); }
//// kind-as-an-argument
struct subject { BODY };
struct other { int id; double weight; };
static void handle(int kind, void *p) { if (kind == 1) SHOW((struct subject *)p); else SAY(((struct other *)p)->id); }
int main(void) { struct subject s; struct other o = {1, 2}; SET(&s, 1); handle(1, &s), handle(2, &o); }
//// addresses-as-text
#include <arpa/inet.h>
struct subject { char tag; struct in_addr address; char text[16]; long value; char live; long count; };
int main(void) { struct subject s; SET(&s, 1); inet_pton(AF_INET, "1.2.3.4", &s.address); inet_ntop(AF_INET, &s.address, s.text, sizeof s.text); puts(s.text), SHOW(&s); }
//// library-tree
#include <search.h>
struct subject { BODY };
static int order(const void *a, const void *b) { return ((struct subject *)b)->value - ((struct subject *)a)->value; }
static void visit(const void *node, VISIT v, int depth) { if (v == leaf || v == postorder) SHOW(*(struct subject **)node); }
int main(void) { void *root = NULL; for (int i = 0; i < 3; i++) { struct subject *s = malloc(sizeof *s); SET(s, i); tsearch(s, &root, order); } twalk(root, visit); tdestroy(root, free); }
//// base-on-the-stack?
struct base { int kind; };
struct subject { struct base base; long value; char tag; long count; char live; };
static void show(void *p) { struct base *b = p; if (b->kind == 1) SHOW((struct subject *)b); }
int main(void) { struct subject s = {{1}}; SET(&s, 1); show(&s); }
//// list-in-a-manager
struct link { struct link *next, *prev; };
struct subject { char tag; long value; struct link link; char live; long count; };
struct manager { long made; struct link items; long freed, more[4]; };
#define each(p, head) for (p = container_of((head)->next, typeof(*p), link); &p->link != (head); p = container_of(p->link.next, typeof(*p), link))
static void add(struct link *n, struct link *head) { n->next = head, n->prev = head->prev, head->prev->next = n, head->prev = n; }
int main(void) { struct manager *m = calloc(1, sizeof *m); struct subject *s; m->items.next = m->items.prev = &m->items; for (int i = 0; i < 3; i++) { s = malloc(sizeof *s); SET(s, i), add(&s->link, &m->items), m->made++; } each(s, &m->items) SHOW(s); SAY(m->made + m->freed + m->more[0]); }
//// events-from-epoll
#include <sys/epoll.h>
#include <unistd.h>
struct subject { BODY };
int main(void) { int ends[2], ep = epoll_create1(0); struct subject *s = malloc(sizeof *s); SET(s, 1); pipe(ends); struct epoll_event e, got[8]; e.events = EPOLLOUT, e.data.ptr = s; epoll_ctl(ep, EPOLL_CTL_ADD, ends[1], &e); for (int n = epoll_wait(ep, got, 8, 0), i = 0; i < n; i++) if (got[i].events & EPOLLOUT) SHOW((struct subject *)got[i].data.ptr); }
//// union-in-an-array-by-index
struct subject { BODY };
struct other { int id; double weight; };
struct slot { int kind; union { struct subject *s; struct other *o; } u; };
int main(void) { struct slot all[4]; for (int i = 0; i < 4; i++) { if (i & 1) { all[i].kind = 1; all[i].u.s = malloc(sizeof(struct subject)); if (!all[i].u.s) return 1; SET(all[i].u.s, i); } else { all[i].kind = 2; all[i].u.o = calloc(1, sizeof(struct other)); } } for (int i = 0; i < 4; i++) switch (all[i].kind) { case 1: SHOW(all[i].u.s); free(all[i].u.s); break; case 2: SAY(all[i].u.o->id); free(all[i].u.o); break; } }
//// plain-shapes
struct shape { int kind; };
struct subject { struct shape base; long value; char tag; long count; char live; };
struct circle { struct shape base; double r; };
static struct shape *sub(void) { struct subject *s = malloc(sizeof *s); s->base.kind = 0; SET(s, 1); return &s->base; }
static struct shape *circle(void) { struct circle *c = malloc(sizeof *c); c->base.kind = 1, c->r = 2; return &c->base; }
int main(void) { struct shape *all[] = {sub(), circle()}; for (int i = 0; i < 2; i++) { if (all[i]->kind == 0) SHOW((struct subject *)all[i]); else SAY(((struct circle *)all[i])->r); free(all[i]); } }
//// room-checked-before-adding
struct subject { BODY char text[]; };
static struct subject *make(size_t n) { if (n > SIZE_MAX - sizeof(struct subject)) return NULL; return malloc(sizeof(struct subject) + n); }
int main(void) { struct subject *s = make(HIDDEN(4)); SET(s, 1), strcpy(s->text, "abc"), SHOW(s), puts(s->text); }
//// count-below-its-limit
struct subject { char tag; int slots[4]; long value; char live; long count; short used; };
static void add(struct subject *s, int n) { if (s->used >= 4) return; s->slots[s->used] = n; s->used++; }
int main(void) { struct subject s = {0}; SET(&s, 1); for (int i = 0; i < HIDDEN(9); i++) add(&s, i); for (int i = 0; i < s.used; i++) SAY(s.slots[i]); SHOW(&s); }
//// count-at-its-limit
struct subject { long slots[40]; char tag; long value; char live; long count; int used; };
static void push(struct subject *s, int n) { if (s->used == LENGTH(s->slots)) abort(); s->slots[s->used++] = n; }
int main(void) { struct subject s = {0}; SET(&s, 1); for (int i = 0; i < HIDDEN(9); i++) push(&s, i); while (s.used) SAY(s.slots[--s.used]); SHOW(&s); }
//// terminated-after-strncpy
struct subject { char name[8]; BODY };
int main(int argc, char **argv) { struct subject s; SET(&s, 1), strncpy(s.name, argc > 1 ? argv[1] : "a long name", sizeof s.name), s.name[sizeof s.name - 1] = 0, puts(s.name), SHOW(&s); }
//// short-literal-by-strncpy
struct subject { char name[8]; BODY };
int main(void) { struct subject s; SET(&s, 1), strncpy(s.name, "short", sizeof s.name), puts(s.name), SHOW(&s); }
//// size-to-a-given-stream
struct subject { BODY };
static void report(FILE *out) { fprintf(out, "%zu\n", sizeof(struct subject)); }
int main(void) { struct subject s; SET(&s, 1), SHOW(&s), report(stderr); }
//// changed-in-place
#include <ctype.h>
struct subject { char name[8]; BODY };
int main(void) { struct subject s; SET(&s, 1), strcpy(s.name, "short"); for (char *p = s.name; *p; p++) *p = toupper(*p); puts(s.name), SHOW(&s); }
//// copied-in-an-unused-function
struct subject { char name[8]; BODY };
struct subject *reference_to(const struct subject *s) { struct subject *copy = malloc(sizeof *s); memcpy(copy, s, sizeof *s), strncpy(copy->name, s->name, 7); return copy; }
int main(void) { struct subject s; SET(&s, 1), SHOW(&s); }
