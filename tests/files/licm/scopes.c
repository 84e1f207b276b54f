// GCC takes a local to be alive from a mention of it to the end of its scope. Once `first + at` is
// hoisted, the later rounds no longer mention `first`, which must still not share a slot with `second`.
// RUN: -O2 -p licm
// ALSO: -O3 -g -p licm
// PRINTS: 1
#include "../support.h"

SUBJECT void fill(char *array, int value) { memset(array, value, 400); }

SUBJECT int rounds(size_t at) {
    int result = 0;
    for (int round = 0; round < 2; round++) {
        char first[400];
        if (round == 1) {
            char second[400];
            volatile char *cell = first + at; // APPLIED(gcc): host.offset
            fill(second, 0);
            *cell = 1;
            fill(second, 2);
            result = *cell;
        }
    }
    return result;
}

int main(int argc, char **argv) { printf("%d\n", rounds(argc)); }
