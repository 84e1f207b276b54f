// Loops with several paths, of which the common one is skipped.
// ONLY: !powerpc
// RUN: -O2 -Wall -Wextra -p widen-search
// ALSO: -O3 -g -p widen-search
#include "../support.h"

static unsigned noted;
SUBJECT void note(char c) { noted = noted * 7 + (unsigned)c; }

SUBJECT size_t string_end(const char *s) {
    const char *p = s;
    for (; *p && *p != '"'; p++) if (*p == '\\' && p[1]) p++; // APPLIED: [^\x00\"\\]
    return (size_t)(p - s);
}

SUBJECT size_t escapes_only(const char *s, size_t n) {
    size_t i = 0;
    for (; i < n && s[i] != '"'; i++) if (s[i] == '\\') i++; // APPLIED: [^\"\\]
    return i;
}

struct lexer { const char *at, *end; unsigned line; uint8_t column; };

SUBJECT unsigned skip_blanks(struct lexer *l) {
    while (l->at < l->end) { if (*l->at == '\n') l->line++, l->column = 0; else if (*l->at == ' ') l->column++; else break; l->at++; } // APPLIED: [ ]
    return l->line * 1000u + l->column;
}

SUBJECT unsigned with_call(const char *s, size_t n) {
    for (size_t i = 0; i < n; i++) if (s[i] == '<' || s[i] == '&') note(s[i]); // APPLIED: [^&<]
    return noted;
}

SUBJECT size_t fields(const char *s, size_t n) {
    size_t count = 0;
    int is_quoted = 0;
    for (size_t i = 0; i < n; i++) switch (s[i]) { case '"': is_quoted = !is_quoted; break; case ',': count += !is_quoted; break; case '\n': return count; } // APPLIED
    return count;
}

// The compiler joins the two loops.
#define STOPS(k) if (s[k] == '"' || s[k] == '\'' || !s[k]) { s += k; break; }
SUBJECT const char *unrolled_inside(const char *s, char quote) {
    for (;;) { for (;;) { STOPS(0) STOPS(1) STOPS(2) STOPS(3) s += 4; } if (*s == quote || !*s) return s; s++; } // APPLIED: [^\x00\"\']
}

// The common path is the one that calls.
SUBJECT unsigned mostly_calls(const char *s, size_t n) {
    for (size_t i = 0; i < n; i++) if (s[i] != '\r') note(s[i]); // MISSED: a profile would tell
    return noted;
}

SUBJECT size_t count_lines(const char *s, size_t n) {
    size_t lines = 0;
    for (size_t i = 0; i < n; i++) lines += s[i] == '\n'; // MISSED: vectorizer
    return lines;
}

SUBJECT void sort_out(char *s, char pivot) {
    for (; *s; s++) {
        while (*s > pivot) s++; // MISSED: a sort
        if (!*s) return;
        note(*s);
    }
}

int main(void) {
    TRY_TEXTS("xyz", "a", (sort_out(text, 'm'), noted));
    TRY_TEXTS("abc", "\"'", unrolled_inside(text, '"') - text);
    TRY_TEXTS("some text \\\" goes on for a while, and then some", "\\\"", string_end(text) * 100 + escapes_only(text, n));
    TRY_TEXTS("                                       \n", "\nx", skip_blanks(&(struct lexer){text, text + n, 1, 240}));
    TRY_TEXTS("plain, text", "<&\"\r\n", with_call(text, n) + fields(text, n) + mostly_calls(text, n) + count_lines(text, n));
}
