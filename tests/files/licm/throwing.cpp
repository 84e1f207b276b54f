// The division must not overtake a call that throws. The product may leave the loop and its handler.
// RUN: -O2 -p licm
// PRINTS: 27
#include "../support.h"

SUBJECT void require(bool holds) {
    if (!holds) throw 1;
}

SUBJECT int attempts(int n, int x, int y) {
    int sum = 0;
    do {
        try {
            require(y != 0);
            sum += x / y; // MISSED
        } catch (int) {
            sum += x * x; // APPLIED
        }
    } while (--n);
    return sum;
}

int main() { printf("%d\n", attempts(3, 3, 0)); }
