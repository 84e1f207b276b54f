// Each variable is set whenever the loop uses it. Hoisting the use would make the compiler warn.
// RUN: -O2 -Wall -Wextra -p licm
// PRINTS: 0 126
#include "../support.h"

SUBJECT int fetch(void) { return 6; }

SUBJECT int guarded(int n, int known) {
    int value, pair[2];
    if (known) value = fetch(), pair[n & 1] = pair[~n & 1] = 6;
    int sum = 0;
    while (n--) {
        if (!known) continue;
        sum += value * value; // MISSED(gcc): unset
        sum += pair[1]; // MISSED(gcc): unset
    }
    return sum;
}

int main(void) { printf("%d %d\n", guarded(3, 0), guarded(3, 1)); }
