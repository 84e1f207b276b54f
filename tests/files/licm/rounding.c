// Under -frounding-math, a quotient depends on the mode that the loop changes.
// RUN: -O0 -frounding-math -p licm -lm
// PRINTS: 1
#include <fenv.h>
#include "../support.h"

SUBJECT int rounds_both_ways(double x, double y) {
    double quotients[2];
    int round = 0;
    do {
        quotients[round] = x / y; // KEPT(gcc)
        fesetround(FE_UPWARD);
    } while (++round < 2);
    return quotients[0] < quotients[1];
}

int main(void) { printf("%d\n", rounds_both_ways(1, 3)); }
