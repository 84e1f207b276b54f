/* Has something for each pass whose files the sweep stores. */
#include <stdio.h>
#include <stdlib.h>

struct node { char tag; struct node *next; char live; long key; };
struct pinned { char a; long b; char c; };

__attribute__((noinline)) unsigned long common(const char *a, const char *b, unsigned long n) {
    unsigned long i = 0;
    while (i < n && a[i] == b[i]) i++;
    return i;
}

__attribute__((noinline)) long total(const struct node *node, int k) {
    long sum = 0;
    for (; node; node = node->next) sum += node->key * (k * k) + node->tag + node->live;
    return sum;
}

int main(int argc, char **argv) {
    struct node last = {1, NULL, 2, 3}, first = {4, &last, 5, 6};
    struct pinned pinned = {1, 2, 3};
    printf("%lu %ld %d\n", common("abcx", "abcy", 3 + argc), total(&first, argc + 1), pinned.c);
    fprintf(stderr, "%zu %zu\n", sizeof first, sizeof pinned);
    return 0;
}
