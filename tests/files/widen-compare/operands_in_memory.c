// The bases and the limit are loaded from memory, which nothing in the loop writes.
// RUN: -O2 -Wall -Wextra -p widen-compare
#include "../support.h"

struct window {
    const uint8_t *text, *match;
    unsigned limit;
};

SUBJECT unsigned from_fields(const struct window *w) {
    unsigned i = 0;
    while (i < w->limit && w->text[i] == w->match[i]) i++; // APPLIED
    return i;
}

SUBJECT size_t at_distance(const uint8_t *text, size_t distance, size_t from, size_t to) {
    while (from < to && text[from] == text[from - distance]) from++; // APPLIED
    return from;
}

int main(void) {
    TRY_ALL(uint8_t, from_fields(&(struct window){n ? a : NULL, n ? b : NULL, (unsigned)n}));
    static uint8_t text[300];
    for (size_t i = 0; i < 250; i++) text[i] = (uint8_t)(i % 3);
    for (size_t distance = 1; distance < 7; distance++) printf("%zu ", at_distance(text, distance, 10, 300));
}
