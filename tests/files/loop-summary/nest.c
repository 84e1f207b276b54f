// RUN: -O2 -p loop-summary
// IDENTICAL
#include "../support.h"

struct node { struct node *next; };
int grid[4][10];

SUBJECT void fill(int rows) {
    for (int r = 0; r < rows; r++) // NOTE: depth 1 runs until a counter reaches a limit
        for (int c = 0; c < 10; c += 2) grid[r][c] = r; // NOTE: depth 2 repeats 5 times // NOTE: 1 exit, 0 loads, 1 store, 0 calls
}

SUBJECT void walk(const struct node *node) {
    for (; node; node = node->next) if (puts("node") < 0) break; // NOTE: no known trip count // NOTE: 2 exits, 1 load, 0 stores, 1 call
}

int main(void) {
    fill(4);
    walk(&(struct node){NULL});
}
