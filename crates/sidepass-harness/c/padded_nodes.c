/* A memory-bound program: it scans an array of padded nodes, and follows links between them. */
#include <stdio.h>
#include <stdlib.h>

struct node {
    char live;
    long key;
    short weight;
    struct node *next;
    char colour;
    double score;
    int visits;
};

enum { NODES = 4000000, SCANS = 40 };

int main(void) {
    struct node *nodes = malloc(NODES * sizeof *nodes);
    if (!nodes) return 1;
    unsigned long random = 1, sum = 0;
    for (int i = 0; i < NODES; i++) {
        random = random * 6364136223846793005u + 1442695040888963407u;
        nodes[i] = (struct node){1, random >> 40, i % 100, &nodes[(random >> 33) % NODES], i % 3, 0.5, 0};
    }
    for (int scan = 0; scan < SCANS; scan++) {
        for (struct node *node = nodes; node < nodes + NODES; node++)
            if (node->live) sum += node->key + node->weight + node->visits++;
        const struct node *node = &nodes[scan];
        for (int hop = 0; hop < 1000; hop++, node = node->next) sum += node->colour + (node->score > 0);
    }
    printf("%lu\n", sum);
    fprintf(stderr, "%zu\n", sizeof(struct node));
    free(nodes);
    return 0;
}
