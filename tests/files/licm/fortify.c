// An address that reaches `memcpy` keeps the size of its object, so the overflow is caught.
// RUN: -O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2 -p licm
// PRINTS: 6
// PRINTS: caught
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
static char *volatile kept;
__attribute__((noinline)) void fill(const char *text, size_t size, int n) {
    char *buffer = malloc(32);
    for (int i = 0; i < n; i++) {
        char *tail = buffer + 30; // MISSED: the address is passed on
        memcpy(tail, text, size);
        kept = buffer;
    }
}
__attribute__((noinline)) void count(int *counts, long at, int n) {
    for (int i = 0; i < n; i++) {
        int *counter = counts + at; // APPLIED: host.offset
        *counter += i;
    }
}
static void caught(int number) { _exit(number != SIGABRT || write(1, "caught\n", 7) != 7); }
int main(int argc, char **argv) {
    int counts[2] = {0};
    count(counts, argc, argc + 3);
    printf("%d\n", counts[1]);
    fflush(stdout);
    signal(SIGABRT, caught);
    fill(argv[0], argc + 2, argc + 1);
    puts("not caught");
}
