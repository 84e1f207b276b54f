/* Only in `twins` do both sides mean the same. */
#include <stdio.h>

#define SIDES(name, yes, no)                                  \
    __attribute__((noinline)) void name(int c, void *p, double x) { \
        if (c) { yes; } else { no; }                          \
        printf("%d\n", seen);                                 \
    }
struct nibbles { unsigned low : 4, high : 4; };
typedef long long pair __attribute__((vector_size(16)));
typedef pair loose_pair __attribute__((aligned(1)));
volatile int seen;
pair kept;
volatile long double third = 0.3L;

SIDES(twins, seen = *(int *)p + 1; puts("same"), seen = 1 + *(int *)p; puts("same"))
SIDES(order, seen = x < 1, seen = x > 1)
SIDES(unordered, seen = x < 1, seen = !(x >= 1))
SIDES(wide_order, seen = third < x, seen = third > x)
SIDES(field, seen = ((struct nibbles *)p)->low, seen = ((struct nibbles *)p)->high)
SIDES(alignment, kept = *(pair *)p, kept = *(loose_pair *)p)
SIDES(alias_type, seen = *(long *)p, seen = *(long long *)p)
SIDES(atomic, seen = __atomic_fetch_add((int *)p, 3, 0), seen = __atomic_fetch_nand((int *)p, 3, 0))
SIDES(ordering, __atomic_store_n((int *)p, 3, __ATOMIC_RELAXED), __atomic_store_n((int *)p, 3, __ATOMIC_RELEASE))
SIDES(lane, seen = kept[0], seen = kept[1])
SIDES(assembly, __asm__ volatile(""), __asm__ volatile("nop"))

int main(void) {
    void (*all[])(int, void *, double) = {twins, order, unordered, wide_order, field, alignment,
                                          alias_type, atomic, ordering, lane, assembly};
    for (int n = 0; n < 22; n++) {
        pair memory[2] = {{0x21, 0x43}, {0x65}};
        all[n / 2](n % 2, (char *)memory + (all[n / 2] == alignment && n % 2 == 0), n / 2 == 2 ? __builtin_nan("") : 0.5);
    }
}
