/* Parses JSON into events. */
#include "rounds.h"
#include <yajl/yajl_parse.h>

static int on_mark(void *context) { return (void)context, mix(1), 1; }
static int on_boolean(void *context, int value) { return (void)context, mix(value), 1; }
static int on_number(void *context, const char *text, size_t size) { return (void)context, mix_text(text, size), 1; }
static int on_string(void *context, const unsigned char *text, size_t size) { return (void)context, mix_text(text, size), 1; }

static void one_round(const char *text, size_t size) {
    static const yajl_callbacks callbacks = {on_mark, on_boolean, NULL,    NULL,    on_number, on_string,
                                             on_mark, on_string,  on_mark, on_mark, on_mark};
    yajl_handle parser = yajl_alloc(&callbacks, NULL, NULL);
    require(yajl_parse(parser, (const unsigned char *)text, size) == yajl_status_ok, "parse");
    require(yajl_complete_parse(parser) == yajl_status_ok, "end");
    yajl_free(parser);
}
