// Lists the tokens that the C parser reads.
//
// The parser folds `sizeof`, `offsetof` and casts as it goes, and no hook sees a token. So a copy
// of the process preprocesses the unit first, from the same state and with no parser.
#pragma once

#include "front_host.h"

// lto1 has no preprocessor.
extern cpp_reader *parse_in __attribute__((weak));
extern cpp_callbacks *cpp_get_callbacks(cpp_reader *) __attribute__((weak));
extern const cpp_token *cpp_get_token_with_location(cpp_reader *, location_t *)
    __attribute__((weak));
extern unsigned char *cpp_token_as_text(cpp_reader *, const cpp_token *) __attribute__((weak));
extern void _cpp_backup_tokens(cpp_reader *, unsigned) __attribute__((weak));

namespace sidepass {

class TokenReader {
  public:
    // Comes just before `parse`, which the copy calls to have GCC define its macros.
    explicit TokenReader(void (*parse)()) {
        callbacks = *cpp_get_callbacks(parse_in);
        cpp_get_callbacks(parse_in)->line_change = started_line;
        cpp_get_callbacks(parse_in)->define = defined_macro;
        int ends[2];
        pid_t copy = pipe(ends) == 0 ? fork() : -1;
        if (copy < 0) fatal_error(UNKNOWN_LOCATION, "sidepass cannot start a process: %m");
        if (copy == 0) {
            output = ends[1];
            fall_silent();
            parse();
            _exit(1);
        }
        close(ends[1]);
        char block[1 << 16];
        for (ssize_t count; (count = read(ends[0], block, sizeof block)) != 0;) {
            if (count > 0) message.append(block, count);
            if (count < 0 && errno != EINTR) break;
        }
        close(ends[0]);
        waitpid(copy, nullptr, 0);
    }

    // Comes once the parser is done.
    wire::Tokens finish() {
        try {
            auto [its_trace, tokens] =
                Reader(message, wire::protocol_version).get<std::pair<u64, wire::Tokens>>();
            if (its_trace == trace) return std::move(tokens);
        } catch (const Refusal &) {
        }
        return {};
    }

  private:
    std::string message;
    static inline cpp_callbacks callbacks;
    // In the copy, where its tokens go.
    static inline int output = -1;
    // A hash of the user's lines that were read. The parser's pragmas can define macros, and the
    // copy obeys none of them.
    static inline u64 trace;

    static void note(location_t place) {
        if (expanded_location at = expand_location(place); !at.sysp) trace = trace * 31 + at.line;
    }

    static void defined_macro(cpp_reader *reader, location_t place, cpp_hashnode *name) {
        if (strncmp(reinterpret_cast<const char *>(NODE_NAME(name)), "__", 2) != 0) note(place);
        if (callbacks.define) callbacks.define(reader, place, name);
    }

    static void started_line(cpp_reader *reader, const cpp_token *token, int is_in_arguments) {
        static bool is_listing = false;
        // What `-imacros` reads comes before the file's scope, and is thrown away.
        if (output >= 0 && !is_listing && lang_hooks.decls.global_bindings_p())
            is_listing = true, list(token);
        if (token->type != CPP_EOF && token->type != CPP_PRAGMA) note(token->src_loc);
        if (callbacks.line_change) callbacks.line_change(reader, token, is_in_arguments);
    }

    // The copy must leave no trace in any file, and say nothing to any server.
    static void fall_silent() {
        dup2(open("/dev/null", O_WRONLY), STDERR_FILENO);
        for (int crash : {SIGSEGV, SIGBUS, SIGABRT, SIGILL, SIGFPE}) signal(crash, SIG_DFL);
        atexit([] { _exit(1); });
        flag_plugin_added = false;
        debug_hooks = &do_nothing_debug_hooks;
        cpp_get_callbacks(parse_in)->diagnostic = [](auto...) { return false; };
        cpp_get_callbacks(parse_in)->ident = nullptr;
        cpp_get_callbacks(parse_in)->def_pragma = nullptr;
    }

    struct List {
        wire::Tokens unit{};
        Strings words;
        std::map<std::pair<const char *, bool>, u32> files;

        wire::Position position_of(const expanded_location &at) {
            auto [file, is_new] = files.try_emplace({at.file, at.sysp}, files.size());
            if (is_new) unit.files.emplace_back(at.file ? at.file : "", at.sysp);
            return {file->second, u32(at.line), u32(at.column)};
        }

        void add(const cpp_token &token, location_t place) {
            if (token.type == CPP_PADDING) return;
            if (token.type == CPP_PRAGMA && token.val.pragma == PRAGMA_GCC_PCH_PREPROCESS) _exit(1);
            wire::Token &added = unit.tokens.emplace_back();
            added.word = words.id(spelling_of(token));
            added.at = position_of(expand_location(place));
            if (!linemap_location_from_macro_expansion_p(line_table, place)) return;
            location_t start = linemap_lookup(line_table, place)->start_location;
            added.from_macro = {u32(start), position_of(expand_location_to_spelling_point(place))};
        }
    };

    static std::string spelling_of(const cpp_token &token) {
        if (token.type == CPP_PRAGMA) return "#pragma";
        if (token.type == CPP_PRAGMA_EOL) return "";
#if GCCPLUGIN_VERSION_MAJOR >= 15
        // A run of the numbers of an `#embed`.
        if (token.type == CPP_EMBED) return "#embed";
#endif
        return reinterpret_cast<const char *>(cpp_token_as_text(parse_in, &token));
    }

    [[noreturn]] static void list(const cpp_token *first) {
        List list;
        if (first->type == CPP_PRAGMA)
            list.add(*first, first->src_loc);
        else
            _cpp_backup_tokens(parse_in, 1);
        location_t place;
        for (const cpp_token *token;
             (token = cpp_get_token_with_location(parse_in, &place))->type != CPP_EOF;)
            list.add(*token, place);
        list.unit.words = std::move(list.words.all);
        for (tree type : {short_integer_type_node, integer_type_node, long_integer_type_node,
                          long_long_integer_type_node, ptr_type_node, long_double_type_node})
            list.unit.sizes.push_back(int_size_in_bytes(type));
        list.unit.is_char_signed = !TYPE_UNSIGNED(char_type_node);
        Writer out(wire::protocol_version);
        out.put(trace);
        out.put(list.unit);
        FILE *pipe = fdopen(output, "w");
        fwrite(out.bytes.data(), 1, out.bytes.size(), pipe);
        _exit(fclose(pipe) != 0);
    }
};

} // namespace sidepass
