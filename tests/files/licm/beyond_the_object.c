// A field of a larger struct may lie far outside the global that is cast to it. GCC's own hoisting
// overlooks that from -O1 on.
// ONLY: gcc !lto
// RUN: -Og -p licm:at=late
// PRINTS: 14
#include "../support.h"

struct large { int size; char gap[1 << 30]; int last; };
struct small { int size; } shape = {7};

static inline __attribute__((always_inline)) int last_of(void *shape) {
    return ((struct large *)shape)->last; // MISSED: may not run
}

SUBJECT int total(int n, int is_large) {
    int sum = 0;
    while (n--) {
        if (is_large) sum += last_of(&shape);
        sum += shape.size; // APPLIED: host.load
    }
    return sum;
}

int main(void) { printf("%d\n", total(2, 0)); }
