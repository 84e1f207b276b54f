/* Parses the requests of one connection. */
#include "rounds.h"
#include <http_parser.h>

static int on_mark(http_parser *parser) { return mix(parser->method), 0; }
static int on_text(http_parser *parser, const char *text, size_t size) { return (void)parser, mix_text(text, size), 0; }

static void one_round(const char *text, size_t size) {
    static const http_parser_settings settings = {
        .on_url = on_text, .on_header_field = on_text, .on_header_value = on_text, .on_message_complete = on_mark};
    http_parser parser;
    http_parser_init(&parser, HTTP_REQUEST);
    require(http_parser_execute(&parser, &settings, text, size) == size, "parse");
}
