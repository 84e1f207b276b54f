// GCC instruments each access of a transaction, and has no way to do so for a wide one.
// ONLY: gcc native !lto
// RUN: -O2 -fgnu-tm -p widen-compare
// PRINTS: 3
#include "../support.h"

SUBJECT size_t search(const char *a, const char *b, size_t n) {
    size_t i = 0;
    __transaction_relaxed {
        while (i < n && a[i] == b[i]) i++; // KEPT
    }
    return i;
}

int main(void) { printf("%zu\n", search("abcd", "abcx", 4)); }
