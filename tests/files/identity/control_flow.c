// Switches, cycles with two entries, loops that never end, and code that never runs.
// RUN: -O0 -p identity
// RUN: -O2 -g -p identity
// IDENTICAL
#include "../support.h"

SUBJECT int classify(long long key) {
    switch (key) {
    case INT64_MIN: return -1;
    case 0 ... 9:
    case 'a' ... 'f': return 1;
    case 1000000 ... 2000000000: return 2;
    case 77: __builtin_unreachable();
    case 78: __builtin_trap();
    default: return 0;
    }
}

SUBJECT void duff(char *to, const char *from, int n) {
    int rounds = (n + 3) / 4;
    switch (n % 4) {
    case 0: do { *to++ = *from++;
    case 3:      *to++ = *from++;
    case 2:      *to++ = *from++;
    case 1:      *to++ = *from++;
            } while (--rounds);
    }
}

SUBJECT unsigned two_entries(unsigned x, unsigned k) {
    if (x & 1) goto second;
first:
    x += k * k;
second:
    x = x * 3 + 1;
    if (x < 100000) goto first;
    return x;
}

SUBJECT unsigned swaps(unsigned a, unsigned b, int n) {
    while (n--) {
        unsigned t = a;
        a = b;
        b = t;
    }
    return a * 10 + b;
}

SUBJECT void spins(void) { for (;;) {} }
SUBJECT void nothing(void) {}
SUBJECT __attribute__((noreturn)) void leave(void) { exit(0); }

int main(void) {
    char copy[12] = "";
    duff(copy, "hello world", 11);
    nothing();
    printf("%s %d %d %d\n", copy, classify('c'), classify(INT64_MIN), classify(5000000));
    printf("%u %u %u\n", two_entries(3, 2), two_entries(4, 2), swaps(1, 2, 5));
    leave();
}
