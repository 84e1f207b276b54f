// Both links of a node are read early only where that cannot fault.
// RUN: -O2 -Wall -Wextra -p prefetch
#include "../support.h"

struct node { long key; struct node *left, *right; };
struct pair { long key; struct pair *child[2]; };

SUBJECT long find(const struct node *node, long key) {
    long depth = 0;
    while (node && node->key != key) depth++, node = key < node->key ? node->left : node->right; // APPLIED: both children
    return depth;
}

SUBJECT long by_index(const struct pair *node, long key) {
    long depth = 0;
    while (node && node->key != key) depth++, node = node->child[key > node->key]; // APPLIED: both children
    return depth;
}

SUBJECT long in_arrays(const uint32_t *links, const long *keys, uint32_t at, long key) {
    long depth = 0;
    while (at) { const uint32_t *two = links + 2 * (size_t)at; if (key < keys[at]) at = two[0]; else at = two[1], depth += 100; depth++; } // APPLIED: both children
    return depth;
}

// It may stop at a node whose links do not exist.
SUBJECT long leaves_have_no_links(const uint32_t *links, const long *keys, uint32_t at, long key) {
    for (;;) { const uint32_t *two = links + 2 * (size_t)at; if (keys[at] == 7) return at; if (key < keys[at]) at = two[0]; else at = two[1]; }
}

SUBJECT long list_length(const struct node *node) {
    long length = 0;
    for (; node; node = node->left) length++; // MISSED
    return length;
}

int main(void) {
    // This leaf ends after its key.
    struct node *leaf = (struct node *)(cliff() - sizeof(long));
    *(long *)leaf = 5;
    struct node low = {3, NULL, leaf}, root = {8, &low, NULL};
    struct pair second = {3, {NULL, (struct pair *)leaf}}, first = {8, {&second, NULL}};
    printf("%ld %ld %ld %ld %ld\n", find(&root, 5), find(&root, 1), by_index(&first, 5), by_index(&first, 9), list_length(&root));

    uint32_t *links = (uint32_t *)cliff() - 6;
    long keys[] = {0, 10, 4, 7};
    links[2] = 2;
    printf("%ld %ld\n", in_arrays(links, keys, 1, 2), in_arrays(links, keys, 1, 11));
    links[5] = 3;
    printf("%ld\n", leaves_have_no_links(links, keys, 1, 6));
}
