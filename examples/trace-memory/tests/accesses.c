#include <stdio.h>
#include <string.h>

#define ON(type, name) __attribute__((noinline)) void name(type *p)
struct big { long words[5]; };
struct bits { unsigned low : 9, middle : 5, high : 18; };
_Alignas(16) char memory[80];
volatile long sink;
volatile size_t seven = 7;

__attribute__((noinline)) void take(struct big value) { sink = value.words[4]; }
ON(int, scalar) { p[0] = p[1]; }
ON(struct big, assign) { p[0] = p[1]; }
ON(struct big, clear) { *p = (struct big){0}; }
ON(char, library) { memmove(p + 1, p + 9, seven); }
ON(struct big, by_value) { take(*p); }
ON(struct bits, field) { sink = p->middle; }
ON(struct bits, set_field) { p->middle = 3; }
ON(_Atomic int, add) { *p += 2; }
ON(long, exchange) { long old = 0; __atomic_compare_exchange_n(p + 1, &old, 5, 1, 5, 5); }
ON(long double, extended) { p[1] = p[0] + 1; }
ON(int, assembly) { __asm__ volatile("" : : "m"(p[1])); }

int main(void) {
    void *volatile p = memory;
    fprintf(stderr, "%p\n", p);
    scalar(p), assign(p), clear(p), library(p), by_value(p), field(p), set_field(p);
    add(p), exchange(p), extended(p), assembly(p);
}
