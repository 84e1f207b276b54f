// Each struct would shrink, but the program can tell, with no cast of a pointer to it in sight.
// ONLY: gcc !powerpc
// RUN: -O1 -w -std=gnu17 -fno-strict-aliasing -p struct-reorder:whole-program=true
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PADDED { char a; long b; char c; long d; }
#define TWO(type) { char a; long b; type x; char c; type y; char e; }
struct pair { int x, y; };

struct sorted { short key; long b; char c; long d; }; // MISSED: first member
struct late PADDED; // MISSED: not sized by its `sizeof`
struct late_untyped PADDED; // MISSED: not sized by its `sizeof`
struct renamed PADDED; // MISSED: byte-wise access
struct row TWO(int); // NOTE: keeps all that follows it
struct ends { char a; long b; int in, out; char c; }; // NOTE: keeps all that follows it
struct marked { char a; long b; char start[1]; long d; char e; }; // NOTE: keeps all that follows it
struct overrun { char a; long b; struct { int x, y; } in; char c; }; // NOTE: keeps all that follows it
struct walked { char a; long b; struct pair in; char c; int z; char e; }; // NOTE: keeps all that follows it
struct wide TWO(int); // NOTE: keeps all that follows it
struct payload { char a; long b; char c; long d; char bytes[]; }; // MISSED: the address of a field is used in arithmetic
struct numbers TWO(float); // MISSED: compared or subtracted
struct wrapped TWO(double); // MISSED: the address of a field is subtracted
struct masked TWO(short); // MISSED: the address of a field is subtracted
struct held PADDED; // NOTE: keeps all that follows it
struct returned PADDED; // NOTE: keeps all that follows it
struct summed { char magic[2]; long b; char c; long d; }; // MISSED: its size is used in arithmetic
struct first { char a; long b; char c; }; // APPLIED: 'a' stays first
struct first_array { short a[2]; long b; char c; }; // APPLIED: 'a' stays first
struct first_struct { struct pair a; char b; long c; char d; }; // APPLIED: 'a' stays first
struct element PADDED; // MISSED: not clearly whole objects
struct tallied PADDED; // MISSED: not clearly whole objects
struct chained PADDED; // MISSED: reads the object that it is filling
struct lanes { float v[4]; }; // NOTE: 'v' keeps the alignment
struct around { struct lanes in; char a; long b; char c; }; // APPLIED: 'in' keeps the alignment
struct raw { char bytes[8]; }; // MISSED: the address of a field is used in arithmetic
struct around_raw { char a; long b; char c; int d; struct raw in; char e; }; // MISSED: the address of a field is used in arithmetic
struct free_to_move PADDED; // APPLIED

struct renamed renamed = {1, 2, 3, 4};
extern long renamed_words[4] __asm__("renamed");

static void say(long number) { printf("%ld\n", number); }
static int by_short(const short *x, const short *y) { return *x - *y; }
static void *bytes_of(struct payload *payload) { return payload->bytes; }
static long sum(const char *bytes, size_t count) { return count ? *bytes + 2 * sum(bytes + 1, count - 1) : 0; }
static int by_b(const void *x, const void *y) { return ((struct element *)x)->b - ((struct element *)y)->b; }
static float *lanes_of(struct lanes *lanes) { return __builtin_assume_aligned(lanes->v, 16); }
static long *word_of(struct raw *raw) { return (long *)raw->bytes; }
long typed(), untyped();

#define MAKE(type) static struct type type = {1, 2, 3, 4, 5}
int main(int argc, char **argv) {
    struct sorted sorted[] = {{3, 1}, {1, 2}, {2, 3}};
    qsort(sorted, 3, sizeof *sorted, (int (*)(const void *, const void *))by_short); say(sorted[0].key);
    long words[] = {1, 2, 3, 4}; say(typed(words)); say(untyped(words));
    say(renamed_words[1]);
    MAKE(row); say((*(int (*)[3])&row.x)[2]);
    MAKE(ends); pipe(&ends.in); say(ends.out - ends.in);
    MAKE(marked); memset(marked.start, 0, 16); say(marked.d);
    MAKE(overrun); memset(&overrun.in.y, 0, 8); say(overrun.c);
    MAKE(walked); int *x = &walked.in.x; say(x[2]);
    MAKE(wide); say(__atomic_load_n((long *)&wide.x, __ATOMIC_RELAXED));
    struct payload *payload = malloc(sizeof *payload + 8); long *word = bytes_of(payload); say((uintptr_t)word % 8);
    MAKE(numbers); say((uintptr_t)&numbers.y - (uintptr_t)&numbers.x);
    MAKE(wrapped); say(&wrapped.y -
                       &wrapped.x);
    MAKE(masked); say((argv[0] == argv[argc]) + (&masked.y - &masked.x));
    MAKE(held); union { long *word; char *bytes; } either = {&held.b}; say(either.bytes[8]);
    MAKE(returned); long *cleared = memset(&returned.b, 0, sizeof returned.b); say(cleared[2]);
    MAKE(summed); say(sum(summed.magic, sizeof summed));
    MAKE(first); printf("%d\n", ((struct first *)(void *)&first.a)->c);
    MAKE(first_array); struct first_array *whole = (void *)first_array.a; say(whole->c);
    MAKE(first_struct); say(((struct first_struct *)(void *)&first_struct.a)->d);
    struct element elements[] = {{1, 3}, {2, 1}, {3, 2}};
    qsort(elements, sizeof elements / sizeof *elements, 32, by_b); say(elements[0].a);
    struct tallied from[3] = {{1}, {2}, {3}}, to[4] = {[3] = {4, 5}};
    memcpy(to, from, sizeof from / sizeof *from * 32); say(to[3].b);
    struct chained chained = {argc, chained.a + 1, chained.b + 1, chained.c + 1}; say(chained.d);
    struct around *around = calloc(1, sizeof *around); say(*lanes_of(&around->in));
    MAKE(around_raw); say((uintptr_t)word_of(&around_raw.in) % 8);
    MAKE(free_to_move); say(free_to_move.d);
    return 0;
}

long typed(struct late *late) { return late->b; }
long untyped(void *late) { return ((struct late_untyped *)late)->b; }
