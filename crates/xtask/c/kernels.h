#include <stddef.h>
#include <stdint.h>

enum { SPELLINGS = 8, PLACEMENTS = 4, PAIRS = 128 };

/* Pairs of arrays at all alignments, some across a page boundary, that fit the first-level cache. */
struct input {
    const uint8_t *a[PAIRS], *b[PAIRS];
    size_t before, limit, length, calls;
};

/* Calls one copy of one loop `calls` times, and adds up where it stopped. */
typedef size_t caller(const struct input *input);

extern caller *const plain[SPELLINGS][PLACEMENTS], *const widened[SPELLINGS][PLACEMENTS];
