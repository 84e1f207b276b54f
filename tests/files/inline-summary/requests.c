// RUN: -O2 -p inline-summary
// IDENTICAL
#include <stdio.h>

static inline int twice(int x) { return 2 * x; } // NOTE: 'twice' is declared inline // NOTE: called at 3 places
static inline __attribute__((always_inline)) int next(int x) { return x + 1; } // NOTE: must be inlined // NOTE: 1 place
__attribute__((noinline)) int kept(int x) { return twice(x); } // NOTE: must not be inlined
int fall(int x) { return x ? fall(x - 1) + twice(x) : 0; } // NOTE: is not declared inline and calls itself

int main(void) { printf("%d\n", twice(next(kept(fall(3))))); } // NOTE: called at 0 places
