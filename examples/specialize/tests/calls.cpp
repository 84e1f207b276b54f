#include <cstdarg>
#include <cstdio>

#define KEPT __attribute__((noinline))
KEPT long power(long base, int exponent) {
    static int calls;
    long result = 1;
    while (exponent--) result *= base;
    return result + ++calls;
}
KEPT void check(int limit, long value) { if (value > limit) throw value; }
__attribute__((weak)) int replaceable(int n) { return n; }
KEPT int variadic(int count, ...) { return count; }
KEPT int labelled(int n) { asm volatile("just_once: nop"); return n; }
int main(int argc, char **) {
    long cube = power(argc + 2, 3);
    long again = power(cube, 3);
    std::printf("%ld %ld %ld\n", cube, again, power(-2, argc));
    std::printf("%d %d %d %ld\n", replaceable(1), variadic(0), labelled(2), power(argc, argc));
    try {
        check(5, cube);
    } catch (long thrown) {
        std::printf("caught %ld\n", thrown);
    }
}
