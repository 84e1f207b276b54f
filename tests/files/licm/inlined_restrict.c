// `to` and `from` differ within each call, but one iteration's `to` may be another's `from`.
// ONLY: gcc
// RUN: -O2 -p licm:at=after:ch
// PRINTS: 8 8 8
#include <stdio.h>
static inline void step(int *restrict to, const int *restrict from) {
    *to = *from + 1; // MISSED: may alias the store
}
__attribute__((noipa)) void fill(int *out, const int *seed, int n) {
    for (int i = 0; i < n; i++) step(&out[i], seed);
}
__attribute__((noipa)) void fill_own(int *restrict out, const int *restrict seed, int n) {
    for (int i = 0; i < n; i++)
        out[i] = *seed; // APPLIED: host.load
}
int main(int argc, char **argv) {
    int seed = 7, first[3], second[3];
    fill(first, &seed, argc + 2);
    fill_own(second, first, argc + 2);
    printf("%d %d %d\n", second[0], second[1], second[2]);
}
