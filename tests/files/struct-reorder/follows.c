// Everything follows the new layout.
// ONLY: gcc !powerpc
// RUN: -O2 -p struct-reorder:whole-program=true
// RUN: -O0 -g -p struct-reorder:whole-program=true
// ALSO: -O1 -g -p struct-reorder:whole-program=true,shuffle=1
// ALSO: -O2 -flto -p struct-reorder:whole-program=true
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct item { char a; long b; short c; double d; char e; int f; }; // APPLIED: from 40 to 24
struct shelf { char tag; struct item items[2]; short count; }; // APPLIED: from 96 to 56
struct bits { char a; long b; unsigned x : 3, y : 9; double c; _Bool z : 1; }; // APPLIED: from 40 to 24
struct text { char kind; long id; short length; char bytes[]; }; // APPLIED: from 24 to 16
typedef struct { char a; void *data; char b; union { int i; float f; }; } Box; // APPLIED: from 24 to 16
struct tight { long a; int b; int c; }; // NOTE: keeps its order
struct hot { long key; char cold[200]; long value; }; // NOTE: keeps its order

static const struct item table[] = {{1, 2, 3, 4, 5, 6}, {.f = 6, .b = 2, 3}, {.e = 5, .a = 1, .d = 4, .a = 9}};
static const struct item *literal = &(struct item){.d = 4, .c = 3, .b = 2};
static struct shelf shelf = {1, 2, 3, 4, 5, 6, 7, .items[1].d = 8, 9, 10, 11};
static struct bits bits = {1, 2, 3, 400, 5, 1};
static const size_t offsets[] = {offsetof(struct item, d)};
static struct hot hot[2] = {{1, "x", 2}};

static int counter;
static int next(void) { return ++counter; }
static void *allocate(size_t size) { void *p = malloc(size); if (!p) abort(); return memset(p, 0, size); }
static void *grow(void *p, size_t count, size_t size) { return realloc(p, count * size); }
static void release(void *p) { free(p); }
static void *second(void *row) { return (struct item *)row + 1; }
static void bump(long *number) { ++*number; }
static int by_b(const void *x, const void *y) { return (int)(((const struct item *)x)->b - ((const struct item *)y)->b); }
static void show(const struct item *p) { printf("%d %ld %d %g %d %d\n", p->a, p->b, p->c, p->d, p->e, p->f); }

int main(void) {
    struct item in_order = {next(), next(), next(), next(), next(), next()};
    struct item *items = grow(allocate(sizeof *items), 5, sizeof *items);
    size_t bytes = 3 * sizeof *items;
    memcpy(items, table, bytes);
    items[3] = in_order, items[4] = *literal;
    bump(&in_order.b), memset(&in_order.d, 0, sizeof in_order.d);
    qsort(items + 2, 2, sizeof *items, by_b);
    for (int i = 0; i < 5; i++) show(items + i);
    show(&in_order), show(&shelf.items[0]), show(&shelf.items[1]);
    struct item row[3] = {items[0], items[1]};
    memmove(row + 1, row, 2 * sizeof *row);
    show(second(row)), show(row + 2);
    release(items);

    struct text *text = allocate(sizeof *text + 6);
    strcpy(text->bytes, "hello"), text->kind = 1, text->id = 2, text->length = 5;
    printf("%d %ld %d %s\n", text->kind, text->id, text->length, text->bytes);
    release(text);

    Box box = {1, &in_order, 2, {3}};
    struct tight tight = {1, 2, 3};
    show(box.data);
    bits.y += 7;
    if (bits.x == 3 && bits.y == 407) printf("%d %ld %g %d %d %d\n", bits.a, bits.b, bits.c, bits.z, box.i, tight.c);
    for (int i = 0; i < 2; i++) printf("%ld\n", hot[i].key + hot[i].value);
    struct local { char a; long b; char c; } local = {.c = 3, .a = 1, 2}; // APPLIED: from 24 to 16
    printf("%d %ld %d %d\n", local.a, local.b, local.c, shelf.count);
    char *bytes_of = (char *)&in_order;
    printf("%ld %g %d\n", *(long *)(bytes_of + offsetof(struct item, b)), *(double *)(bytes_of + offsets[0]), bytes_of[offsetof(struct item, e)]);
    return 0;
}
