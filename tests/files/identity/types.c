// Types that are more than an integer or a pointer.
// RUN: -O0 -p identity
// RUN: -O2 -g -p identity
// IDENTICAL
#include <complex.h>
#include <math.h>
#include "../support.h"

typedef int four_ints __attribute__((vector_size(16)));
typedef float two_floats __attribute__((vector_size(8)));
struct __attribute__((packed)) wire { char tag; uint32_t length; unsigned kind : 3, : 0; int delta : 5; _Bool last : 1; };
struct list { struct list *next; union { double real; long whole; }; char name[]; };
struct empty {};
struct block { int cells[9]; };
enum colour { RED = -1, BLUE = 1 << 30 };

SUBJECT four_ints blend(four_ints a, four_ints b) { return (a > b & a) | (a <= b & b << 1); }
SUBJECT float lanes(float x) { two_floats v = {x, -x}; v *= v; return v[0] + v[1]; }
SUBJECT double complex turn(double complex z) { return z * I + conj(z); }
struct { int tag; long double scale; } small = {1, 0x1p-1000L};
SUBJECT long double tiny(long double x) { return x * small.scale + (isnan(x) ? -0.0L : 1e-30L); }
SUBJECT double special(int which) { return which ? -INFINITY : __builtin_nan("0x123"); }
SUBJECT int unpack(struct wire *w, struct empty e) { (void)e; w->delta -= 3; return w->length * w->kind + w->delta + w->last; }
SUBJECT struct block doubled(struct block b) { for (int i = 0; i < 9; i++) b.cells[i] *= 2; return b; }
SUBJECT long total(const struct list *l) { long sum = 0; for (; l; l = l->next) sum += l->whole; return sum; }
SUBJECT enum colour other(enum colour c) { return c == RED ? BLUE : RED; }

#ifdef __SIZEOF_INT128__
SUBJECT uint64_t high(uint64_t a) { return (uint64_t)((a * (((unsigned __int128)0xfedcba98 << 70) + 1)) / 7 >> 64); }
#else
SUBJECT uint64_t high(uint64_t a) { return a; }
#endif

int main(void) {
    four_ints v = blend((four_ints){1, 9, 3, 7}, (four_ints){5, 5, 5, 5});
    struct wire w = {'w', 70000, 5, -9, 1};
    static struct list second = {0, {.whole = 4}}, first = {&second, {.whole = 3}};
    printf("%d %d %g %g %Lg %g\n", v[0], v[1], lanes(1.5f), cimag(turn(3 + 4 * I)), tiny(2), special(1));
    printf("%d %d %ld %d\n", unpack(&w, (struct empty){}), doubled((struct block){{[8] = 21}}).cells[8], total(&first), other(RED));
    printf("%llx\n", (unsigned long long)high(12345));
}
