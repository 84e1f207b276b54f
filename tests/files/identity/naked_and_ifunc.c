// A naked function has no frame, and an ifunc resolver runs before the program is relocated.
// ONLY: x86_64
// RUN: -O0 -p identity
// RUN: -O2 -g -p identity
// IDENTICAL
#include "../support.h"

__attribute__((naked, noinline)) int add_naked(int a, int b) { __asm__("lea (%rdi,%rsi), %eax\n\tret"); }

static int triple_plainly(int x) { return 3 * x; }
static int (*choose_triple(void))(int) { return triple_plainly; }
int triple(int x) __attribute__((ifunc("choose_triple")));

__attribute__((target_clones("default", "avx2"))) int total(const int *values, int n) {
    int sum = 0;
    while (n--) sum += values[n];
    return sum;
}

int main(int argc, char **argv) {
    (void)argv;
    printf("%d %d %d\n", add_naked(argc, 41), triple(argc), total((int[]){1, 2, 3}, argc + 2));
}
