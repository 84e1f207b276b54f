// Calls a kernel many times, and prints a hash of its output.
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { CELLS = 65536, WEIGHTS = 36, CALLS = 2000 };

void kernel(float *in, float *weights, float *out);

static float in[CELLS], weights[WEIGHTS], out[CELLS];

int main(void) {
    for (int i = 0; i < CELLS; i++)
        in[i] = (float)(i * 37 % 101);
    for (int i = 0; i < WEIGHTS; i++)
        weights[i] = (float)(i + 1) / 16;
    for (int call = 0; call < CALLS; call++)
        kernel(in, weights, out);
    uint64_t hash = 0;
    for (int i = 0; i < CELLS; i++) {
        uint32_t bits;
        memcpy(&bits, &out[i], sizeof bits);
        hash = hash * 1000003 + bits;
    }
    printf("%llx\n", (unsigned long long)hash);
}
