// Nested functions, with a goto out of one, and other things that only GCC takes.
// ONLY: gcc
// RUN: -O0 -p identity
// RUN: -O2 -g -p identity
// IDENTICAL
#include "../support.h"

struct __attribute__((scalar_storage_order("big-endian"))) header { uint32_t length; uint16_t ports[2]; };

SUBJECT int first_over(const int *values, int n, int limit) {
    __label__ found;
    int i = 0;
    __attribute__((noinline)) void test(int value) {
        if (value > limit) goto found;
        i++;
    }
    while (i < n) test(values[i]);
    return -1;
found:
    return i;
}

SUBJECT int sized_struct(int n) {
    struct { char text[n]; int tail; } a, b;
    memset(&a, 1, sizeof a);
    b = a;
    return b.tail + b.text[n - 1];
}

SUBJECT __attribute__((optimize("O0"))) unsigned add_ports(const struct header *h, int n) {
    unsigned sum = h->length;
    while (n--) sum += h->ports[n];
    return sum;
}

int main(void) {
    struct header h = {1, {20, 300}};
    printf("%d %d %u\n", first_over((int[]){1, 5, 9}, 3, 6), sized_struct(5), add_ports(&h, 2));
}
