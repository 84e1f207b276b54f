// Loops as everyday C writes them keep their results, whether or not they are widened.
// RUN: -O2 -p widen-compare -p widen-search -p prefetch
#include "../support.h"
#include <ctype.h>
#include <setjmp.h>
#include <stdbool.h>

SUBJECT long copy_string(char *to, const char *from) { char *start = to; while ((*to++ = *from++)) {} return to - start; }
SUBJECT long copy_at_most(char *to, const char *from, size_t n) { size_t i; for (i = 0; i < n && from[i]; i++) to[i] = from[i]; for (; i < n; i++) to[i] = 0; return i; }
SUBJECT long bounded_copy(char *to, const char *from, size_t room) { const char *s = from; if (room) while (--room) if (!(*to++ = *s++)) break; if (!room) { *to = 0; while (*s++) {} } return s - from; }
SUBJECT long copy_through(char *restrict to, const char *restrict from, int stop, int n) { char *t = to; while (n-- > 0) if ((*t++ = *from++) == (char)stop) break; return (t - to) * 1000 + n; }
SUBJECT long remove_all(char *s, char c) { char *w = s; for (char *r = s; *r; r++) if (*r != c) *w++ = *r; *w = 0; return w - s; }
SUBJECT long squeeze(char *s) { int j = 0; for (int i = 0; s[i]; i++) if (i == 0 || s[i] != ' ' || s[i - 1] != ' ') s[j++] = s[i]; s[j] = 0; return j; }
SUBJECT long unique(char *s, long n) { long j = 0; for (long i = 1; i < n; i++) if (s[i] != s[j]) s[++j] = s[i]; return j; }
SUBJECT long shift_left(char *s) { char *p = s; if (*p) for (; (p[0] = p[1]); p++) {} return p - s; }
SUBJECT long smear(char *s, long n, long by) { long i; for (i = 0; i + by < n && s[i] != ';'; i++) s[i + by] = s[i]; return i; }
SUBJECT long unescape(char *s) { char *w = s, c; for (char *r = s; (c = *r++);) { if (c == '\\' && *r) c = *r++ ^ 1; *w++ = c; } *w = 0; return w - s; }
SUBJECT long line_ends(char *to, const char *s) { char *t = to, before = 0; for (; *s; before = *s++) { if (*s == '\n' && before != '\r') *t++ = '\r'; *t++ = *s; } return t - to; }
SUBJECT long replace_all(char *s) { long n = 0; for (; *s; s++) if (*s == '\\') *s = '/', n++; return n; }
SUBJECT long last_slash(const char *s) { const char *last = NULL, *p = s; do if (*p == '\\') last = p; while (*p++); return last ? last - s : -1; }
SUBJECT long last_solid(const char *s) { const char *last = s, *p; for (p = s; *p; p++) if (*p != ' ') last = p + 1; return last - s; }
SUBJECT long last_two(const char *s, size_t n) { size_t a = 900, b = 800; for (size_t i = 0; i < n && s[i] != ';'; i++) a = b, b = i; return a * 1000 + b; }
SUBJECT long trim(char *s, size_t n) { while (n && (s[n - 1] == ' ' || s[n - 1] >= 'a')) s[--n] = 0; return n; }
SUBJECT long back_int(const char *s, int n) { while (--n >= 0 && s[n] != ';') {} return n; }
SUBJECT long back_unsigned(const char *s, unsigned n) { while (n-- > 0) if (s[n] == '"') break; return n; }
SUBJECT long words(const char *s) { long n = 0; bool inside = false; for (; *s; s++) if (*s == ' ' || *s == '\n') inside = false; else if (!inside) inside = true, n++; return n; }
SUBJECT long quoted(const char *s) { const char *p = s; bool q = false, escaped = false; for (; *p; p++) { if (escaped) escaped = false; else if (*p == '\\') escaped = true; else if (*p == '"') q = !q; else if (*p == ';' && !q) break; } return (p - s) * 4 + q * 2 + escaped; }
SUBJECT long depth(const char *s) { int d = 1; const char *p = s; while (*p && d) { d += *p == '"'; d -= *p == ';'; p++; } return (p - s) * 100 + d; }
SUBJECT long longest(const char *s) { int best = 0, run = 0; for (; *s; s++) { run = *s == ';' ? 0 : run + 1; if (run > best) best = run; } return best * 100 + run; }
SUBJECT long comment_end(const char *s) { const char *p = s; while (*p && !(p[0] == '\\' && p[1] == 'b')) p++; return p - s; }
SUBJECT long unescaped_quote(const char *s) { const char *p = s; if (*p) for (p++; *p && (*p != '"' || p[-1] == 'a'); p++) {} return p - s; }
SUBJECT long ascending(const unsigned char *s, size_t n) { size_t i = 1; while (i < n && s[i - 1] <= s[i]) i++; return i; }
SUBJECT long same_run(const char *s, size_t n) { size_t i = 0; while (i < n && i < 70 && s[i] == s[0]) i++; return i; }
SUBJECT long palindrome(const char *s, long n) { long i = 0, j = n - 1; while (i < j && s[i] == s[j]) i++, j--; return i; }
SUBJECT long meets(const char *s, long n) { long i = 0, j = n; while (i < j && s[i] != ';') i++, j--; return i * 100 + j; }
SUBJECT long characters(const char *s) { long n = 0; for (; *s; s++) n += (*s & 0xc0) != 0x80; return n; }
SUBJECT long tabs(const char *s) { int column = 0; for (; *s && column < 70; s++) column = *s == '\n' ? (column | 7) + 1 : column + 1; return column; }
SUBJECT long never_equal(const char *s, int c) { const char *p = s; while (*p && *p != c) p++; return p - s; }
SUBJECT long by_ctype(const char *s) { const char *p = s; while (isalpha((unsigned char)*p) || *p == ' ') p++; return p - s; }
SUBJECT long by_length(const char *s) { size_t i; for (i = 0; i < strlen(s); i++) if (s[i] == ';') break; return i; }
SUBJECT long toggles(const char *s) { int odd = 0; char small = 100; for (; *s && *s != ';'; s++) odd ^= 1, small += 3; return odd + 2 * small; }
SUBJECT long halves(const char *s, size_t n) { size_t i; for (i = 0; i < 2 * n && s[i / 2] != ';'; i++) {} return i; }
SUBJECT long ring(const char *s, unsigned i, unsigned n) { while (n && s[i & 31] != ';') i++, n--; return i; }
SUBJECT long weighs(const char *s) { double w = 0; float last = 0; for (int i = 0; s[i] && s[i] != ';'; i++) w += 0.1, last = i; return w * 1000 + last; }
SUBJECT long assigns_later(const char *s, long n) { char c; long i = 0; if (!n) return 0; do c = s[i++]; while (i < n && c != ';'); return c * 100 + i; }

struct lexer { const char *at, *end; unsigned line : 12, column : 10; short offset; bool dirty, strict; char current; char token[40]; unsigned char length; };
SUBJECT void bit_fields(struct lexer *l) { for (; l->at < l->end; l->at++) if (*l->at == '\n') l->line++, l->column = 0; else l->column++; }
SUBJECT void token(struct lexer *l) { while (l->at < l->end && *l->at != ';' && l->length < sizeof l->token) l->token[l->length++] = *l->at++, l->dirty = true; }
SUBJECT void strictly(struct lexer *l) { while (l->at < l->end && l->length < 40 && (*l->at != ';' || !l->strict) && l->line < 9) l->token[l->length++] = *l->at++; }
SUBJECT void lookahead(struct lexer *l) { while (l->current && l->current != '"') l->offset++, l->current = *l->at++; }
SUBJECT void two_cursors(struct lexer *l, struct lexer *m) { while (l->at < l->end && *l->at != ';') l->at++, m->offset++, l->offset += 2; }
static long lex(void (*step)(struct lexer *), const char *text, size_t n) {
    struct lexer l = {.at = text, .end = text + n, .offset = 32760, .current = 'x', .strict = n % 2};
    if (step) step(&l); else two_cursors(&l, &l);
    long sum = (l.at - text) + l.line * 3 + l.column * 500 + l.offset * 7 + l.dirty + l.current + l.length * 11;
    for (size_t i = 0; i < sizeof l.token; i++) sum = sum % 1000003 * 31 + l.token[i];
    return sum;
}

static const char *cursor;
static _Thread_local int line;
static jmp_buf failure;
SUBJECT void globals(void) { for (; *cursor != ';'; cursor++) { if (!*cursor) longjmp(failure, 1); if (*cursor == '\n') line++; } }
SUBJECT long by_globals(const char *s) { cursor = s; if (!setjmp(failure)) globals(); return (cursor - s) * 7 + line; }
SUBJECT long local_buffer(const char *s) { char word[24]; size_t n = 0; while (*s && *s != ';' && n < sizeof word - 1) word[n++] = *s++; word[n] = 0; return n * 256 + word[n / 2] + strlen(word); }
SUBJECT long through_pointers(const char **from, char **to, size_t *left) { while (*left && **from != '"') *(*to)++ = *(*from)++, --*left; return *left; }
static long by_pointers(const char *s, char *to, size_t n) { const char *at = s; char *t = to; long left = through_pointers(&at, &t, &n); return left + (at - s) * 100 + (t - to) * 10000; }

static long and_text(long result, const char *text, size_t n) {
    while (n--) result = result % 1000003 * 31 + text[n];
    return result;
}

#define TRY(scan) TRY_TEXTS("abcdefgh ijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz", "; \"\\\n\r\x80\xe9", and_text(scan, text, n))

int main(void) {
    TRY(copy_string(out, text));
    TRY(copy_string(text, text + at));
    TRY(copy_at_most(out, text, at + 9));
    TRY(bounded_copy(out, text, at + 5));
    TRY(copy_through(out, text, 0x1e9, n));
    TRY(remove_all(text, ';'));
    TRY(squeeze(text));
    TRY(unique(text, n));
    TRY(shift_left(text));
    TRY(smear(text, n, at));
    TRY(unescape(text));
    TRY(line_ends(out, text));
    TRY(replace_all(text));
    TRY(last_slash(text));
    TRY(last_solid(text));
    TRY(last_two(text, n));
    TRY(trim(text, n));
    TRY(back_int(text, n));
    TRY(back_unsigned(text, n));
    TRY(words(text));
    TRY(quoted(text));
    TRY(depth(text));
    TRY(longest(text));
    TRY(comment_end(text));
    TRY(unescaped_quote(text));
    TRY(ascending((unsigned char *)text, n));
    TRY(same_run(memset(text, 'a', at), n));
    TRY(palindrome(memset(text, 'a', n), n));
    TRY(meets(text, n));
    TRY(characters(text));
    TRY(tabs(text));
    TRY(never_equal(text, 0xe9) * 100 + never_equal(text, -23));
    TRY(by_ctype(text));
    TRY(by_length(text));
    TRY(toggles(text));
    TRY(halves(text, n));
    TRY(n > 31 ? ring(text, -(unsigned)at, 100) : 0);
    TRY(weighs(text));
    TRY(assigns_later(text, n));
    TRY(lex(bit_fields, text, n));
    TRY(lex(token, text, n));
    TRY(lex(strictly, text, n));
    TRY(lex(lookahead, text, n));
    TRY(lex(NULL, text, n));
    TRY(by_globals(text));
    TRY(local_buffer(text));
    TRY(by_pointers(text, out, n));
}
