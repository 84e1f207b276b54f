#include <stdio.h>
#include <string.h>

volatile int number = -7;
volatile float real = 0.25;
char text[8] = "GIF\1";
volatile size_t size = 4;

int main(void) {
    if (real == 2.5f) puts("real");
    if (number == 123456) puts("number");
    switch (number) {
    case 300: puts("a"); break;
    case 4000: putchar('b'); break;
    case 50000: return 3;
    }
    printf("%d %d\n", memcmp(text, "GIF\1", size), strcmp(text, "GIF\1"));
}
