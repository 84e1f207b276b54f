// The address of a lane, or of a complex number's part, exposes its local as any other does.
// ONLY: gcc
// RUN: -O2 -p licm
// ALSO: -Os -p licm
// PRINTS: 6 6
#include "../support.h"

typedef int lanes __attribute__((vector_size(64)));
SUBJECT void fill(void *to, int byte, size_t size) { memset(to, byte, size); }
SUBJECT void put(void *to, int value) { memcpy(to, &value, sizeof value); }
SUBJECT int get(void *from) { return *(char *)from; }

SUBJECT int through_a_lane(int k, int rounds) {
    int sum = 0;
    for (int i = 0; i < rounds; i++) {
        lanes first;
        char second[64];
        put(&first[1] + k, 3);
        fill(second, 9, sizeof second);
        sum += get(&first[1] + k);
    }
    return sum;
}

SUBJECT int through_a_half(int k, int rounds) {
    int sum = 0;
    for (int i = 0; i < rounds; i++) {
        _Complex long double first;
        char second[32];
        put((char *)&__imag__ first + k, 3);
        fill(second, 9, sizeof second);
        sum += get((char *)&__imag__ first + k);
    }
    return sum;
}

int main(void) { printf("%d %d\n", through_a_lane(2, 2), through_a_half(4, 2)); }
