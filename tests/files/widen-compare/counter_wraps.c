// A counter that wraps goes on at the start of the arrays. What lies past their end is all equal.
// RUN: -O2 -p widen-compare
// PRINTS: 7 7 -120
#include "../support.h"

SUBJECT uint8_t ring8(const uint8_t *a, const uint8_t *b, uint8_t i, uint8_t end) {
    while (i != end && a[i] == b[i]) i++;
    return i;
}

SUBJECT uint16_t ring16(const uint8_t *a, const uint8_t *b, uint16_t i, uint16_t end) {
    while (++i != end) if (a[i] != b[i]) break;
    return i;
}

SUBJECT int8_t signed_ring(const uint8_t *a, const uint8_t *b, int8_t i, int8_t end) {
    while (i != end && a[i] == b[i]) i++;
    return i;
}

int main(void) {
    static uint8_t a[70000], b[70000];
    b[7] = 1;
    printf("%d %d %d\n", ring8(a, b, 200, 150), ring16(a, b, 65500, 1000), signed_ring(a + 127, b + 127, 90, 50));
}
