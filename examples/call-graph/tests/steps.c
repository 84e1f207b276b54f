static int helper(int n) { return n % 2 ? 3 * n + 1 : n / 2; }

int steps(int n) { return n == 1 ? 0 : 1 + steps(helper(n)); }
