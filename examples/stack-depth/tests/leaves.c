#define USING(bytes) { volatile char own[bytes]; own[n] = 2; return own[n]; }
int shallow(int n) USING(200)
int deep(int n) USING(5000)
int sized(int n) USING(n + 1)
int again(int n) { volatile int own = n; return n ? again(n - 1) ^ own : 0; }
