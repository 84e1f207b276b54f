// A sanitizer would report the wide load, which reads past the end of the allocation.
// ONLY: gcc native
// RUN: -O2 -fsanitize=address -p widen-compare
// PRINTS: 4
#include "../support.h"

// The leak check needs ptrace, which containers often forbid.
const char *__asan_default_options(void) { return "detect_leaks=0"; }

SUBJECT size_t search(const char *a, const char *b, size_t n) {
    size_t i = 0;
    while (i < n && a[i] == b[i]) i++; // MISSED: sanitiz
    return i;
}

int main(void) { printf("%zu\n", search(strdup("abcde"), strdup("abcdx"), 1000)); }
