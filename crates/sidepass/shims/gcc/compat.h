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

inline void add_exception_edge(gimple *statement) {
#if GCCPLUGIN_VERSION_MAJOR >= 14
    make_eh_edge(statement);
#else
    make_eh_edges(statement);
#endif
}

inline void verify_statements(function *fun) { verify_gimple_in_cfg(fun, true); }

inline tree string_literal(const std::string &bytes) {
    return build_string_literal(bytes.size(), bytes.data());
}

// The bytes of a member of an initialiser, if it stands for a run of an array's elements.
inline std::string_view packed_elements([[maybe_unused]] tree member) {
#if GCCPLUGIN_VERSION_MAJOR >= 15
    if (TREE_CODE(member) == RAW_DATA_CST)
        return {RAW_DATA_POINTER(member), size_t(RAW_DATA_LENGTH(member))};
#endif
    return {};
}

// The attribute came with GCC 15.
inline bool has_musttail([[maybe_unused]] function *body) {
#if GCCPLUGIN_VERSION_MAJOR >= 15
    return body->has_musttail;
#else
    return false;
#endif
}

// Whether a clobber starts or ends an object, or its storage.
inline int clobber_kind([[maybe_unused]] tree clobber) {
#if GCCPLUGIN_VERSION_MAJOR >= 12
    return CLOBBER_KIND(clobber);
#else
    return 0;
#endif
}

// The least and the greatest value that GCC has recorded for an integer, in its own type.
inline std::pair<tree, tree> range_of(tree name) {
    tree type = TREE_TYPE(name);
    wide_int least = wi::min_value(TYPE_PRECISION(type), TYPE_SIGN(type)),
             greatest = wi::max_value(TYPE_PRECISION(type), TYPE_SIGN(type));
#if GCCPLUGIN_VERSION_MAJOR >= 12
    int_range<2> range;
    if (get_global_range_query()->range_of_expr(range, name) && !range.undefined_p())
        least = range.lower_bound(), greatest = range.upper_bound();
#else
    if (wide_int low, high; get_range_info(name, &low, &high) == VR_RANGE)
        least = low, greatest = high;
#endif
    return {wide_int_to_tree(type, least), wide_int_to_tree(type, greatest)};
}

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

// What GCC does on an internal error.
struct InternalErrorPolicy {
    void (*hook)(std::remove_pointer_t<decltype(global_dc)> *, const char *, va_list *);
    bool aborts;

    // Puts this policy in force, and becomes the one that it replaced.
    void swap_in() {
#if GCCPLUGIN_VERSION_MAJOR >= 16
        // GCC's own cannot be read, so one that does the same stands in for it.
        global_dc->set_internal_error_callback(
            std::exchange(hook, [](auto *, const char *, va_list *) { warn_if_plugins(); }));
        global_dc->set_abort_on_error(std::exchange(aborts, false));
#elif GCCPLUGIN_VERSION_MAJOR >= 14
        std::swap(hook, global_dc->m_internal_error);
        std::swap(aborts, global_dc->m_abort_on_error);
#else
        std::swap(hook, global_dc->internal_error);
        std::swap(aborts, global_dc->abort_on_error);
#endif
    }
};

// While one of these lives, an internal error of GCC calls `handler` with its text. That must not
// return.
class InternalErrorTrap {
  public:
    explicit InternalErrorTrap(void (*handler)(const char *)) {
        current = handler;
        policy.hook = [](auto *, const char *format, va_list *args) {
            // GCC's own directives, such as %qs, are not printf's.
            current(strstr(format, "%q") || strstr(format, "%<") ? format
                                                                 : xvasprintf(format, *args));
        };
        // Otherwise GCC bails out before the hook, as its verifiers have printed errors by then.
        policy.aborts = true;
        policy.swap_in();
    }
    ~InternalErrorTrap() { policy.swap_in(); }

  private:
    static inline void (*current)(const char *);
    InternalErrorPolicy policy;
};

} // namespace sidepass::compat
