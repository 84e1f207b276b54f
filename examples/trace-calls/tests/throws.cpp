#include <stdio.h>

extern "C" {
void cleanup() {}

struct Guard {
    __attribute__((no_instrument_function)) ~Guard() { cleanup(); }
};

int thrower(int x) {
    if (x) throw x;
    return 0;
}

int with_destructor(int x) {
    Guard guard;
    return thrower(x);
}

int without_handler(int x) { return with_destructor(x) + 1; }
}

int main() {
    try {
        printf("%d\n", thrower(0));
        without_handler(7);
    } catch (int caught) {
        printf("caught %d\n", caught);
    }
}
