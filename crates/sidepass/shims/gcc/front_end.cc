// Listens to the C parser, for the passes that read its syntax or lay out its structs.
//
// Plugin events come too late for both, so this wraps hooks that GCC has for targets and debuggers.
//
// OFFERS: LAYOUT SYNTAX
// BUILT: on first need

#include "parts.h"
#include "syntax.h"
#include "tokens.h"

// lto1 has neither.
extern bool flag_pch_preprocess __attribute__((weak));
extern const char *pch_file __attribute__((weak));

namespace sidepass::front_end {

using Seen = wire::ObservationKind;

inline SyntaxWriter *writer;
inline gcc_debug_hooks debug, wrapped_debug;
inline void (*parse_file)();
inline decltype(targetm.verify_type_context) verify_type_context;
inline decltype(targetm.invalid_conversion) invalid_conversion;
inline decltype(targetm.invalid_unary_op) invalid_unary_op;
inline decltype(targetm.invalid_binary_op) invalid_binary_op;

inline bool lays_out(size_t pass) {
    return session->setup.passes[pass].wants & wire::wants::Layout;
}

// A struct's debug information is written as its definition ends, so the layout must change first.
inline void defined_type(tree decl, int is_local) {
    tree type = decl ? TREE_TYPE(decl) : nullptr;
    bool is_definition = type && RECORD_OR_UNION_TYPE_P(type) && COMPLETE_TYPE_P(type) &&
                         TYPE_STUB_DECL(type) == decl && is_parsing();
    if (!is_definition) return debug.type_decl(decl, is_local);
    Layouts &layouts = host->layouts;
    layouts.note_definition(type);
    if (writer) writer->observe(Seen::Definition, type, type, DECL_SOURCE_LOCATION(decl));
    layouts.open = type;
    for (size_t pass = 0; pass < session->setup.passes.size(); pass++)
        // A precompiled header is used only by compiles without the pass.
        if (lays_out(pass) && TREE_CODE(type) == RECORD_TYPE && !pch_file)
            session->notify(pass, wire::event::Layout{host->program.id_of(type)});
    layouts.open = nullptr;
    debug.type_decl(decl, is_local);
    layouts.close();
}

inline void parse() {
    std::optional<TokenReader> reader;
    if (session->wants(wire::events::Tokens)) reader.emplace(parse_file);
    parse_file();
    host->layouts.drop_ranks();
    if (seen_error() && host->layouts.has_reordered())
        inform(UNKNOWN_LOCATION, "%s",
               "sidepass has reordered structs of this file; if an error is about a size or an "
               "offset, plan again or pin the struct");
    if (seen_error()) return;
    if (reader) session->broadcast(wire::events::Tokens, wire::event::Tokens{reader->finish()});
    if (writer) {
        for (asm_node *node = symtab->first_asm_symbol(); node;
             node = static_cast<asm_node *>(node->next))
            writer->add_assembly(node->asm_str);
        writer->flush();
        session->broadcast(wire::events::Syntax, wire::event::ParsedUnit{});
    }
    host->layouts.sort_by_offset();
}

inline void parsed_function(void *decl) {
    if (!seen_error()) writer->send(static_cast<tree>(decl));
}

inline void parsed_declaration(void *data) {
    tree decl = static_cast<tree>(data);
    if (seen_error() || current_function_decl || !VAR_OR_FUNCTION_DECL_P(decl) ||
        (!VAR_P(decl) && DECL_SAVED_TREE(decl)))
        return;
    bool says_more_than_its_type =
        VAR_P(decl) ? !DECL_EXTERNAL(decl) || DECL_ATTRIBUTES(decl) : bool(DECL_ATTRIBUTES(decl));
    if (says_more_than_its_type && !(DECL_EXTERNAL(decl) && is_from_system(decl)))
        writer->send(decl);
}

inline void observe_expressions() {
    verify_type_context = targetm.verify_type_context;
    targetm.verify_type_context = [](location_t place, type_context_kind context, const_tree type,
                                     bool is_silent) {
        if (context == TCTX_SIZEOF) writer->observe(Seen::SizeOf, type, type, place);
        return !verify_type_context || verify_type_context(place, context, type, is_silent);
    };
    invalid_conversion = targetm.invalid_conversion;
    targetm.invalid_conversion = [](const_tree from, const_tree to) {
        if (POINTER_TYPE_P(from) && from != to)
            writer->observe(Seen::Conversion, from, to, input_location);
        return invalid_conversion(from, to);
    };
    invalid_unary_op = targetm.invalid_unary_op;
    targetm.invalid_unary_op = [](int code, const_tree type) {
        if (code == ADDR_EXPR) writer->observe(Seen::AddressOf, type, type, input_location);
        return invalid_unary_op(code, type);
    };
    invalid_binary_op = targetm.invalid_binary_op;
    targetm.invalid_binary_op = [](int code, const_tree left, const_tree right) {
        if (POINTER_TYPE_P(left) && POINTER_TYPE_P(right) &&
            (code == MINUS_EXPR || TREE_CODE_CLASS(code) == tcc_comparison))
            writer->observe(Seen::Relation, left, right, input_location);
        else if ((code == PLUS_EXPR || code == MINUS_EXPR) &&
                 (POINTER_TYPE_P(left) || POINTER_TYPE_P(right)))
            writer->observe(Seen::Arithmetic, POINTER_TYPE_P(left) ? left : right,
                            POINTER_TYPE_P(left) ? right : left, input_location);
        return invalid_binary_op(code, left, right);
    };
}

// GCC has chosen its debug hooks only by the start of the unit.
inline void start(void *) {
    wrapped_debug = debug = *debug_hooks;
    wrapped_debug.type_decl = defined_type;
    debug_hooks = &wrapped_debug;
    parse_file = std::exchange(lang_hooks.parse_file, parse);
    // A precompiled header would bring in structs and code that no pass has seen.
    cpp_get_callbacks(parse_in)->valid_pch = nullptr;
    if (writer) observe_expressions();
}

inline void say_not_c(void *) {
    for (const wire::PassSetup &pass : session->setup.passes)
        if (pass.wants & wire::wants::Layout ||
            pass.events & (wire::events::Syntax | wire::events::Tokens))
            fprintf(stderr, "sidepass: note: pass '%s' did nothing in %s: it works only on C\n",
                    pass.name.c_str(), main_input_filename);
}

inline void install() {
    if (!lang_GNU_C() && strcmp(lang_hooks.name, "GNU GIMPLE") != 0)
        on<say_not_c>(PLUGIN_START_UNIT);
    bool is_wanted = session->wants(wire::events::Syntax);
    if (is_wanted && lang_GNU_C()) {
        writer = new SyntaxWriter;
        on<parsed_function>(PLUGIN_PRE_GENERICIZE);
        on<parsed_declaration>(PLUGIN_FINISH_DECL);
    }
    is_wanted |= session->wants(wire::events::Tokens);
    for (size_t pass = 0; pass < session->setup.passes.size(); pass++) is_wanted |= lays_out(pass);
    if (!is_wanted || !lang_GNU_C()) return;
    on<start>(PLUGIN_START_UNIT);
    // -save-temps preprocesses apart, and would have the compile load a precompiled header.
    flag_pch_preprocess = false;
}

} // namespace sidepass::front_end

sidepass::Part *sidepass::new_front_end(Program &program, Session &running) {
    host = new FrontHost(program);
    session = &running;
    front_end::install();
    return host;
}
