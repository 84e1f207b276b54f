// GCC may look at an always_inline function before its callees, and learn only later that they
// cannot throw.
#include <cstdio>

#define KEPT __attribute__((noinline)) static
struct Guard {
    ~Guard() { std::puts("left"); }
};
static int quiet(int), scale(int, int);

__attribute__((always_inline)) inline int outer(int n) {
    Guard guard;
    return scale(3, quiet(n));
}
int (*volatile pointer)(int) = outer;

KEPT int quiet(int n) { return scale(n, n); }
KEPT int scale(int by, int n) { return by * n; }

int main(int argc, char **) { std::printf("%d\n", pointer(argc)); }
