// What held on the path to an op need not hold before the loop. If a hoisted op kept its promise,
// the compiler would fold the tests after these loops.
// RUN: -O2 -p licm
// PRINTS: 1 1 1
#include <limits.h>
#include "../support.h"

int out[8];

SUBJECT int adds(const char *use, int n, int x) {
    for (int i = 0; i < n; i++)
        if (use[i]) out[i] = x + 100; // APPLIED
    return (int)((unsigned)x + 100) < x;
}

SUBJECT int shifts(const char *use, int n, unsigned count) {
    for (int i = 0; i < n; i++)
        if (use[i]) out[i] = (int)(1u << count); // APPLIED
    return count >= 32;
}

SUBJECT int offsets(const char *use, int n, const char *base, size_t far) {
    for (int i = 0; i < n; i++)
        if (use[i]) out[i] = *(base + far + i);
    return base == NULL;
}

int main(void) {
    char never[8] = {0};
    printf("%d %d %d\n", adds(never, 8, INT_MAX), shifts(never, 8, 40), offsets(never, 8, NULL, 5));
}
