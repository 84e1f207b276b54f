// An index that is a difference of two other pointers must not take over as the address's base.
// RUN: -O2 -p licm
// ALSO: -O3 -p licm
// PRINTS: 9
#include "../support.h"

SUBJECT int mirror(const char *from, const char *mark, int rounds) {
    char copy[16];
    memset(copy, 1, sizeof copy);
    for (int i = 0; i < rounds; i++) copy[mark - from] += 2;
    return copy[3];
}

int main(void) {
    const char *text = "key=value";
    printf("%d\n", mirror(text, strchr(text, '='), 4));
}
