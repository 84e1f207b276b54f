// Only a table that nothing can change is looked into.
// ONLY: !powerpc
// RUN: -O2 -p widen-search
// ALSO(avx2): -O2 -mssse3 -p widen-search
#include "../support.h"

#define CONTENTS {[0] = 1, ['\n'] = 2, ['"'] = 4, ['0' ... '9'] = 8}
static const unsigned char kinds[256] = CONTENTS;
static const uint32_t wide[128] = CONTENTS;
__attribute__((weak)) const unsigned char overridable[256] = CONTENTS;
unsigned char changing[256] = CONTENTS;
static const struct { char pad; short kind; } padded[256] = {[0] = {9, 1}, ['"'] = {0, 4}, ['a'] = {9, 0}};
static const char token[256] = {['!'] = 1, ['#' ... '\''] = 1, ['*'] = 1, ['-'] = 1, ['0' ... '9'] = 1, ['A' ... 'Z'] = 1, ['^' ... 'z'] = 1, ['|'] = 1, [0xe9] = 1};
static const _Bool stops[256] = {[0] = 1, ['"'] = 1, [0xff] = 1};

#define SCAN(name, goes_on) SUBJECT size_t name(const unsigned char *s, int mask) { size_t i = 0; while (goes_on) i++; return i; }

SCAN(constant, !(kinds[s[i]] & 7)) // APPLIED: [^\x00\n\"]
SCAN(masked, !(kinds[s[i]] & (mask | 1))) // APPLIED
SCAN(short_table, s[i] > 127 || !wide[s[i]]) // APPLIED
SCAN(of_structs, !padded[s[i]].kind) // APPLIED: [^\x00\"]
SCAN(many_ranges, token[s[i]]) // APPLIED
SCAN(of_bools, !stops[s[i]]) // APPLIED: [^\x00\"\xff]
SCAN(weak, !overridable[s[i]]) // MISSED: not a constant table
SCAN(variable, !changing[s[i]]) // MISSED: not a constant table

int main(void) {
    changing['a'] = 1;
#define TRY(name) TRY_TEXTS("b\xe9-z|", "\n\"5a\xff+", name((unsigned char *)text, (int)n))
    TRY(constant); TRY(masked); TRY(short_table); TRY(of_structs); TRY(many_ranges); TRY(of_bools); TRY(weak); TRY(variable);
}
