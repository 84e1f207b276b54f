/* The child breaks a promise. The parent reports on stderr whether that stopped it. */
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

__attribute__((returns_in_range(LOW, 100))) static signed char change(int before, int after) {
    return (after - before) * 100 / before;
}

int main(void) {
    int status;
    if (fork() == 0) _exit(change(100, 220) == 0);
    wait(&status);
    fputs(WIFSIGNALED(status) ? "stopped\n" : "not stopped\n", stderr);
    printf("%d %d\n", change(50, 0), change(50, 100));
}
