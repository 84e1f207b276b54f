// A loop that clears the exception flags must raise them again in each round.
// RUN: -O0 -p licm -lm
// PRINTS: 4
#include <fenv.h>
#include "../support.h"

volatile double sink;

SUBJECT int overflows(double huge, int rounds) {
    int seen = 0;
    do {
        sink = huge * huge; // KEPT(gcc)
        seen += fetestexcept(FE_OVERFLOW) != 0;
        feclearexcept(FE_ALL_EXCEPT);
    } while (--rounds);
    return seen;
}

int main(void) { printf("%d\n", overflows(1e300, 4)); }
