// Adds functions to the unit: empty ones, and copies with other parameters.
#pragma once

#include "new_calls.h"
#include "constants.h"

namespace sidepass {

inline tree create_function(const wire::query::CreateFunction &wish, Program &program) {
    require_plain_name(wish.name);
    require_scalar_prototype(wish.prototype);
    tree type = type_of(wish.prototype, program), result = TREE_TYPE(type);
    tree decl = build_fn_decl(program.symbols.private_name(wish.name).c_str(), type);
    SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
    DECL_SOURCE_LOCATION(decl) = BUILTINS_LOCATION;
    DECL_EXTERNAL(decl) = TREE_PUBLIC(decl) = false;
    TREE_STATIC(decl) = TREE_USED(decl) = DECL_IGNORED_P(decl) = true;
    promise(decl, wish.prototype.flags);
    TREE_NOTHROW(decl) = !(wish.prototype.flags & wire::callee_flags::MayThrow);
    DECL_RESULT(decl) = build_decl(BUILTINS_LOCATION, RESULT_DECL, nullptr, result);
    DECL_CONTEXT(DECL_RESULT(decl)) = decl;
    tree *link = &DECL_ARGUMENTS(decl);
    for (tree param = TYPE_ARG_TYPES(type); param != void_list_node; param = TREE_CHAIN(param)) {
        *link = build_decl(BUILTINS_LOCATION, PARM_DECL, nullptr, TREE_VALUE(param));
        DECL_ARG_TYPE(*link) = TREE_VALUE(param);
        DECL_CONTEXT(*link) = decl;
        link = &DECL_CHAIN(*link);
    }

    gimple_stmt_iterator body =
        gsi_last_bb(init_lowered_empty_function(decl, true, profile_count::uninitialized()));
    gsi_insert_after(&body,
                     gimple_build_return(VOID_TYPE_P(result) ? nullptr : build_zero_cst(result)),
                     GSI_NEW_STMT);
    update_ssa(TODO_update_ssa);
    free_dominance_info(CDI_DOMINATORS);
    set_cfun(nullptr);
    current_function_decl = nullptr;
    cgraph_node::add_new_function(decl, true);
    symtab->process_new_functions();
    cgraph_node::get(decl)->force_output = false;
    return decl;
}

// A copy would define a label twice, or hand on other arguments than the original was given.
inline bool must_stay_unique(function *fun) {
    bool found = false;
    for_each_statement(
        [&](gimple *statement) {
            gasm *assembly = dyn_cast<gasm *>(statement);
            found |= assembly && defines_label(gimple_asm_string(assembly));
            found |= gimple_call_builtin_p(statement, BUILT_IN_APPLY_ARGS);
        },
        fun);
    return found;
}

inline tree clone_function(const wire::query::CloneFunction &wish, Program &program) {
    tree original = program.symbols.find(wish.symbol);
    cgraph_node *node = TREE_CODE(original) == FUNCTION_DECL ? cgraph_node::get(original) : nullptr;
    require(node && node->has_gimple_body_p() && !DECL_EXTERNAL(original), no_body_to_clone);
    require(node->get_availability() > AVAIL_INTERPOSABLE, replaceable_when_linked);
    require(!stdarg_p(TREE_TYPE(original)) &&
                prototype_p(TREE_TYPE(original)) == bool(TYPE_ARG_TYPES(TREE_TYPE(original))) &&
                tree_versionable_function_p(original) && !DECL_STATIC_CHAIN(original) &&
                !DECL_STRUCT_FUNCTION(original)->has_forced_label_in_static &&
                !compat::has_musttail(DECL_STRUCT_FUNCTION(original)) &&
                !must_stay_unique(DECL_STRUCT_FUNCTION(original)) &&
                !lookup_attribute("naked", DECL_ATTRIBUTES(original)) &&
                !DECL_STRUCT_FUNCTION(original)->coroutine_component,
            cannot_be_cloned);

    vec<ipa_adjusted_param, va_gc> *params = nullptr;
    vec<ipa_replace_map *, va_gc> *values = nullptr;
    unsigned position = 0;
    for (tree param = DECL_ARGUMENTS(original); param; param = DECL_CHAIN(param), position++) {
        auto bound = std::find_if(wish.bound.begin(), wish.bound.end(),
                                  [&](const auto &entry) { return entry.first == position; });
        if (bound == wish.bound.end()) {
            ipa_adjusted_param kept = {};
            kept.op = IPA_PARAM_OP_COPY;
            kept.base_index = kept.prev_clone_index = position;
            vec_safe_push(params, kept);
            continue;
        }
        auto integer = bound->second.as<wire::constant::Int>();
        tree type = TREE_TYPE(param), value = integer && is_plain_int(type)
                                                  ? int_constant(type, integer->value)
                                                  : new_constant(bound->second, program);
        require(same_scalar(TREE_TYPE(value), type), misfit_parameter);
        ipa_replace_map *replaced = ggc_cleared_alloc<ipa_replace_map>();
        replaced->parm_num = position;
        replaced->new_tree = fold_convert(type, value);
        vec_safe_push(values, replaced);
    }
    require(vec_safe_length(values) == wish.bound.size(), misfit_parameter);
    require_scalar_prototype({wish.added});
    for (const wire::Passed &added : wish.added) {
        ipa_adjusted_param fresh = {};
        fresh.op = IPA_PARAM_OP_NEW;
        fresh.type = type_of(added, program);
        vec_safe_push(params, fresh);
    }
    auto adjustments =
        new (ggc_alloc<ipa_param_adjustments>()) ipa_param_adjustments(params, -1, false);
    cgraph_node *clone =
        node->create_version_clone_with_body(vNULL, values, adjustments, nullptr, nullptr, "pass");
    require(clone, cannot_be_cloned);
    // Its attributes may name parameters by their old positions.
    TREE_TYPE(clone->decl) = build_type_attribute_variant(TREE_TYPE(clone->decl), nullptr);
    clone->local = false;
    return clone->decl;
}

} // namespace sidepass
