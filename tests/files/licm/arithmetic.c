// Arithmetic that cannot trap leaves every loop in which it is invariant, even one that never runs.
// RUN: -O2 -Wall -Wextra -p licm
// RUN(gcc): -O0 -p licm
// ALSO(clang): -O0 -p licm
// ALSO: -O3 -g -p licm:at=loop
#include "../support.h"

SUBJECT unsigned nested(unsigned rows, unsigned columns, unsigned salt) {
    unsigned sum = 0;
    for (unsigned r = 0; r < rows; r++)
        for (unsigned c = 0; c < columns; c++) {
            unsigned everywhere = salt * salt + 17; // APPLIED: host.add
            unsigned in_this_row = r * everywhere; // APPLIED: host.mul
            unsigned tenth = salt / 10; // APPLIED: host.udiv
            sum = sum * 31 + (c ^ in_this_row) + tenth; // KEPT
        }
    return sum;
}

SUBJECT double scaled(const double *values, int n, int shift, long base) {
    double sum = 0;
    while (n--) {
        long step = base << shift; // APPLIED: host.shl
        sum += values[n] * (double)(step + n); // KEPT
    }
    return sum;
}

int main(void) {
    printf("%u %u %u\n", nested(5, 7, 12345), nested(5, 0, 1), nested(0, 0, 1));
    printf("%g %g\n", scaled((double[]){1.5, 2, 4}, 3, 4, 3), scaled(NULL, 0, 999, 3));
}
