#include <stdio.h>

int never_called(int x) { return x ? 1 : 2; }

int sign(int x) {
    if (x < 0) return -1;
    return 1;
}

__attribute__((no_instrument_function)) int opted_out(int x) { return x + 1; }

int main(void) {
    int sum = 0;
    for (int i = -2; i < 3; i++) sum += sign(i);
    printf("%d\n", opted_out(sum));
}
