// Everything that differs between the supported versions of GCC.
#pragma once

namespace sidepass::compat {

inline void suppress_warnings(gimple *statement) {
#if GCCPLUGIN_VERSION_MAJOR >= 12
    suppress_warning(statement);
#else
    gimple_set_no_warning(statement, true);
#endif
}

inline void add_exception_edge(gimple *statement) { make_eh_edges(statement); }

inline void verify_statements(function *fun) { verify_gimple_in_cfg(fun, true); }

inline tree string_literal(const std::string &bytes) { return build_string_literal(bytes.size(), bytes.data()); }

// Makes a summary say that its function may do anything.
inline void forget_effects(modref_summary &summary, [[maybe_unused]] tree function) {
    summary.loads->collapse();
    summary.stores->collapse();
    summary.arg_flags.release();
    summary.writes_errno = true;
#if GCCPLUGIN_VERSION_MAJOR >= 12
    summary.retslot_flags = summary.static_chain_flags = 0;
    summary.side_effects = summary.nondeterministic = summary.calls_interposable = true;
    summary.finalize(function);
#endif
}

// While one of these lives, an internal error of GCC calls `handler` with its text. That must not return.
class InternalErrorTrap {
  public:
    explicit InternalErrorTrap(void (*handler)(const char *))
        : hook(global_dc->internal_error), aborts(global_dc->abort_on_error) {
        current = handler;
        global_dc->internal_error = [](auto *, const char *format, va_list *args) {
            // GCC's own directives, such as %qs, are not printf's.
            current(strstr(format, "%q") || strstr(format, "%<") ? format : xvasprintf(format, *args));
        };
        // Otherwise GCC bails out before the hook, as its verifiers have printed errors by then.
        global_dc->abort_on_error = true;
    }
    ~InternalErrorTrap() {
        global_dc->internal_error = hook;
        global_dc->abort_on_error = aborts;
    }

  private:
    static inline void (*current)(const char *);
    decltype(global_dc->internal_error) hook;
    bool aborts;
};

} // namespace sidepass::compat
