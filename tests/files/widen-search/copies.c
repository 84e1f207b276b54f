// A copy writes just the bytes that the loop would, whatever its output overlaps.
// ONLY: !powerpc
// RUN: -O2 -Wall -Wextra -p widen-search
// ALSO: -O3 -p widen-search
#include "../support.h"

SUBJECT size_t unescape(char *out, const char *s) {
    char *o = out;
    for (; *s; s++) { if (*s == '\\' && !*++s) break; *o++ = *s; } // APPLIED: copies
    return (size_t)(o - out);
}

// The first byte that it stores is not one of the text.
SUBJECT size_t after_first(char *out, const char *s, char c) {
    char *o = out;
    while (c && c != ';') *o++ = c, c = *s++; // APPLIED: copies
    return (size_t)(o - out);
}

struct buffer { char *top, *end; size_t flushes; };
SUBJECT void flush(struct buffer *b) { b->top -= 50, b->flushes++; }

SUBJECT size_t append(struct buffer *b, const char *s) {
    for (; *s && *s != ';'; s++) { if (b->top == b->end) flush(b); *b->top++ = *s; } // APPLIED: copies
    return b->flushes * 100 + (size_t)(b->end - b->top);
}

// The output runs over the limit, and then over the index.
struct record { char text[70]; uint8_t limit, length; char rest[256]; };

SUBJECT unsigned fill(struct record *r, char *out, const char *s) {
    while (r->length < r->limit && *s != ';') out[r->length++] = *s++; // APPLIED: copies
    return r->length;
}

// Both cursors may be one.
SUBJECT size_t two_cursors(const char *s, size_t *in, size_t *count, size_t n) {
    while (*in < n && s[*in] != ';') ++*in, ++*count; // APPLIED
    return *in;
}

SUBJECT size_t into_small_array(const char *s) {
    char word[20];
    size_t i = 0;
    while (i < sizeof word - 1 && s[i] > ' ') word[i] = s[i], i++; // APPLIED(gcc)
    word[i] = 0;
    return strlen(word) + (size_t)word[i / 2];
}

SUBJECT size_t changes_case(char *out, const char *s) {
    size_t i = 0;
    for (; s[i]; i++) out[i] = s[i] ^ 32; // MISSED: stores more than
    return i;
}

int main(void) {
    TRY_TEXTS("abcdefg", "\\;", unescape(out, text) + after_first(out + 100, text, 'Q') + into_small_array(text));
    TRY_TEXTS("abcdefg", "\\", (unescape(text, text), memcpy(out, text, n), 0));
    TRY_TEXTS("abcdefg", ";", (memcpy(out + 50, text, n + 1), after_first(out + 49 - at % 40, out + 50, 'Q')));
    TRY_TEXTS("abcdefg", ";", append(&(struct buffer){out, out + 60, 0}, text) + changes_case(out + 100, text));
    for (int last = 60; last < 120; last += 3) {
        static char source[400];
        struct record r = {.limit = 200};
        memset(source, last, sizeof source), source[300] = ';';
        printf("%u ", fill(&r, (char *)&r, source));
    }
    size_t one, other;
    TRY_TEXTS("abcdefg", ";", (one = other = 0, two_cursors(text, &one, at % 2 ? &one : &other, n)));
}
