// Something in each of these loops may change what the load reads, and here it does.
// RUN: -O2 -Wall -Wextra -p licm
// ALSO: -O2 -p licm:at=loop
// PRINTS: 2 4 8
// PRINTS: 5 6 3 10 3
#include "../support.h"

int level;
volatile int ticks = 1;

SUBJECT void same_type(int *out, const int *scale, int n) {
    for (int i = 0; i < n; i++)
        out[i] *= *scale; // MISSED: may alias the store
}

SUBJECT int as_bytes(const int *count, char *bytes, int n) {
    int sum = 0;
    do {
        sum += *count != 0; // MISSED: may alias the store
        bytes[--n] = 0;
    } while (n);
    return sum;
}

SUBJECT void raise_level(void) { level++; }

SUBJECT int across_a_call(int n) {
    int sum = 0;
    while (n--) {
        sum += level; // MISSED: the call
        raise_level();
    }
    return sum;
}

SUBJECT int is_volatile(int n) {
    int sum = 0;
    while (n--) sum += ticks; // MISSED: volatile
    return sum;
}

// The store of one iteration is to the cell that a later one loads.
SUBJECT int in_a_later_iteration(int k) {
    int cells[4] = {1, 1, 1, 1}, sum = 0;
    for (int i = 0; i < 4; i++) {
        sum += cells[k]; // MISSED(gcc)
        cells[i] = 4;
    }
    return sum;
}

SUBJECT int across_a_fence(int n) {
    int sum = 0;
    while (n--) {
        __atomic_thread_fence(__ATOMIC_ACQUIRE);
        sum += level != 0; // MISSED
    }
    return sum;
}

int main(void) {
    int v[] = {1, 2, 2}, words[2] = {0, -1};
    same_type(v, &v[1], 3);
    printf("%d %d %d\n", v[0], v[1], v[2]);
    printf("%d ", as_bytes(&words[1], (char *)words, 8) + 1);
    printf("%d ", across_a_call(4));
    printf("%d %d %d\n", is_volatile(3), in_a_later_iteration(1), across_a_fence(3));
}
