// A mismatch is in an element, whichever of its bytes differs.
// RUN: -O2 -Wall -Wextra -p widen-compare
// ALSO(x86_64): -O2 -mgeneral-regs-only -p widen-compare
#include "../support.h"

SUBJECT size_t halves(const int16_t *a, const int16_t *b, size_t n) {
    size_t i = 0;
    while (i < n && a[i] == b[i]) i++; // APPLIED
    return i;
}

SUBJECT int words(const uint32_t *a, const uint32_t *b, unsigned n) {
    for (unsigned i = 0; i < n; i++) if (a[i] != b[i]) return a[i] < b[i] ? -1 - (int)i : 1 + (int)i; // APPLIED
    return 0;
}

SUBJECT size_t longs(const uint64_t *a, const uint64_t *b, size_t n) {
    size_t i = 0;
    while (i < n && a[i] == b[i]) i++; // APPLIED
    return i;
}

SUBJECT size_t pointers(char *const *a, char *const *b, size_t n) {
    size_t i = 0;
    while (i < n && a[i] == b[i]) i++; // APPLIED
    return i;
}

int main(void) {
    TRY_ALL(uint64_t, longs(a, b, n));
    static uint64_t x[40], y[40];
    static char *p[40], *q[40];
    for (int bit = 0; bit < 64; bit += 8) {
        y[21] = 1ull << bit;
        q[39 - bit / 2] = (char *)x;
        printf("%zu %zu ", longs(x, y, 40), pointers(p, q, 40));
    }
    TRY_ALL(int16_t, halves(a, b, n));
    TRY_ALL(uint32_t, words(a, b, (unsigned)n));
    static uint32_t a[40], b[40];
    for (int bit = 0; bit < 32; bit += 8) {
        b[21] = 1u << bit;
        printf("%d ", words(a, b, 40));
    }
}
