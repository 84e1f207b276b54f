// A weak symbol with no definition is at address zero, however it is declared.
// RUN: -O0 -p licm
// PRINTS: 0
#include "../support.h"

static int by_reference __attribute__((weakref("defined_nowhere")));
extern int by_attribute __attribute__((weak));

SUBJECT int total(int rounds, int are_there) {
    int sum = 0;
    for (int i = 0; i < rounds; i++)
        if (are_there) sum += by_reference + by_attribute; // KEPT
    return sum;
}

int main(void) { printf("%d\n", total(3, 0)); }
