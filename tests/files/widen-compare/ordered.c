// Elements that are neither less nor greater are equal.
// RUN: -O2 -Wall -Wextra -p widen-compare
// ALSO(x86_64): -O2 -mgeneral-regs-only -p widen-compare
#include "../support.h"

SUBJECT long three_way(const int16_t *a, const int16_t *b, long n) {
    for (long i = 0; i < n; i++) { if (a[i] < b[i]) return -1 - i; if (b[i] < a[i]) return 1 + i; } // APPLIED
    return 0;
}

SUBJECT int greater_first(const uint8_t *a, const uint8_t *b, size_t n) {
    for (; n; n--, a++, b++) { if (*a > *b) return 1; if (*a < *b) return -1; } // APPLIED
    return 0;
}

SUBJECT size_t not_greater(const uint8_t *a, const uint8_t *b, size_t n) {
    size_t i = 0;
    while (i < n && a[i] <= b[i]) i++; // KEPT
    return i;
}

int main(void) {
    TRY_ALL(int16_t, three_way(a, b, (long)n) * 3 + three_way(b, a, (long)n));
    TRY_ALL(uint8_t, greater_first(a, b, n));
    TRY_ALL(uint8_t, not_greater(a, b, n));
}
