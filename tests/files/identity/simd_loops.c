// GCC names an OpenMP simd loop by a value that no statement sets, and that must stay.
// RUN: -O2 -fopenmp-simd -p identity
// IDENTICAL
#include "../support.h"

#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed" // Added calls keep a loop from being vectorized.
#endif

SUBJECT int squares(const int *values, int n, int scale) {
    int sum = 0, last;
#pragma omp simd reduction(+ : sum) lastprivate(last)
    for (int i = 0; i < n; i++) {
        int parts[2] = {values[i], scale * scale};
        sum += last = parts[0] * parts[i & 1];
    }
    return sum + last;
}

int main(void) { printf("%d\n", squares((int[]){1, 2, 3, 4, 5, 6, 7, 8, 9}, 9, 3)); }
