// Each step of these loops can be observed, so none may be skipped. The remark says why.
// RUN: -O2 -Wall -Wextra -p widen-compare
// IDENTICAL
#include "../support.h"

unsigned steps;

SUBJECT void step(void) { steps++; }

SUBJECT size_t reads_volatile(const volatile uint8_t *a, const uint8_t *b, size_t n) {
    size_t i = 0;
    while (i < n && a[i] == b[i]) i++; // MISSED: volatile
    return i;
}

SUBJECT size_t reads_atomic(const uint8_t *a, const uint8_t *b, size_t n) {
    size_t i = 0;
    while (i < n && a[i] == __atomic_load_n(b + i, __ATOMIC_RELAXED)) i++; // MISSED: atomic
    return i;
}

SUBJECT size_t calls(const uint8_t *a, const uint8_t *b, size_t n) {
    size_t i = 0;
    for (; i < n && a[i] == b[i]; i++) step(); // MISSED
    return i;
}

SUBJECT size_t stores(uint8_t *a, const uint8_t *b, size_t n) {
    size_t i = 0;
    for (; i < n && a[i] == b[i]; i++) a[i] = 0; // MISSED
    return i;
}

SUBJECT size_t runs_asm(const uint8_t *a, const uint8_t *b, size_t n) {
    size_t i = 0;
    for (; i < n && a[i] == b[i]; i++) __asm__ volatile(""); // MISSED
    return i;
}

int main(void) {
    TRY_ALL(uint8_t, reads_volatile(a, b, n));
    TRY_ALL(uint8_t, reads_atomic(a, b, n));
    TRY_ALL(uint8_t, calls(a, b, n) + steps);
    TRY_ALL(uint8_t, stores(a, b, n));
    TRY_ALL(uint8_t, runs_asm(a, b, n));
}
