#include <stdio.h>

int steps(int n);

static int helper(int n) { return steps(n); }
int (*hook)(int) = helper;

int main(void) { printf("%d\n", hook(6) + helper(1)); }
