#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void returns_in_range_check(const char *function, int is_signed, uint64_t result, uint64_t low, uint64_t high) {
    /* Counting up from `low` with wrap-around works for both signs. */
    if (result - low <= high - low) return;
    fprintf(stderr, is_signed ? "%s returned %" PRId64 ", out of its range\n" : "%s returned %" PRIu64 ", out of its range\n",
            function, result);
    abort();
}
