// One function gets eight widened loops, and the most deeply nested come first.
// RUN: -O2 -p widen-compare
#include "../support.h"

#define MATCH(k) for (i = 0; i < n + k && a[i + k] == b[i]; i++) {} sum += i

SUBJECT size_t many(const char *a, const char *b, size_t n) {
    size_t i, sum = 0;
    MATCH(9); // MISSED: budget
    for (size_t round = 0; round < n; round++, b++) {
        MATCH(1); // APPLIED
        MATCH(2); // APPLIED
        MATCH(3); // APPLIED
        MATCH(4); // APPLIED
        MATCH(5); // APPLIED
        MATCH(6); // APPLIED
        MATCH(7); // APPLIED
        MATCH(8); // APPLIED
    }
    return sum;
}

int main(void) {
    static char text[300] = {[170] = 1};
    printf("%zu\n", many(text, text + 100, 60));
}
