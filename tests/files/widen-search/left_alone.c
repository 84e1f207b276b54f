// Nothing changes under -Os, or under a sanitizer.
// ONLY: x86_64
// RUN: -Os -p widen-search -p prefetch
// RUN(gcc): -O2 -fsanitize=address -p widen-search -p prefetch
// IDENTICAL
#include "../support.h"

// The leak check needs ptrace, which containers often forbid.
const char *__asan_default_options(void) { return "detect_leaks=0"; }

SUBJECT size_t line_length(const char *s) {
    size_t i = 0;
    while (s[i] && s[i] != '\n') i++; // MISSED
    return i;
}

SUBJECT long gather(const long *values, const int *places, int n) {
    long sum = 0;
    for (int i = 0; i < n; i++) sum += values[places[i]]; // MISSED
    return sum;
}

int main(void) { printf("%zu %ld\n", line_length("one\ntwo"), gather((long[]){4, 5}, (int[]){1, 1, 0}, 3)); }
