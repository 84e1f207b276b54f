/* Each rule spans two statements, so that no front end folds it first. */
#include <stdio.h>

#define RULE(name, first, second)                                      \
    __attribute__((noinline)) unsigned name(unsigned x, unsigned y) {  \
        unsigned t = first, u = x | y;                                 \
        return second;                                                 \
    }
RULE(a, y + x, t - y)
RULE(b, x - y, y + t)
RULE(c, x ^ y, y ^ t)
RULE(d, 0, u & x)
RULE(e, y & x, x | t)
RULE(f, x & y, t + u)
RULE(g, x & y, u - t)
RULE(h, ~x, t + 1)
RULE(i, x, t * 0x80000000u)
RULE(j, x >> 5, t << 5)
RULE(near_miss, x + y, t - u)

int main(void) {
    unsigned (*all[])(unsigned, unsigned) = {a, b, c, d, e, f, g, h, i, j, near_miss};
    unsigned values[] = {0, 1, 77, 0x7fffffff, 0x80000000, 0xfffffffe};
    for (int n = 0; n < 11 * 36; n++) printf("%x\n", all[n / 36](values[n % 6], values[n / 6 % 6]));
}
