// Without C's type rules, a store of a float may change an int.
// RUN: -O2 -fno-strict-aliasing -p licm
// PRINTS: 1
#include "../support.h"

SUBJECT int count_set(float *out, int n, const int *word) {
    int sum = 0;
    do {
        sum += *word != 0; // MISSED: may alias the store
        *out = 0;
    } while (--n);
    return sum;
}

int main(void) {
    int word = 5;
    printf("%d\n", count_set((float *)&word, 3, &word));
}
