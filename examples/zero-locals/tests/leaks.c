/* Reads unset variables, so what it finds goes to stderr, which may differ without the pass. */
#include <stdio.h>

#define NOINLINE __attribute__((noinline))

NOINLINE int sum(const volatile unsigned char *bytes, int count) {
    int total = 0;
    while (count--) total += bytes[count];
    return total;
}

NOINLINE void leave_secrets(void) {
    volatile unsigned char secret[512];
    for (int i = 0; i < 512; i++) secret[i] = 0xa5;
}

NOINLINE int array_in_a_loop(int rounds) {
    int total = 0;
    while (rounds--) {
        unsigned char buffer[200];
        total += sum(buffer, sizeof buffer);
    }
    return total;
}

NOINLINE int padding(void) {
    struct { char tag; long value; } item;
    item.tag = 1;
    item.value = 2;
    return sum((unsigned char *)&item, sizeof item);
}

NOINLINE double scalars(int set) {
    int whole;
    double real;
    const char *text;
    if (set) whole = 7, real = 0.5, text = "set";
    return whole + real + (text != NULL);
}

int main(int argc, char **argv) {
    leave_secrets();
    int array = array_in_a_loop(argc + 1);
    leave_secrets();
    fprintf(stderr, "%d %d %g\n", array, padding(), scalars(argc - 1));
    printf("%g\n", scalars(argv[0] != NULL));
}
