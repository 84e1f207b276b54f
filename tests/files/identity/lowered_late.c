// Code that GCC's own passes lower or transform, one after the other, until late in the compile.
// RUN: -O3 -fopenmp-simd -p identity
// IDENTICAL
#include <complex.h>
#include <setjmp.h>
#include <stdarg.h>
#include "../support.h"

#ifdef __clang__
#pragma clang diagnostic ignored "-Wpass-failed" // Added calls keep a loop from being vectorized.
#endif

typedef int wide __attribute__((vector_size(64)));
static jmp_buf back;

SUBJECT double turn(double complex z, int times) {
    double complex product = 1;
    while (times--) product = product * z + 1;
    return creal(product);
}

SUBJECT int larger(wide *a, wide *b) { return (*a = (*a > *b) * *b / 3)[5]; }

SUBJECT int sum_of(int count, ...) {
    va_list more;
    va_start(more, count);
    int sum = 0;
    while (count--) sum += va_arg(more, int);
    va_end(more);
    return sum;
}

SUBJECT int kind(int c) {
    switch (c) {
    case 'a' ... 'f': return 7;
    case '0': case '2': case '9': return c * 3;
    case ' ': return 11;
    case 1000: longjmp(back, 1);
    default: return __builtin_expect(c > 300, 0) + __builtin_constant_p(c);
    }
}

SUBJECT int clamp_all(int *to, const short *from, int n, int most) {
    int sum = 0, scratch[n];
    for (int i = 0; i < n; i++) scratch[i] = from[i] > most ? most : from[i];
    for (int i = 0; i < n; i++) if (scratch[i] & 1) to[i] = scratch[i];
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < n; i++) sum += to[i];
    return sum + (int)__builtin_object_size(to, 2);
}

SUBJECT size_t common(const char *a, const char *b, size_t n) {
    size_t i = 0;
    while (i < n && a[i] == b[i]) i++;
    return i;
}

int main(void) {
    static int to[40];
    static short from[40] = {3, 900, 5, 8, [33] = 77};
    static wide a = {1, 2, 3, 4, 5, 9}, b = {6, 6, 6, 6, 6, 6};
    printf("%g %d %d ", turn(1 + I, 5), larger(&a, &b), sum_of(3, 4, 5, 6));
    printf("%d %zu ", clamp_all(to, from, 40, 101), common("abcdefg", "abcdxfg", 7));
    if (!setjmp(back)) printf("%d %d %d ", kind('c'), kind('9'), kind(400)), kind(1000);
}
