// Clang knows a local's name and type only from debug info.
// RUN: -O2 -g -p locals-summary:parameters=true
// IDENTICAL
#include <stdio.h>

struct point { short x, y; };
enum side { LEFT, RIGHT };

int main(int argc, char **argv) { // NOTE: 'argv': pointer to pointer to char
    unsigned char count = argc; // NOTE: 'count': unsigned char, 1 byte
    double half = count / 2.0; // NOTE: double, 8 bytes
    struct point corners[3] = {{1, 2}}; // NOTE: array of 3 struct point, 12 bytes
    const struct point *corner = &corners[argc]; // NOTE: pointer to struct point
    union { float real; int bits; } pun = {half}; // NOTE: union, 4 bytes
    enum side side = argv[0] ? LEFT : RIGHT; // NOTE: enum side
    printf("%d %d %d\n", corner->x, pun.bits, side);
}
