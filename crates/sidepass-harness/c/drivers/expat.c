/* Parses XML into events. */
#include "rounds.h"
#include <expat.h>

static void on_start(void *context, const char *name, const char **attributes) {
    (void)context, mix(name[0]);
    for (; *attributes; attributes++)
        if (is_first_round) mix_text(*attributes, strlen(*attributes));
}

static void on_text(void *context, const char *text, int size) { (void)context, mix_text(text, size); }

static void one_round(const char *text, size_t size) {
    XML_Parser parser = XML_ParserCreate(NULL);
    XML_SetHashSalt(parser, 1);
    XML_SetStartElementHandler(parser, on_start);
    XML_SetCharacterDataHandler(parser, on_text);
    require(XML_Parse(parser, text, (int)size, 1) == XML_STATUS_OK, "parse");
    XML_ParserFree(parser);
}
