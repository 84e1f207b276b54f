/* Parses CSV into events. */
#include "rounds.h"
#include <csv.h>

static void on_field(void *text, size_t size, void *context) { (void)context, mix_text(text, size); }
static void on_row(int end, void *context) { (void)context, mix(end); }

static void one_round(const char *text, size_t size) {
    struct csv_parser parser;
    require(csv_init(&parser, 0) == 0, "start");
    require(csv_parse(&parser, text, size, on_field, on_row, NULL) == size, "parse");
    csv_fini(&parser, on_field, on_row, NULL);
    csv_free(&parser);
}
