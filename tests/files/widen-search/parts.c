// Tests of a part of a wide element.
// ONLY: !powerpc
// RUN: -O2 -p widen-search
#include "../support.h"

SUBJECT size_t low_byte(const uint32_t *a, size_t n, uint32_t x) { size_t i = 0; while (i < n && (a[i] & 0xff) != x) i++; return i; } // APPLIED
SUBJECT size_t low_half(const uint64_t *a, size_t n, uint32_t x) { size_t i = 0; while (i < n && (uint32_t)a[i] - x > 9) i++; return i; } // APPLIED
SUBJECT size_t signed_byte(const int16_t *a, size_t n, int8_t x) { size_t i = 0; while (i < n && (int8_t)a[i] >= x) i++; return i; } // APPLIED(gcc)
SUBJECT size_t signed_wide(const uint16_t *a, size_t n, long x) { size_t i = 0; while (i < n && (int8_t)a[i] != x) i++; return i; } // APPLIED(gcc)
SUBJECT size_t surrogate(const uint16_t *a, size_t n) { size_t i = 0; while (i < n && a[i] >> 10 != 2) i++; return i; } // APPLIED
SUBJECT size_t same_low(const uint32_t *a, const uint32_t *b, size_t n) { size_t i = 0; while (i < n && (a[i] & 0xff) == (b[i] & 0xff)) i++; return i; } // APPLIED

int main(void) {
    TRY_ALL(uint32_t, low_byte(b, n, at * 4));
    TRY_ALL(uint64_t, low_half(b, n, at * 30 - 5));
    TRY_ALL(int16_t, signed_byte(b, n, -128 + at / 4));
    TRY_ALL(uint16_t, signed_wide(b, n, (long)at * 5 - 200));
    TRY_ALL(uint16_t, surrogate(b, n));
    TRY_ALL(uint32_t, (n ? a[n / 2] += 256 : 0, same_low(a, b, n)));
}
