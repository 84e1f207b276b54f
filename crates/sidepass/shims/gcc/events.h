// Tells passes what the front end and the pass manager are doing.
#pragma once

#include "function.h"

// lto1 has no front end, and must still be able to load the shim.
extern void c_register_pragma_with_data(const char *, const char *, pragma_handler_2arg, void *)
    __attribute__((weak));
extern cpp_ttype pragma_lex(tree *, location_t *) __attribute__((weak));
extern const char *cpp_type2name(cpp_ttype, unsigned char) __attribute__((weak));

namespace sidepass {

class Events {
  public:
    Events(Program &program, Session &session) : program(program), session(session) {
        namespace wanted = wire::events;
        namespace event = wire::event;
        only = this;
        on<&Events::register_attributes>(PLUGIN_ATTRIBUTES, this);
        on<&Events::register_pragmas>(PLUGIN_PRAGMAS, this);
        if (session.wants(wanted::Include)) on<&Events::included>(PLUGIN_INCLUDE_FILE, this);
        if (session.wants(wanted::Type)) on<&Events::finished_type>(PLUGIN_FINISH_TYPE, this);
        if (session.wants(wanted::Declaration))
            on<&Events::declared<wanted::Declaration, event::Declaration>>(PLUGIN_FINISH_DECL,
                                                                           this);
        if (session.wants(wanted::ParsedFunction))
            on<&Events::declared<wanted::ParsedFunction, event::ParsedFunction>>(
                PLUGIN_PRE_GENERICIZE, this);
        if (session.wants(wanted::EachPass)) on<&Events::enter_pass>(PLUGIN_PASS_EXECUTION, this);
        if (session.wants(wanted::Ipa)) {
            on<&Events::around_ipa<event::BeforeIpa>>(PLUGIN_ALL_IPA_PASSES_START, this);
            on<&Events::around_ipa<event::AfterIpa>>(PLUGIN_ALL_IPA_PASSES_END, this);
        }
        if (session.wants(wanted::AllPasses)) {
            on<&Events::around_all_passes<event::BeforeAllPasses>>(PLUGIN_ALL_PASSES_START, this);
            on<&Events::around_all_passes<event::AfterAllPasses>>(PLUGIN_ALL_PASSES_END, this);
        }
    }

    // False under -E, and while GCC is still setting itself up.
    bool unit_has_begun = false;

    void leave_pass() {
        if (auto event = std::exchange(running_pass, std::nullopt))
            session.broadcast(wire::events::EachPass, *event);
    }

  private:
    // GCC gives the handler of an attribute no data.
    static inline Events *only;
    Program &program;
    Session &session;
    std::unordered_set<unsigned> reported;

    bool is_usable(tree node) {
        return unit_has_begun && node && node != error_mark_node && !seen_error();
    }

    void included(void *file) {
        const char *path = static_cast<const char *>(file);
        // GCC also reports each return to a file, and its own pseudo-files.
        if (unit_has_begun && LINEMAPS_LAST_ORDINARY_MAP(line_table)->reason == LC_ENTER &&
            path[0] != '<')
            session.broadcast(wire::events::Include, wire::event::Include{path});
    }

    void finished_type(void *data) {
        tree type = static_cast<tree>(data);
        // GCC calls back for every mention of a tag.
        if (is_usable(type) && TYPE_P(type) && COMPLETE_TYPE_P(type) &&
            reported.insert(TYPE_UID(TYPE_MAIN_VARIANT(type))).second)
            session.broadcast(wire::events::Type, wire::event::Type{program.id_of(type)});
    }

    template <u32 Events, class Event> void declared(void *data) {
        tree decl = static_cast<tree>(data);
        // The C parser also calls back for each field, and for its own unnamed helpers.
        if (!is_usable(decl) || TREE_CODE(decl) == FIELD_DECL || !DECL_NAME(decl)) return;
        session.broadcast(Events, Event{program.describe(decl)});
        program.symbols.leave_function();
    }

    // ---- Pragmas and attributes

    static std::string token_text(cpp_ttype kind, tree value) {
        if (!value) return cpp_type2name(kind, 0);
        if (TREE_CODE(value) == IDENTIFIER_NODE) return text_of(value);
        if (TREE_CODE(value) == STRING_CST) return TREE_STRING_POINTER(value);
        char number[64] = "";
        if (TREE_CODE(value) == INTEGER_CST) return std::to_string(TREE_INT_CST_LOW(value));
        if (TREE_CODE(value) == REAL_CST)
            real_to_decimal(number, TREE_REAL_CST_PTR(value), sizeof number, 17, true);
        return number;
    }

    using PragmaName = std::pair<std::string, std::string>;

    static void met_pragma(cpp_reader *, void *data) {
        const PragmaName &name = *static_cast<const PragmaName *>(data);
        wire::event::Pragma event{name.first + " " + name.second, {}, location_of(input_location)};
        tree value = nullptr;
        for (cpp_ttype kind; (kind = pragma_lex(&value, nullptr)) != CPP_EOF; value = nullptr)
            event.tokens.push_back(token_text(kind, value));
        only->session.notify_registered(event);
    }

    void register_pragmas(void *) {
        std::unordered_set<std::string> registered;
        for (wire::PassSetup &pass : session.setup.passes)
            for (PragmaName &name : pass.pragmas)
                if (registered.insert(name.first + " " + name.second).second)
                    c_register_pragma_with_data(name.first.empty() ? nullptr : name.first.c_str(),
                                                name.second.c_str(), met_pragma, &name);
    }

    static tree met_attribute(tree *subject, tree name, tree args, int, bool *) {
        tree node = *subject;
        std::string subject_name = DECL_P(node)      ? source_name(node)
                                   : TYPE_NAME(node) ? text_of(TYPE_IDENTIFIER(node))
                                                     : "";
        wire::Location place =
            location_of(DECL_P(node) ? DECL_SOURCE_LOCATION(node) : input_location);
        wire::event::Attribute event{text_of(name), only->program.arguments(args), subject_name,
                                     place};
        only->session.notify_registered(event);
        return nullptr;
    }

    void register_attributes(void *) {
        auto add = [](const char *name, decltype(attribute_spec::handler) handler) {
            if (!lookup_attribute_spec(get_identifier(name)))
                register_attribute(
                    new attribute_spec{name, 0, -1, false, false, false, false, handler, nullptr});
        };
        add(skip_attribute, nullptr);
        for (const wire::PassSetup &pass : session.setup.passes)
            for (const std::string &name : pass.attributes) add(name.c_str(), met_attribute);
    }

    // ---- The pass manager

    std::string current_function() { return program.symbols.name_of(current_function_decl); }

    // GCC has no callback after a pass, so that event is sent just before whatever comes next.
    std::optional<wire::event::AfterPass> running_pass;

    void enter_pass(void *data) {
        leave_pass();
        const opt_pass &pass = *static_cast<opt_pass *>(data);
        if (!pass.name || pass.tv_id == TV_PLUGIN_RUN) return;
        running_pass = {pass.name + (pass.name[0] == '*'), std::nullopt};
        if (current_function_decl) running_pass->function = current_function();
        session.broadcast(wire::events::EachPass,
                          wire::event::BeforePass{running_pass->pass, running_pass->function});
    }

    template <class Event> void around_ipa(void *) {
        leave_pass();
        session.broadcast(wire::events::Ipa, Event{});
    }

    template <class Event> void around_all_passes(void *) {
        leave_pass();
        session.broadcast(wire::events::AllPasses, Event{current_function()});
    }
};

} // namespace sidepass
