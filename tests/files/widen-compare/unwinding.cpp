// The loop is in a template, between a constructor and a call that throws.
// RUN: -O2 -Wall -Wextra -p widen-compare
// PRINTS: left 70 left 33 caught 33
#include "../support.h"

struct Scope {
    size_t &count;
    ~Scope() { printf("left %zu ", count); }
};

SUBJECT void require_all(size_t found, size_t n) {
    if (found != n) throw found;
}

template <typename T> __attribute__((noinline)) void compare(const T *a, const T *b, size_t n) {
    size_t i = 0;
    Scope scope{i};
    while (i < n && a[i] == b[i]) i++; // APPLIED
    require_all(i, n);
}

int main(int argc, char **) {
    static char16_t a[100], b[100];
    try {
        compare(a, b, 69 + argc);
        b[33] = u'\u20ac';
        compare(a, b, 69 + argc);
    } catch (size_t found) {
        printf("caught %zu\n", found);
    }
}
