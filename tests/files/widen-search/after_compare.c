// A loop that widen-compare has taken is not widened twice.
// ONLY: !powerpc
// RUN: -O2 -p widen-compare -p widen-search
#include "../support.h"

SUBJECT size_t search(const uint8_t *a, const uint8_t *b, size_t n) {
    size_t i = 0;
    while (i < n && a[i] == b[i]) i++; // APPLIED: compares
    return i;
}

int main(void) { TRY_ALL(uint8_t, search(a, b, n)); }
