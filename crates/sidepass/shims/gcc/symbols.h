// The names by which passes know functions and variables.
#pragma once

#include "value_types.h"

namespace sidepass {

inline bool is_parsing() { return symtab->state == PARSING; }

// Whether GCC may already have drawn conclusions from knowing every use of a private symbol.
inline bool is_after_ipa() { return in_lto_p || symtab->state > IPA_SSA; }

inline bool is_from_system(tree decl) {
    location_t place = DECL_SOURCE_LOCATION(decl);
    return LOCATION_LOCUS(place) <= BUILTINS_LOCATION || expand_location(place).sysp;
}

inline bool is_in_frame(tree decl) {
    return TREE_CODE(decl) == PARM_DECL || TREE_CODE(decl) == RESULT_DECL ||
           (VAR_P(decl) && !is_global_var(decl));
}

// GCC specializes a private symbol for the uses that it has seen.
inline void require_open_to_new_uses(tree decl) {
    symtab_node *node = is_in_frame(decl) ? nullptr : symtab_node::get(decl);
    if (!is_after_ipa() || !node || !node->definition || node->externally_visible ||
        node->force_output)
        return;
    if (VAR_P(decl) ? !TREE_ADDRESSABLE(decl) : !node->address_taken)
        throw Refusal{"'" + text_of(DECL_NAME(decl)) +
                      "' is private, so only an early pass can give it new uses"};
}

// The name in the source. A clone has its original's, and a constructor its class's.
inline std::string source_name(tree decl) {
    if (TREE_CODE(decl) != FUNCTION_DECL) return text_of(DECL_NAME(decl));
    for (int step = 0; step < 8 && DECL_ABSTRACT_ORIGIN(decl); step++)
        decl = DECL_ABSTRACT_ORIGIN(decl);
    tree owner = DECL_CONTEXT(decl);
    if ((DECL_CXX_CONSTRUCTOR_P(decl) || DECL_CXX_DESTRUCTOR_P(decl)) && owner && TYPE_P(owner) &&
        TYPE_NAME(owner))
        return (DECL_CXX_DESTRUCTOR_P(decl) ? "~" : "") + text_of(TYPE_IDENTIFIER(owner));
    std::string name = text_of(DECL_NAME(decl));
    return name.substr(0, name.find('.', 1));
}

inline void promise(tree decl, u32 callee_flags) {
    using namespace wire::callee_flags;
    TREE_THIS_VOLATILE(decl) = (callee_flags & NoReturn) != 0;
    DECL_PURE_P(decl) = callee_flags & Pure && !(callee_flags & (NoReturn | MayThrow));
    if (callee_flags & Cold)
        DECL_ATTRIBUTES(decl) = tree_cons(get_identifier("cold"), nullptr, DECL_ATTRIBUTES(decl));
}

class Symbols {
  public:
    const std::string &name_of(tree decl) {
        bool is_local = is_in_frame(decl) || !VAR_OR_FUNCTION_DECL_P(decl);
        Scope &scope = is_local ? frame : unit;
        auto [entry, is_new] = scope.names.try_emplace(decl);
        std::string &name = entry->second;
        if (is_local && is_new) {
            name = source_name(decl) + "#" + std::to_string(scope.names.size());
            scope.decls[name] = decl;
        } else if (is_new || (!is_parsing() && provisional.erase(decl))) {
            name = name_global(rooted(decl));
        }
        return name;
    }

    // Locals have names only until the next function, or the next event.
    void leave_function() { frame = Scope(); }

    // Throws if there is none.
    tree find(const std::string &name) {
        if (auto local = frame.decls.find(name); local != frame.decls.end()) return local->second;
        if (auto wish = declared.find(name); wish != declared.end() && !is_parsing()) {
            unit.decls[name] = rooted(resolve(name, wish->second));
            declared.erase(wish);
        }
        if (auto global = unit.decls.find(name); global != unit.decls.end()) return global->second;
        if (symtab_node *node = defined_as(name)) return node->decl;
        if (auto wish = declared.find(name); wish != declared.end())
            return rooted(external(name, wish->second));
        throw Refusal{"there is no symbol '" + name + "'"};
    }

    tree find_or_declare(const std::string &name, tree type) {
        if (unit.decls.count(name) || declared.count(name) || defined_as(name)) return find(name);
        require_plain_name(name);
        return unit.decls[name] = rooted(external(name, {type, 0}));
    }

    // The unit may not have been parsed yet, so the function is looked for when it is first used.
    // `promises` are its callee_flags.
    void declare(const std::string &name, tree type, u32 promises) {
        require_plain_name(name);
        auto [entry, is_new] = signatures.try_emplace(name, type);
        if (is_new) declared[name] = {rooted(type), promises};
        if (!fits(entry->second, type))
            throw Refusal{"'" + name + "' was declared before, with another type"};
    }

    // GCC forgets a function that the unit declares and never calls. This keeps those prototypes
    // that a pass could not guess.
    void note_prototype(tree decl) {
        if (!decl || TREE_CODE(decl) != FUNCTION_DECL || !TREE_PUBLIC(decl) || !DECL_NAME(decl) ||
            TREE_CODE(TREE_TYPE(decl)) != FUNCTION_TYPE)
            return;
        bool is_unusual = stdarg_p(TREE_TYPE(decl));
        for (tree param = TYPE_ARG_TYPES(TREE_TYPE(decl)); param; param = TREE_CHAIN(param))
            is_unusual |=
                INTEGRAL_TYPE_P(TREE_VALUE(param)) && TYPE_PRECISION(TREE_VALUE(param)) < 32;
        if (is_unusual) prototypes[text_of(DECL_NAME(decl))] = rooted(TREE_TYPE(decl));
    }

    // Whether a function's type is the unit's word, and not only a pass's.
    bool has_own_prototype(tree decl) const {
        return prototype_p(TREE_TYPE(decl)) && !guessed.count(decl);
    }

    // A name for a new private symbol.
    std::string private_name(const std::string &stem) {
        return stem + (in_lto_p ? ".linkpass" : ".pass") + std::to_string(private_names++);
    }

    // The public symbol with this name for the linker, or a private one, once they are known.
    static symtab_node *defined_as(const std::string &name) {
        return is_parsing() ? nullptr : symtab_node::get_for_asmname(get_identifier(name.c_str()));
    }

  private:
    struct Scope {
        std::unordered_map<tree, std::string> names;
        std::unordered_map<std::string, tree> decls;
    };
    Scope unit, frame;
    // Named while parsing, before they had a name for the linker.
    std::unordered_set<tree> provisional;
    struct Wish {
        tree type;
        u32 promises;
    };
    std::unordered_map<std::string, Wish> declared;
    std::unordered_map<std::string, tree> signatures, prototypes;
    // The functions whose types came from passes.
    std::unordered_set<tree> guessed;
    size_t private_names = 0;

    std::string name_global(tree decl) {
        if (is_parsing()) provisional.insert(decl);
        // C numbers a function's private symbols as they are first asked for, so asking would show.
        bool may_ask =
            !is_parsing() && (TREE_PUBLIC(decl) || !decl_function_context(decl)) && DECL_NAME(decl);
        std::string base = source_name(decl);
        if (DECL_ASSEMBLER_NAME_SET_P(decl) || may_ask)
            base = targetm.strip_name_encoding(IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(decl)));
        // Public declarations of one name, such as memcpy and its built-in, are one symbol.
        std::string name = base;
        for (size_t suffix = unit.decls.size();; name = base + "." + std::to_string(suffix++)) {
            tree &owner = unit.decls[name];
            if (!owner || provisional.count(owner)) owner = decl;
            if (owner == decl || (TREE_PUBLIC(owner) && TREE_PUBLIC(decl))) return name;
        }
    }

    tree resolve(const std::string &name, Wish wish) {
        symtab_node *node = defined_as(name);
        tree builtin = node ? nullptr : builtin_named(name);
        // Calling memset by its built-in lets GCC expand it.
        bool is_expanded = builtin && name.rfind("mem", 0) == 0 &&
                           builtin_decl_implicit_p(DECL_FUNCTION_CODE(builtin));
        if (tree decl = node ? node->decl : is_expanded ? builtin : nullptr) {
            if (TREE_CODE(decl) != FUNCTION_DECL || !fits(TREE_TYPE(decl), wish.type))
                throw Refusal{"the unit has '" + name +
                              "' with another type than the pass declares"};
            return decl;
        }
        tree known = prototypes.count(name) ? prototypes[name]
                     : builtin              ? TREE_TYPE(builtin)
                                            : nullptr;
        if (!known || !fits(known, wish.type)) return external(name, wish);
        tree decl = external(name, {known, wish.promises});
        guessed.erase(decl);
        return decl;
    }

    tree external(const std::string &name, Wish wish) {
        tree decl = build_fn_decl(name.c_str(), wish.type);
        SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
        DECL_IGNORED_P(decl) = true;
        // Each call says for itself whether it may throw.
        TREE_NOTHROW(decl) = false;
        promise(decl, wish.promises);
        guessed.insert(decl);
        return decl;
    }

    static tree builtin_named(const std::string &name) {
        tree identifier = maybe_get_identifier(("__builtin_" + name).c_str());
        for (int code = BUILT_IN_NONE + 1; identifier && code < END_BUILTINS; code++)
            if (built_in_function builtin = built_in_function(code);
                builtin_decl_explicit_p(builtin) &&
                DECL_NAME(builtin_decl_explicit(builtin)) == identifier)
                return builtin_decl_explicit(builtin);
        return nullptr;
    }

    // Whether a function of type `real` can be called as `wanted`. A result may be ignored.
    static bool fits(tree real, tree wanted) {
        auto is_alike = [](tree a, tree b) {
            if (!AGGREGATE_TYPE_P(a)) return same_scalar(a, b);
            return AGGREGATE_TYPE_P(b) && !TREE_ADDRESSABLE(a) &&
                   constant_size(TYPE_SIZE(a)) == constant_size(TYPE_SIZE(b));
        };
        bool is_ignored = VOID_TYPE_P(TREE_TYPE(wanted)) && !AGGREGATE_TYPE_P(TREE_TYPE(real));
        if (!is_ignored && !is_alike(TREE_TYPE(real), TREE_TYPE(wanted))) return false;
        tree takes = TYPE_ARG_TYPES(real), given = TYPE_ARG_TYPES(wanted);
        for (; takes && !VOID_TYPE_P(TREE_VALUE(takes));
             takes = TREE_CHAIN(takes), given = TREE_CHAIN(given))
            if (!given || !is_alike(TREE_VALUE(takes), TREE_VALUE(given))) return false;
        return !takes || (given && VOID_TYPE_P(TREE_VALUE(given)));
    }
};

} // namespace sidepass
