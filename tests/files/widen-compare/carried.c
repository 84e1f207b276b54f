// Loops that carry more than counters: a flag, the last index or element, a counter and its extension.
// RUN: -O2 -Wall -Wextra -p widen-compare
// ALSO: -O3 -g -p widen-compare
// ALSO(x86_64): -O2 -mgeneral-regs-only -p widen-compare
#include "../support.h"

SUBJECT size_t flag_assigned(const uint8_t *a, const uint8_t *b, size_t n, _Bool same) {
    size_t i;
    for (i = 0; i < n && same; i++) same = a[i] == b[i]; // APPLIED
    return 2 * i + same;
}

SUBJECT size_t flag_cleared(const uint8_t *a, const uint8_t *b, size_t n, int same) {
    size_t i;
    for (i = 0; same && i < n; i++) if (a[i] != b[i]) same = 0; // APPLIED(gcc)
    return 8 * i + (size_t)same;
}

SUBJECT int until_different(const uint8_t *a, const uint8_t *b, size_t n) {
    int d = 0;
    for (size_t i = 0; i < n && !d; i++) d = a[i] - b[i]; // APPLIED
    return d;
}

SUBJECT int all_in_condition(const uint8_t *a, const uint8_t *b, size_t n) {
    int d = 0;
    while (n-- && !(d = *a++ - *b++)) {} // APPLIED
    return d;
}

// The loop goes on after a difference.
SUBJECT size_t third_difference(const uint8_t *a, const uint8_t *b, size_t n) {
    size_t i, misses = 0;
    for (i = 0; i < n && misses < 3; i++) misses += a[i] != b[i];
    return 4 * i + misses;
}

// Equal elements change what is carried.
SUBJECT size_t fortieth_match(const uint8_t *a, const uint8_t *b, size_t n) {
    size_t i, hits = 0;
    for (i = 0; i < n && hits < 40; i++) hits += a[i] == b[i];
    return 64 * i + hits;
}

SUBJECT long last_equal(const uint8_t *a, const uint8_t *b, long n) {
    long last = -7;
    for (long i = 0; i < n && a[i] == b[i]; i++) last = i; // APPLIED
    return last;
}

SUBJECT int last_elements(const uint8_t *a, const uint8_t *b, size_t n) {
    int x = -1, y = -2;
    for (size_t i = 0; i < n; i++) { x = a[i], y = b[i]; if (x != y) break; } // APPLIED
    return 1000 * x + y;
}

SUBJECT int last_in_common(const uint8_t *a, const uint8_t *b, size_t n) {
    int common = -1;
    for (size_t i = 0; i < n && a[i] == b[i]; i++) common = a[i]; // APPLIED
    return common;
}

SUBJECT int last_two_in_common(const uint8_t *a, const uint8_t *b, size_t n) {
    int x = -1, y = -2;
    for (size_t i = 0; i < n && a[i] == b[i]; i++) y = x, x = a[i]; // KEPT
    return 1000 * x + y;
}

SUBJECT size_t narrow_index(const uint8_t *a, const uint8_t *b, unsigned i, size_t n) {
    while (i < n && a[i] == b[i]) i++; // APPLIED
    return i;
}

SUBJECT size_t byte_index(const uint8_t *a, const uint8_t *b, uint8_t i, size_t n) {
    while (i < n && a[i] == b[i]) i++; // APPLIED
    return i;
}

SUBJECT long signed_index(const uint8_t *a, const uint8_t *b, int8_t i, long n) {
    while (i < n && a[i] == b[i]) i++; // APPLIED
    return i;
}

int main(void) {
    TRY_ALL(uint8_t, flag_assigned(a, b, n, n % 7));
    TRY_ALL(uint8_t, flag_cleared(a, b, n, (int)n % 3));
    TRY_ALL(uint8_t, until_different(a, b, n));
    TRY_ALL(uint8_t, all_in_condition(a, b, n));
    TRY_ALL(uint8_t, third_difference(a, b, n));
    TRY_ALL(uint8_t, fortieth_match(a, b, n));
    TRY_ALL(uint8_t, last_equal(a, b, (long)n));
    TRY_ALL(uint8_t, last_elements(a, b, n));
    TRY_ALL(uint8_t, last_in_common(a, b, n));
    TRY_ALL(uint8_t, last_two_in_common(a, b, n));
    TRY_ALL(uint8_t, narrow_index(a, b, n % 3, n));

    // The index wraps, from each start, before it comes to the difference.
    uint8_t *a = cliff() - 256, *b = cliff() - 256;
    uint64_t sum = 0;
    for (int at = 0; at < 256; at++) {
        b[at] = 1;
        for (int i = 0; i < 256; i++) {
            sum = sum * 31 + byte_index(a, b, (uint8_t)i, 1000);
            sum = sum * 31 + (uint64_t)signed_index(a + 128, b + 128, (int8_t)i, 1000);
        }
        b[at] = 0;
    }
    printf("%llx\n", (unsigned long long)sum);
}
