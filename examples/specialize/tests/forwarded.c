// `relay` hands on its registers as they came, so a clone with fewer parameters would hand on others.
#include <stdio.h>

static void show(int first, int second) { printf("%d %d\n", first, second); }

static void relay(int first, int second) {
    show(first, second);
    __builtin_apply((void (*)())show, __builtin_apply_args(), 16);
}

int main(int count, char **words) {
    (void)words;
    relay(41, count);
}
