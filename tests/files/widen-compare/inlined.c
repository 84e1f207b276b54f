// After inlining the compiler knows the arrays. It must neither warn about the wide loads, nor
// drop a store that only they seem to read.
// RUN: -O2 -Wall -Wextra -p widen-compare
// ALSO: -O3 -Wall -Wextra -p widen-compare
// PRINTS: 4 2 61 33
#include "../support.h"

static inline __attribute__((always_inline)) size_t common(const char *a, const char *b, size_t n) {
    size_t i = 0;
    while (i < n && a[i] == b[i]) i++; // APPLIED
    return i;
}

SUBJECT size_t in_small_arrays(size_t n, char last) {
    char a[5] = {'a', 'b', 'c', 'd', 'e'}, b[5] = {'a', 'b', 'c', 'd', last};
    return common(a, b, n);
}

SUBJECT size_t against_literal(const char *text, size_t n) { return common(text, "abc", n); }

SUBJECT size_t between_stores(size_t n, size_t first, size_t second) {
    uint32_t a[25] = {0}, b[25] = {0};
    ((char *)b)[first] = 1;
    size_t before = common((char *)a, (char *)b, n);
    ((char *)b)[second] = 1;
    return before * 100 + common((char *)a, (char *)b, n);
}

int main(void) {
    size_t both = between_stores(100, 61, 33);
    printf("%zu %zu %zu %zu\n", in_small_arrays(99, 'x'), against_literal("abd", 99), both / 100, both % 100);
}
