// Names and strings that need quoting, aliases, and initialisers that refer to each other.
// RUN: -O0 -p identity
// RUN: -O2 -g -p identity
// IDENTICAL
#include "../support.h"

int größe = 3, with$dollar = 4;
int renamed(int x) __asm__("other.name");
SUBJECT int renamed(int x) { return x + größe; }

int target(int x) { return x * with$dollar; }
int nickname(int x) __attribute__((alias("target")));
extern int absent(void) __attribute__((weak));

static const struct node { const struct node *next; int (*visit)(int); const char *text; } ring[] = {
    {&ring[1], renamed, "quote \" backslash \\ newline \n"},
    {&ring[0], nickname, &"\xff\xfe\0 not UTF-8"[1]},
};
static char sparse[1 << 20] = {[1000000] = 7};

__attribute__((constructor)) static void before_main(void) { sparse[0] = 1; }
__attribute__((section(".text.odd"), cold)) static int elsewhere(void) { return (int)sizeof L"wide \u20ac"; }

#line 4000000 "a \"quoted\" name\\with ünïcode.c"
int main(int argc, char **argv) {
    (void)argv;
    const struct node *n = ring[argc].next;
    printf("%d %d %zu %d\n", n->visit(1), n->next->visit(2), strlen(n->next->text), absent ? absent() : -1);
    printf("%d %d\n", sparse[argc - 1] + sparse[argc * 1000000], elsewhere());
}
