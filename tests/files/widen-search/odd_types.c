// Counters and carried values of unusual types, with both passes.
// ONLY: !powerpc
// RUN: -O2 -p widen-search
// ALSO: -O2 -p widen-compare
#include "../support.h"

struct packed { unsigned long long place : 40; unsigned is_strict : 1, count : 7; };

SUBJECT size_t wide_field(const char *s, unsigned long long start) {
    struct packed p = {start, 0, 0};
    unsigned long long last = 0;
    for (; *s && *s != ';'; s++) last = p.place << 8, p.place++; // APPLIED(gcc)
    return last + p.place;
}

SUBJECT size_t in_bit_fields(const char *s, struct packed *p) {
    for (; *s && (*s != ';' || !p->is_strict); s++) p->count++;
    return p->count;
}

SUBJECT size_t sets_flag(const char *s, _Bool *seen, const _Bool *is_strict) {
    size_t i = 0;
    for (; s[i] && (s[i] != ';' || !*is_strict); i++) *seen = 1;
    return i + *seen;
}

SUBJECT size_t huge_counter(const char *a, const char *b, unsigned __int128 left) {
    size_t i = 0;
    for (; left && a[i] && a[i] == b[i]; left--) i++; // APPLIED
    return i + (size_t)(left >> 64);
}

SUBJECT long double keeps_floats(const char *a, const char *b, size_t n, long double x, double y) {
    long double wide = 0;
    double narrow = 0;
    for (size_t i = 0; i < n && a[i] == b[i]; i++) wide = x, narrow = y;
    return wide + narrow;
}

int main(void) {
    _Bool seen, is_strict = 1;
    TRY_TEXTS("abc", ";", wide_field(text, (1ull << 40) - 30) + in_bit_fields(text, &(struct packed){0, n & 1, 100}));
    TRY_TEXTS("abc", ";", (seen = 0, sets_flag(text, &seen, &is_strict)));
    TRY_TEXTS("abc", ";", huge_counter(text, text, at % 2 ? at : ((unsigned __int128)1 << 64) + 9) + (size_t)keeps_floats(text, text + at, n - at, 3, 4));
}
