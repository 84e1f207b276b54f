// Loops that look like a search for the first difference, and are not.
// RUN: -O2 -Wall -Wextra -p widen-compare
// IDENTICAL
#include "../support.h"

SUBJECT size_t first_equal(const uint8_t *a, const uint8_t *b, size_t n) {
    size_t i = 0;
    while (i < n && a[i] != b[i]) i++;
    return i;
}

SUBJECT size_t stops_at_zero(const char *a, const char *b, size_t n) {
    size_t i = 0;
    while (i < n && a[i] == b[i] && a[i]) i++;
    return i;
}

SUBJECT size_t ignores_case(const uint8_t *a, const uint8_t *b, size_t n) {
    size_t i = 0;
    while (i < n && (a[i] | 32) == (b[i] | 32)) i++;
    return i;
}

// Equal bits are unequal values from 128 up.
SUBJECT size_t mixed_signs(const uint8_t *a, const int8_t *b, size_t n) {
    size_t i = 0;
    while (i < n && a[i] == b[i]) i++;
    return i;
}

// Zero equals minus zero, and a NaN does not equal itself.
SUBJECT size_t floats(const float *a, const float *b, size_t n) {
    size_t i = 0;
    while (i < n && a[i] == b[i]) i++;
    return i;
}

SUBJECT size_t every_other(const uint8_t *a, const uint8_t *b, size_t n) {
    size_t i = 0;
    while (i < n && a[i] == b[i]) i += 2;
    return i;
}

SUBJECT size_t opposite_ways(const uint8_t *a, const uint8_t *b, size_t n) {
    size_t i = 0;
    while (i < n && a[i] == b[n - 1 - i]) i++;
    return i;
}

SUBJECT size_t sums_on_the_way(const uint8_t *a, const uint8_t *b, size_t n) {
    size_t sum = 0;
    for (size_t i = 0; i < n && a[i] == b[i]; i++) sum += a[i];
    return sum;
}

SUBJECT size_t limit_comes_closer(const uint8_t *a, const uint8_t *b, size_t n) {
    size_t i = 0;
    for (; i < n && a[i] == b[i]; i++) n -= a[i] & 1;
    return i;
}

int main(void) {
    TRY_ALL(uint8_t, first_equal(a, b, n));
    TRY_ALL(char, stops_at_zero(a, b, n));
    TRY_ALL(uint8_t, ignores_case(a, b, n));
    TRY_ALL(uint8_t, mixed_signs(a, (int8_t *)b, n));
    TRY_ALL(float, floats(a, b, n));
    TRY_ALL(uint8_t, every_other(a, b, n));
    TRY_ALL(uint8_t, opposite_ways(a, b, n));
    TRY_ALL(uint8_t, sums_on_the_way(a, b, n));
    TRY_ALL(uint8_t, limit_comes_closer(a, b, n));
}
