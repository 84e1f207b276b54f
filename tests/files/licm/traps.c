// An op that may trap leaves a loop only if the loop would run it before anything can be seen.
// RUN: -O2 -Wall -Wextra -p licm
// ALSO(gcc): -O2 -p licm:at=after:ch
// PRINTS: 25 0 0 0 0 stopped
#include <limits.h>
#include "../support.h"

SUBJECT int always_runs(int n, int x, int y) {
    int sum = 0;
    do sum += x / y; // APPLIED: host.sdiv
    while (--n);
    return sum;
}

SUBJECT int may_not_run(int n, int x, int y) {
    int sum = 0;
    while (n--) sum += x / y; // MISSED: may not run
    return sum;
}

SUBJECT int under_a_test(int n, int x, int y) {
    int sum = 0;
    do {
        if (y != n) continue;
        sum += x % y; // MISSED: may not run
    } while (--n);
    return sum;
}

SUBJECT int after_an_exit(int n, const int *bonus) {
    int sum = 0;
    do {
        if (n > 3) break;
        sum += *bonus; // MISSED(gcc): may not run
    } while (--n);
    return sum;
}

SUBJECT void stop_if(int condition) {
    if (!condition) return;
    puts("stopped");
    exit(0);
}

SUBJECT int after_a_call(int n, int x, int y) {
    int sum = 0;
    do {
        stop_if(n == 2);
        sum += x / y; // MISSED: may not return
    } while (--n);
    return sum;
}

int main(void) {
    printf("%d %d %d ", always_runs(5, 10, 2), may_not_run(0, 1, 0), may_not_run(0, INT_MIN, -1));
    printf("%d %d ", under_a_test(5, 1, 0), after_an_exit(9, NULL));
    return after_a_call(2, 1, 0) + 1;
}
