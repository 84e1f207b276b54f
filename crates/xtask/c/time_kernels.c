/* Prints a line for each spelling of the loop, with the plain and the widened time of one call, in
   nanoseconds, for each match length given as an argument.

   Each time is the mean over the placements of the least of many short rounds. The rounds of all
   the contenders are interleaved, so a burst of noise cannot favour one. */
#include "kernels.h"
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ROUNDS = 120, MOST_LENGTHS = 16, SPAN = 3 << 12, LIMIT = 1 << 13 };

static void prepare(struct input *input, size_t length) {
    uint8_t *a = aligned_alloc(4096, SPAN + LIMIT), *b = aligned_alloc(4096, SPAN + LIMIT);
    size_t stride = length + 37, spots = SPAN / stride;
    if (!a || !b || !spots) abort();
    memset(a, 'x', SPAN + LIMIT);
    memset(b, 'x', SPAN + LIMIT);
    for (size_t spot = 0; spot < spots; spot++) b[spot * stride + length + 1] = 'y';
    for (size_t pair = 0; pair < PAIRS; pair++) {
        input->a[pair] = a + rand() % 4096;
        input->b[pair] = b + (size_t)rand() % spots * stride;
    }
    input->length = length;
    input->limit = LIMIT;
    input->calls = PAIRS * (1 + 1000 / (length + 8));
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

static double time_round(caller *run, const struct input *input) {
    double start = now();
    if (run(input) != input->calls * (input->length + 1)) abort();
    return (now() - start) / (double)input->calls;
}

int main(int argc, char **argv) {
    static struct input inputs[MOST_LENGTHS];
    static double least[SPELLINGS][MOST_LENGTHS][2][PLACEMENTS];
    int lengths = argc - 1;
    if (lengths > MOST_LENGTHS) abort();
    for (int l = 0; l < lengths; l++) prepare(&inputs[l], strtoul(argv[l + 1], NULL, 10));

    for (int round = 0; round < ROUNDS; round++)
        for (int s = 0; s < SPELLINGS; s++)
            for (int l = 0; l < lengths; l++)
                for (int p = 0; p < PLACEMENTS; p++)
                    for (int side = 0; side < 2; side++) {
                        double time = time_round(side ? widened[s][p] : plain[s][p], &inputs[l]);
                        double *best = &least[s][l][side][p];
                        if (round == 0 || time < *best) *best = time;
                    }

    for (int s = 0; s < SPELLINGS; s++, puts(""))
        for (int l = 0; l < lengths; l++)
            for (int side = 0; side < 2; side++) {
                double sum = 0;
                for (int p = 0; p < PLACEMENTS; p++) sum += least[s][l][side][p];
                printf("%f ", sum / PLACEMENTS);
            }
    return 0;
}
