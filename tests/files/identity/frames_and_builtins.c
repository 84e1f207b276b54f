// Variable arguments, frames of variable size, atomics, thread-local data and built-in functions.
// RUN: -O0 -p identity
// RUN: -O2 -g -p identity
// IDENTICAL
#include <alloca.h>
#include <stdarg.h>
#include <stdatomic.h>
#include "../support.h"

static _Thread_local int depth = 1;
static atomic_int hits;

SUBJECT double sum(int n, ...) {
    va_list first, again;
    va_start(first, n);
    va_copy(again, first);
    double total = va_arg(again, double);
    while (n--) total += va_arg(first, double);
    va_end(again);
    va_end(first);
    return total;
}

SUBJECT int trace(int n) {
    int result = 0;
    for (int size = 1; size <= n; size++) {
        int square[size][size];
        for (int i = 0; i < size * size; i++) square[i / size][i % size] = i;
        for (int i = 0; i < size; i++) result += square[i][i];
    }
    return result + (int)strlen(strcpy(alloca((size_t)n + 4), "abc"));
}

SUBJECT int count(int expected) {
    while (!atomic_compare_exchange_weak(&hits, &expected, expected + depth)) {}
    atomic_thread_fence(memory_order_seq_cst);
    return atomic_fetch_add(&hits, 2) + depth++;
}

static void release(int *value) { printf("released %d\n", *value); }

SUBJECT int bits(unsigned x) {
    __attribute__((cleanup(release))) int product;
    __builtin_prefetch(&x);
    __asm__("" : "+r"(x) : : "memory");
    if (__builtin_expect(__builtin_mul_overflow(x, x, &product), 0)) return -1;
    return __builtin_popcount(x) + __builtin_clz(x) + (int)(__builtin_bswap32(x) >> 24) + (int)(x << 3 | x >> 29);
}

int main(void) {
    printf("%g %d %d\n", sum(3, 1.0, 2.0, 4.5), trace(5), count(9));
    printf("%d\n", bits(1000));
}
