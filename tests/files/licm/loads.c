// A load leaves a loop in which nothing can write what it reads.
// RUN: -O2 -Wall -Wextra -p licm
// PRINTS: 6 12 18
// PRINTS: 3 2.5
#include "../support.h"

int gain, samples[3] = {1, 2, 3};

SUBJECT void from_a_global(int n) {
    for (int i = 0; i < n; i++)
        samples[i] *= gain; // APPLIED: host.load
}

struct settings { const int *step; };

// The stores are of another type, and the second load needs the first.
SUBJECT int through_pointers(float *out, int n, const struct settings *s) {
    int sum = 0;
    do {
        out[n] = 2.5f;
        const int *step = s->step; // APPLIED: host.load
        sum += *step; // APPLIED: host.load
    } while (n--);
    return sum;
}

int main(void) {
    float out[3];
    gain = 6;
    from_a_global(3);
    printf("%d %d %d\n", samples[0], samples[1], samples[2]);
    int sum = through_pointers(out, 2, &(struct settings){&(int){1}});
    printf("%d %g\n", sum, out[0]);
}
