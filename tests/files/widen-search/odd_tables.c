// Only a table that cannot change is read at compile time, and only inside its bounds.
// ONLY: !powerpc
// RUN: -O2 -p widen-search
#include "../support.h"
#include <stdbool.h>

__attribute__((weak)) const unsigned char weak_t[256] = {[';'] = 1, [0] = 1};
SUBJECT long by_weak(const char *s) { long i = 0; while (!weak_t[(unsigned char)s[i]]) i++; return i; } // MISSED: not a constant table
static unsigned char mut_t[256] = {[';'] = 1, [0] = 1};
SUBJECT long by_mut(const char *s) { long i = 0; while (!mut_t[(unsigned char)s[i]]) i++; mut_t['"'] ^= 1; return i; } // MISSED: not a constant table
static unsigned char never_written[256] = {[';'] = 1, [0] = 1};
SUBJECT long by_never(const char *s) { long i = 0; while (!never_written[(unsigned char)s[i]]) i++; return i; } // APPLIED
static const char *const names[256] = {[';'] = "semi", [0] = "nul", ['"'] = "quot"};
SUBJECT long by_names(const char *s) { long i = 0; while (!names[(unsigned char)s[i]]) i++; return i; }
static const struct { unsigned char kind; short weight; unsigned stop : 1; } props[256] = {[';'] = {1, -3, 1}, [0] = {2, -1, 1}, [0xe9] = {0, -9, 0}};
SUBJECT long by_props(const char *s) { long i = 0; while (props[(unsigned char)s[i]].weight >= 0) i++; return i; } // APPLIED
SUBJECT long by_props_bit(const char *s) { long i = 0; while (!props[(unsigned char)s[i]].stop) i++; return i; }
static const unsigned char dfa[3][256] = {{[';'] = 1, ['"'] = 2}, {['a'] = 1, ['b'] = 1}, {[0 ... 255] = 2, ['"'] = 0}};
SUBJECT long by_dfa(const char *s, long n) { int st = 0; long i = 0; for (; i < n && st != 1; i++) st = dfa[st][(unsigned char)s[i]]; return i * 4 + st; }
SUBJECT long by_row(const char *s, long n, int row) { long i = 0; while (i < n && !dfa[row][(unsigned char)s[i]]) i++; return i; }
static const char signed_t[384] = {[128] = 1, [128 + ';'] = 1, [128 - 23] = 1};
SUBJECT long by_signed(const signed char *s) { const signed char *p = s; while (!(signed_t + 128)[*p]) p++; return p - s; } // APPLIED
static const char half_t[128] = {[0] = 1, [';'] = 1};
SUBJECT long by_half(const unsigned char *s) { const unsigned char *p = s; while (*p >= 128 || !half_t[*p]) p++; return p - s; } // APPLIED
static const uint32_t bitset[8] = {1, 1u << (';' - 32), 0, 0, 1};
SUBJECT long by_bitset(const unsigned char *s) { const unsigned char *p = s; while (!(bitset[*p >> 5] >> (*p & 31) & 1)) p++; return p - s; } // APPLIED
static const bool bool_t[256] = {[0] = 1, ['"'] = 1};
SUBJECT long by_bool(const unsigned char *s) { const unsigned char *p = s; while (!bool_t[*p]) p++; return p - s; }
static const float float_t_[256] = {[0] = 1, ['"'] = -0.0f, [';'] = 2};
SUBJECT long by_float(const unsigned char *s) { const unsigned char *p = s; while (float_t_[*p] == 0) p++; return p - s; }
static const volatile char vol_t[256] = {[0] = 1};
SUBJECT long by_vol(const unsigned char *s) { const unsigned char *p = s; while (!vol_t[*p]) p++; return p - s; } // MISSED: volatile
SUBJECT long by_stack_table(const unsigned char *s, int c) { char t[256] = {1}; t[c] = 1; const unsigned char *p = s; while (!t[*p]) p++; return p - s; }
SUBJECT long by_wide_literal(const unsigned char *s) { const unsigned char *p = s; while (L"\1\0\0\0\0\0\0\0\0\0\0\1\0\0\0\0"[*p & 15] == 0) p++; return p - s; }
SUBJECT long by_strchr_tail(const char *s) { const char *p = s; while (!strchr("ab;\"" + 2, *p)) p++; return p - s; }

#define TRY(scan) TRY_TEXTS("abcdefgh ijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz", "; \"\\\n\r\x80\xe9", scan)
#define U (unsigned char *)

int main(void) {
    TRY(by_weak(text));
    TRY(by_mut(text));
    TRY(by_never(text));
    TRY(by_names(text));
    TRY(by_props(text));
    TRY(by_props_bit(text));
    TRY(by_dfa(text, n));
    TRY(by_row(text, n, at % 3));
    TRY(by_signed((signed char *)text));
    TRY(by_half(U text));
    TRY(by_bitset(U text));
    TRY(by_bool(U text));
    TRY(by_float(U text));
    TRY(by_vol(U text));
    TRY(by_stack_table(U text, ';'));
    TRY(by_wide_literal(U text));
    TRY(by_strchr_tail(text));
}
