// The same search, as programmers write it.
// RUN: -O2 -Wall -Wextra -p widen-compare
// ALSO: -O3 -g -p widen-compare
// ALSO(avx2): -O2 -mavx2 -p widen-compare
// ALSO(x86_64): -O2 -mgeneral-regs-only -p widen-compare
#include "../support.h"

SUBJECT unsigned pre_increment(const uint8_t *a, const uint8_t *b, unsigned len, unsigned max) {
    while (++len != max) if (a[len] != b[len]) break; // APPLIED
    return len;
}

SUBJECT int both_in_condition(const char *a, const char *b, int n) {
    int i = 0;
    while (i < n && a[i] == b[i]) i++; // APPLIED
    return i;
}

SUBJECT size_t pointers(const uint8_t *p, const uint8_t *q, const uint8_t *end) {
    const uint8_t *start = q;
    for (; p != end && *p == *q; p++) q++; // APPLIED
    return (size_t)(q - start);
}

SUBJECT int countdown(const uint8_t *p, const uint8_t *q, size_t n) {
    for (; n; n--, p++, q++) if (*p != *q) return *p - *q; // APPLIED
    return 0;
}

SUBJECT size_t mismatch_first(const uint8_t *a, const uint8_t *b, size_t n) {
    size_t i = 0;
    while (a[i] == b[i] && ++i < n) {} // APPLIED
    return i;
}

SUBJECT int inclusive(const uint8_t *a, const uint8_t *b, int last) {
    for (int i = 0; i <= last; i++) if (a[i] != b[i]) return i; // APPLIED
    return -1;
}

int main(void) {
    TRY_ALL(uint8_t, pre_increment(a, b, -1u, (unsigned)n));
    TRY_ALL(char, both_in_condition(a, b, (int)n));
    TRY_ALL(uint8_t, pointers(a, b, a + n));
    TRY_ALL(uint8_t, countdown(a, b, n));
    TRY_ALL(uint8_t, n ? mismatch_first(a, b, n) : 0);
    TRY_ALL(uint8_t, inclusive(a, b, (int)n - 1));
}
