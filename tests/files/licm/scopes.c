// GCC takes a local to be alive from a mention of it to the end of its scope. Once `first + at` is
// hoisted, the later rounds no longer mention `first`, which must still not share a slot with `second`.
// RUN: -O2 -p licm
// ALSO: -O3 -g -p licm
// PRINTS: 1
#include "../support.h"

SUBJECT int first_survives(char *first, char *second) {
    memset(second, 0, 400);
    *first = 1;
    memset(second, 2, 400);
    return *first;
}

SUBJECT int rounds(size_t at) {
    int result = 0;
    for (int round = 0; round < 2; round++) {
        char first[400];
        if (round == 1) {
            char second[400];
            result = first_survives(first + at, second); // APPLIED(gcc): host.offset
        }
    }
    return result;
}

int main(int argc, char **argv) { printf("%d\n", rounds(argc)); }
