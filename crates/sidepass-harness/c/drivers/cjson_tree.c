/* Parses JSON into a tree, and only walks it, so that the peak of memory is the parser's. */
#include "rounds.h"
#include <cJSON.h>

static void walk(const cJSON *node) {
    for (; node; node = node->next) {
        mix(node->type), mix(node->valueint);
        if (node->string) mix_text(node->string, strlen(node->string));
        if (node->valuestring) mix_text(node->valuestring, strlen(node->valuestring));
        walk(node->child);
    }
}

static void one_round(const char *text, size_t size) {
    cJSON *tree = cJSON_ParseWithLength(text, size);
    require(tree != NULL, "parse");
    walk(tree);
    cJSON_Delete(tree);
}
