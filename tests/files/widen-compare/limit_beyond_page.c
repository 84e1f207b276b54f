// The limit promises nothing about memory: the last readable byte differs, so the loop stops there.
// RUN: -O2 -p widen-compare
// ALSO(avx2): -O2 -mavx2 -p widen-compare
// PRINTS: 0 wrong
#include "../support.h"

SUBJECT size_t search(const uint8_t *a, const uint8_t *b, size_t limit) {
    size_t i = 0;
    while (i < limit && a[i] == b[i]) i++; // APPLIED
    return i;
}

int main(void) {
    uint8_t *end = cliff(), *zeros = cliff() - 9000;
    int wrong = 0;
    end[-1] = 1;
    for (size_t n = 1; n < 4300; n++) {
        wrong += search(end - n, zeros + n % 67, SIZE_MAX) != n - 1;
        wrong += search(zeros + n % 67, end - n, n + 100) != n - 1;
    }
    printf("%d wrong\n", wrong);
}
