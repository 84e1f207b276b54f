#include <stdio.h>

int shallow(int), deep(int), sized(int), again(int);
int (*volatile hook)(int) = shallow;

int both(int n) {
    volatile char own[300];
    own[n] = 1;
    return shallow(n) + deep(n) + own[n];
}

int main(int argc, char **argv) { printf("%d\n", both(argc) + sized(argc) + again(argc) + hook(argc)); }
