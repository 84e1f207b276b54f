// The names by which passes know functions and variables.
#pragma once

#include "value_types.h"

namespace sidepass {

inline bool is_parsing() { return symtab->state == PARSING; }

// Whether GCC may already have drawn conclusions from knowing every use of a private symbol.
inline bool is_after_ipa() { return in_lto_p || symtab->state > IPA_SSA; }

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

// A name goes into assembly as it is, so it must be harmless there.
inline void require_plain_name(const std::string &name) {
    auto is_plain = [](char c) { return ISALNUM(c) || c == '_' || c == '.' || c == '$'; };
    if (name.empty() || ISDIGIT(name[0]) || !std::all_of(name.begin(), name.end(), is_plain))
        throw Refusal{"'" + name + "' is not a name that the assembler takes"};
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

    // The unit may not have been parsed yet, so the function is looked for when it is first used.
    void declare(const std::string &name, tree type) {
        require_plain_name(name);
        auto [entry, is_new] = signatures.try_emplace(name, type);
        if (is_new) declared[name] = rooted(type);
        if (!fits(entry->second, type))
            throw Refusal{"'" + name + "' was declared before, with another type"};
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
    std::unordered_map<std::string, tree> signatures, declared;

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

    static tree resolve(const std::string &name, tree type) {
        symtab_node *node = defined_as(name);
        tree decl = node ? node->decl : builtin_named(name);
        if (!decl) return external(name, type);
        if (TREE_CODE(decl) != FUNCTION_DECL || !fits(TREE_TYPE(decl), type))
            throw Refusal{"the unit has '" + name + "' with another type than the pass declares"};
        return decl;
    }

    static tree external(const std::string &name, tree type) {
        tree decl = build_fn_decl(name.c_str(), type);
        SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
        DECL_IGNORED_P(decl) = true;
        return decl;
    }

    // Calling memset by its built-in lets GCC expand it.
    static tree builtin_named(const std::string &name) {
        for (built_in_function code :
             {BUILT_IN_MEMSET, BUILT_IN_MEMCPY, BUILT_IN_MEMMOVE, BUILT_IN_MEMCMP})
            if (tree decl = builtin_decl_implicit(code);
                decl && text_of(DECL_NAME(decl)) == "__builtin_" + name)
                return decl;
        return nullptr;
    }

    // Whether a function of type `real` can be called as `wanted`. A result may be ignored.
    static bool fits(tree real, tree wanted) {
        if (!VOID_TYPE_P(TREE_TYPE(wanted)) && !same_scalar(TREE_TYPE(real), TREE_TYPE(wanted)))
            return false;
        if (AGGREGATE_TYPE_P(TREE_TYPE(real))) return false;
        tree takes = TYPE_ARG_TYPES(real), given = TYPE_ARG_TYPES(wanted);
        for (; takes && !VOID_TYPE_P(TREE_VALUE(takes));
             takes = TREE_CHAIN(takes), given = TREE_CHAIN(given))
            if (!same_scalar(TREE_VALUE(takes), TREE_VALUE(given))) return false;
        return !takes || VOID_TYPE_P(TREE_VALUE(given));
    }
};

} // namespace sidepass
