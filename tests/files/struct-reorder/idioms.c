// Everyday code that looks close to a hazard, and shows no layout.
// ONLY: gcc !powerpc
// RUN: -O2 -g -p struct-reorder:whole-program=true
// RUN: -O0 -p struct-reorder:whole-program=true
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PADDED { char a; long b; char c; long d; }
struct merged PADDED; // APPLIED: from 32 to 24
struct nest { char a; long b; struct merged in; char c; }; // APPLIED: from 56 to 40
struct word { char a; short b; char c; }; // APPLIED: from 6 to 4
struct chosen PADDED; // APPLIED
struct raised PADDED; // APPLIED
struct counted { char a; _Atomic long count; char c; }; // APPLIED
struct scanned { char a; long b; int x, y; char name[8]; char c; }; // APPLIED
struct longer { char a; long b; char c; long values[2]; }; // APPLIED: from 40 to 32
struct headed { char a; long b; char c; long d; int values[]; }; // APPLIED: from 32 to 24
struct text { char a; long b; char c; long d; char letters[]; }; // APPLIED: from 32 to 24
struct entry { char a; int b; char c; }; // APPLIED: from 12 to 8
struct table { char a; long b; char c; struct entry entries[]; }; // APPLIED: from 24 to 16
struct keyed { int key; long b; char c; }; // APPLIED
struct ring { char a; struct ring *next; char c; char *last; }; // APPLIED
struct listed PADDED; // APPLIED
struct grown PADDED; // APPLIED

static void *never_zero(size_t size) { return malloc(size ? size : 1); }
static void *at_least_one(size_t size) { if (size == 0) { size = 1; } return calloc(1, size); }
static void *grow(void *old, size_t *room, size_t size) { return realloc(old, ++*room * size); }
static struct table *new_table(size_t n) { return malloc(sizeof(struct table) + n * sizeof(struct entry)); }
static void *find(const void *key) { static struct keyed one; one.key = *(const int *)key; return &one; }
static int by_b(const void *x, const void *y) { return ((struct listed *)x)->b - ((struct listed *)y)->b; }

// The parser merges each pair of tests, but only once the fields are neighbours.
int is_merged(struct merged *p) { return p->a == 1 && p->c == 3; }
int is_nested(struct nest *p) { return p->in.a == 1 && p->in.c == 3; }
int is_word(struct word word) { return word.a == 1 && word.b == 2 && word.c == 3; }

int main(int argc, char **argv) {
    struct nest nest = {5, 6, {1, 2, 3, 4}, 7};
    printf("%d %d %d\n", is_merged(&nest.in), is_nested(&nest), is_word((struct word){1, 2, 3}));
    printf("%d\n", nest.in.a == argc && nest.in.c == 3);

    struct chosen *chosen = never_zero(sizeof *chosen);
    struct raised *raised = at_least_one(sizeof *raised);
    struct word *word = at_least_one(sizeof *word);
    struct merged *merged = never_zero(sizeof *merged);
    printf("%ld\n", (chosen->d = 1) + raised->d + word->b + (merged->d = 2));

    static struct counted counted = {1, 2, 3};
    atomic_fetch_add(&counted.count, 2);
    printf("%ld\n", atomic_load(&counted.count));

    struct scanned scanned;
    sscanf("1 2 ab", "%d %d %7s", &scanned.x, &scanned.y, scanned.name);
    printf("%d %s\n", scanned.x + scanned.y, scanned.name);

    struct longer *longer = calloc(2, sizeof *longer);
    for (int i = 0; i < argc + 3; i++) longer->values[i] = -1;
    printf("%d %d\n", longer->a, longer->c);

    struct headed *headed = malloc(sizeof *headed + sizeof(int));
    headed->values[0] = 7;
    memset(headed, 0, sizeof *headed);
    struct text *text = never_zero(sizeof *text + 24);
    printf("%d %d %d\n", headed->values[0], text->letters[23] = 1, new_table(2)->entries[1].c = 2);

    int key = 3;
    struct keyed *keyed = find(&key);
    struct ring ring = {1, &ring, sizeof ring.a, &ring.c};
    printf("%d %d\n", keyed->key, *ring.next->last);

    struct listed list[8] = {{1, 3}, {2, -1}};
    qsort(list, sizeof list / sizeof *list, sizeof *list, by_b);
    memmove(list, list + 1, sizeof list - sizeof *list);
    struct entry *entries = malloc(sizeof list / sizeof *list * sizeof *entries);
    printf("%d\n", entries[7].c = list[6].a);

    size_t room = 1;
    struct grown *grown = grow(NULL, &room, sizeof *grown);
    entries = grow(entries, &room, sizeof *entries);
    printf("%ld\n", grown[1].d = entries[2].b = 5);
    return !argv;
}
