#include <stdio.h>
#include <string.h>

int main(int argc, char **argv) {
    static char name[8192];
    strcpy(name, argv[argc - 1]);
    char *(*volatile append)(char *, const char *) = strcat;
    printf("%d\n", append(name, "!") == name);
}
