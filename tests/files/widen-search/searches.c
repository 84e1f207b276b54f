// Searches as programs write them.
// ONLY: !powerpc
// RUN: -O2 -Wall -Wextra -p widen-search
// ALSO(avx2): -O3 -g -mavx2 -p widen-search
#include "../support.h"

SUBJECT size_t to_separator(const char *s, int separator) {
    const char *p = s;
    while (*p && *p != separator) p++; // APPLIED
    return (size_t)(p - s);
}

SUBJECT size_t blanks(const char *s, size_t n) {
    size_t i = 0;
    while (i < n && strchr(" \t\n", s[i])) i++; // APPLIED: [\x00\t\n ]
    return i;
}

SUBJECT unsigned trimmed(const char *s, unsigned n) {
    while (n > 0 && (s[n - 1] == ' ' || s[n - 1] == '\t')) n--; // APPLIED: goes back
    return n;
}

SUBJECT size_t comment_end(const char *s) {
    size_t i = 0;
    while (s[i] && !(s[i] == '*' && s[i + 1] == '/')) i++; // APPLIED
    return i;
}

SUBJECT int last_before_digit(const char *s) {
    int last = -1;
    for (char c; (c = *s++) != 0 && (c < '0' || c > '9');) last = (int)((uintptr_t)s & 63); // APPLIED
    return last;
}

static int lower(int c) { return c >= 'A' && c <= 'Z' ? c + 32 : c; }

SUBJECT int ignoring_case(const char *a, const char *b) {
    while (*a && lower((unsigned char)*a) == lower((unsigned char)*b)) a++, b++; // APPLIED
    return *a - *b;
}

SUBJECT size_t by_three(const char *s, size_t n) {
    size_t i = 0;
    for (; i + 3 <= n; i += 3) { if (s[i] == ';') return i; if (s[i + 1] == ';') return i + 1; if (s[i + 2] == ';') return i + 2; } // APPLIED
    return i;
}

// Only every other byte counts.
SUBJECT size_t every_other(const char *s, size_t n) {
    size_t i = 0;
    while (i < n && s[i] != ';') i += 2; // MISSED: one element after the other
    return i;
}

SUBJECT ptrdiff_t in_range(const int16_t *first, const int16_t *last, int low, int high) {
    const int16_t *p = first;
    while (p - first < last - first && *p >= low && *p <= high) p++; // APPLIED
    return p - first;
}

SUBJECT size_t not_above(const int64_t *keys, size_t n, int64_t most) {
    size_t i = 0;
    while (i < n && keys[i] <= most) i++; // APPLIED
    return i;
}

SUBJECT size_t count_pointers(void *const *list) {
    size_t i = 0;
    while (list[i]) i++; // APPLIED
    return i;
}

int main(void) {
    TRY_TEXTS("ab\xe9", ":\xa7", to_separator(text, ':') + to_separator(text, (char)0xa7) + to_separator(text, 0x1a7));
    TRY_TEXTS(" \t\n", "x\xa0", blanks(text, n));
    TRY_TEXTS(" \t", "x\n", trimmed(text, (unsigned)n));
    TRY_TEXTS("a/b", "*", comment_end(text));
    TRY_TEXTS("a/:", "09", last_before_digit(text));
    TRY_TEXTS("aZ", "`@[{A", ignoring_case(text, "AzaZAzaZAzaZAzaZAzaZAzaZAzaZAzaZAzaZAzaZAzaZ@"));
    TRY_TEXTS("ab", ";", by_three(text, n) + every_other(text, n));
    TRY_ALL(int16_t, in_range(b, b + n, -5, 1500) + in_range(b, b + n, 20, 70000));
    TRY_ALL(int64_t, (n ? b[at / 2] *= -1 : 0, not_above(b, n, 1500) + not_above(b, n, INT64_MIN)));
    void **list = (void **)cliff();
    for (int n = 2; n < 40; n++) list[-n] = list, printf("%zu ", count_pointers(list - n));
}
