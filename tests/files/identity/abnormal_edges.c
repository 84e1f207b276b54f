// Edges that cannot be split: setjmp, computed goto and asm goto.
// RUN: -O0 -p identity
// RUN: -O2 -g -p identity
// IDENTICAL
#include <setjmp.h>
#include "../support.h"

static jmp_buf escape;

SUBJECT void fail_at(int i, int bad) {
    if (i == bad) longjmp(escape, i);
}

SUBJECT int retries(int n, int scale) {
    volatile int tries = 0;
    if (setjmp(escape)) tries++;
    int sum = 0;
    for (int i = 1; i < n; i++) {
        sum += i + scale * scale;
        fail_at(i, 3 + tries * 4);
    }
    return sum * 10 + tries;
}

SUBJECT int interpret(const unsigned char *code, int k) {
    static void *const handlers[] = {&&add, &&twice, &&stop};
    int value = 0;
    goto *handlers[*code++];
add:
    value += k * k;
    goto *handlers[*code++];
twice:
    value *= 2;
    goto *handlers[*code++];
stop:
    return value;
}

SUBJECT int falls_through(int n, int k) {
    int sum = 0;
    for (int i = 0; i < n; i++) {
        __asm__ goto("" : : "r"(i) : : odd, out);
        sum += k * 3;
    odd:
        sum++;
    }
out:
    return sum;
}

int main(void) {
    printf("%d %d %d\n", retries(10, 3), interpret((const unsigned char[]){0, 1, 0, 1, 2}, 5), falls_through(4, 7));
}
