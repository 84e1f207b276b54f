// What the front end's hooks share. GCC gives those no data, so it is global.
#pragma once

#include "layout.h"
#include "program.h"

namespace sidepass {

class FrontHost final : public Part {
  public:
    explicit FrontHost(Program &program) : program(program) {}

    Program &program;
    Layouts layouts;

    bool answer(const wire::Query &query, Writer &out) override {
        namespace q = wire::query;
        if (auto asked = query.as<q::Definition>()) {
            out.put(definition_of(program.type_with(asked->ty)));
        } else if (auto asked = query.as<q::ReorderFields>()) {
            Layouts::Places places;
            for (u64 position : asked->order) places.emplace_back(position, 0);
            layouts.reorder(program.type_with(asked->ty), places);
        } else if (auto asked = query.as<q::SpreadFields>()) {
            layouts.reorder(program.type_with(asked->ty), asked->places);
        } else {
            return false;
        }
        return true;
    }

  private:
    wire::Definition definition_of(tree spelling) {
        wire::Definition found = program.definition_of(spelling);
        found.flags |= layouts.flags_of(TYPE_MAIN_VARIANT(spelling));
        return found;
    }
};

inline FrontHost *host;
inline Session *session;

template <void (*Handler)(void *)> void on(plugin_event event) {
    register_callback("sidepass", event, [](void *data, void *) { Handler(data); }, nullptr);
}

} // namespace sidepass
