#include <stdio.h>
#include <wchar.h>

static const char *const table[] = {"secret in a table", 0, "secret in a table"};
const char array[] = "secret in an array";
const char *inside = &"secret from within"[7];
char padded[64] = "secret with room";
struct row { short number; char name[24]; const char *more; } rows[] = {
    {1, "secret in a row", "secret behind it"}, {2, "secret in the next", 0}};
static const char exact[16] = {'s', 'e', 'c', 'r', 'e', 't', ' ', 'w', 'i', 't', 'h', ' ', 'n', 'o', ' ', '0'};

__attribute__((constructor(101))) static void early(void) { puts("secret before main"); }

int main(int argc, char **argv) {
    char local[] = "secret on the stack";
    puts(argc > 5 ? "secret never shown" : "secret by choice");
    printf("secret format %d %d\n", table[argc - 1] == table[argc + 1], (int)wcslen(L"wide secret" + argc));
    printf("%s|%s|%s|%s|%s|%s|%.16s\n", table[argc - 1], array, padded, rows[argc].name, rows[argc - 1].more, local, exact);
    printf("%s %d %s\n", rows[0].name, rows[argc].number, inside - 7 * argc);
}
