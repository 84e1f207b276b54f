// The look-ahead reads no index that may be behind the end of its array.
// RUN: -O2 -Wall -Wextra -p prefetch
// ALSO: -O3 -g -p prefetch:distance=1
#include "../support.h"

SUBJECT long gather(const long *values, const int *places, int n) {
    long sum = 0;
    for (int i = 0; i < n; i++) sum += values[places[i]]; // APPLIED: indirect
    return sum;
}

SUBJECT long backward(const long *values, const int *first, const int *last) {
    long sum = 0;
    while (last != first) sum = sum * 3 + values[*--last]; // APPLIED
    return sum;
}

SUBJECT long column(const long *values, const int *places, size_t rows, size_t width) {
    long sum = 0;
    for (size_t i = 0; i < rows; i++, places += width) sum += values[*places]; // APPLIED
    return sum;
}

SUBJECT long hashed(long *counts, const int *keys, size_t n, unsigned size) {
    for (size_t i = 0; i < n; i++) counts[(unsigned)keys[i] * 2654435761u % size]++; // APPLIED
    return counts[1];
}

// The limit overstates the array.
SUBJECT long until_zero(const long *values, const int *places, int n) {
    long sum = 0;
    for (int i = 0; i < n && places[i]; i++) sum += values[places[i]]; // APPLIED
    return sum;
}

// Only the first few iterations read an index.
SUBJECT long sometimes(const long *values, const int *places, int n, int some) {
    long sum = 0;
    for (int i = 0; i < n; i++) sum += i < some ? values[places[i]] : i; // APPLIED
    return sum;
}

SUBJECT long by_byte(const long *values, const uint8_t *places, int n) {
    long sum = 0;
    for (int i = 0; i < n; i++) sum += values[places[i]]; // MISSED: cache holds it
    return sum;
}

SUBJECT long uncounted(const long *values, const int *places) {
    long sum = 0;
    for (; *places; places++) sum += values[*places]; // MISSED
    return sum;
}

SUBJECT void release_if(int is_last, int *places) {
    if (is_last) munmap((void *)((uintptr_t)places & -(uintptr_t)4096), 4096);
}

// As in a search whose queue grows, the array may be gone when its index is used.
SUBJECT long freed_between(const long *values, int *places, int n) {
    long sum = 0;
    for (int i = 0; i < n; i++) { int place = places[i]; release_if(i == n - 1, places); sum += values[place]; } // MISSED: may free
    return sum;
}

int main(void) {
    static long values[100];
    int *end = (int *)cliff(), *start = end - LARGEST_PAGE / sizeof(int);
    long sum = 0;
    for (int i = 0; i < 100; i++) values[i] = i * i, start[i] = end[-1 - i] = i;
    for (int n = 1; n <= 100; n++) {
        sum += gather(values, end - n, n) + backward(values, start, start + n % 39) % 1000 + by_byte(values, (uint8_t *)end - n, n);
        sum += column(values, end - 1 - (n - 1) / 2 * 2, (size_t)(n + 1) / 2, 2) + hashed(values, end - n, (size_t)n, 7);
        sum += until_zero(values, end - n, 5000) + sometimes(values, end - n, 5000, n) + uncounted(values, end - n);
    }
    printf("%ld %ld\n", sum, freed_between(values, end - 50, 50));
}
