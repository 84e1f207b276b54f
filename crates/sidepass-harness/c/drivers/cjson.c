/* Parses JSON into a tree, and prints the tree. */
#include "rounds.h"
#include <cJSON.h>

static void one_round(const char *text, size_t size) {
    cJSON *tree = cJSON_ParseWithLength(text, size);
    require(tree != NULL, "parse");
    char *printed = cJSON_PrintUnformatted(tree);
    require(printed != NULL, "print");
    mix_text(printed, strlen(printed));
    free(printed);
    cJSON_Delete(tree);
}
