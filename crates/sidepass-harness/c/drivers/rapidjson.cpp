/* Parses JSON into a tree, and prints the tree. */
#include "rounds.h"
#include <rapidjson/document.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

static void one_round(const char *text, size_t) {
    rapidjson::Document tree;
    require(!tree.Parse(text).HasParseError(), "parse");
    rapidjson::StringBuffer printed;
    rapidjson::Writer<rapidjson::StringBuffer> writer(printed);
    require(tree.Accept(writer), "print");
    mix_text(printed.GetString(), printed.GetSize());
}
