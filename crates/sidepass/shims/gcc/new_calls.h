// How a new call passes its arguments. The unit's own prototype counts before the pass's.
#pragma once

#include "program.h"

namespace sidepass {

inline tree type_of(const wire::Passed &passed, Program &program) {
    if (auto value = passed.as<wire::passed::Value>())
        return program.value_types.from_wire(value->ty);
    if (auto integer = passed.as<wire::passed::Integer>()) {
        tree plain = program.value_types.from_wire(wire::ty::Int{integer->bits});
        return integer->is_signed ? int_type(integer->bits, true) : plain;
    }
    tree type = TYPE_MAIN_VARIANT(program.type_with(passed.as<wire::passed::Struct>()->ty));
    require(RECORD_OR_UNION_TYPE_P(type) && constant_size(TYPE_SIZE_UNIT(type)) &&
                !TREE_ADDRESSABLE(type),
            "only a complete struct or union that C could copy can be passed by value");
    return type;
}

inline tree type_of(const wire::Prototype &prototype, Program &program) {
    std::vector<tree> params;
    for (const wire::Passed &param : prototype.params) params.push_back(type_of(param, program));
    tree result = prototype.result ? type_of(*prototype.result, program) : void_type_node;
    bool is_variadic = prototype.flags & wire::callee_flags::Variadic;
    return (is_variadic ? build_varargs_function_type_array
                        : build_function_type_array)(result, params.size(), params.data());
}

// Whether a call sets a register that tells a variadic callee of its floats, and is otherwise the
// same.
inline bool counts_float_arguments() {
#if defined TARGET_SSE2
    return TARGET_64BIT;
#elif defined CALL_V4_SET_FP_ARGS
    return DEFAULT_ABI == ABI_V4;
#else
    return false;
#endif
}

struct CallPlan {
    // Null for a call through a pointer.
    tree callee = nullptr;
    tree signature = nullptr;
    // How each argument is passed, before any promotion.
    std::vector<tree> params;
    // How many of those the signature names, and the first of them whose sign is a guess.
    size_t named = 0, first_guess = 0;
};

// `types` are those of the call's operands. Throws a Refusal if the call cannot be built rightly.
inline CallPlan plan_call(const wire::step::Insert &step, tree callee, std::vector<tree> types,
                          Program &program) {
    if (!callee) types.erase(types.begin());
    if (step.op.flags & flag::ResultInMemory) {
        require(!types.empty() && step.prototype && step.prototype->result,
                "its call lacks a place for the result");
        types.pop_back();
    }
    CallPlan plan;
    plan.callee = callee;
    bool is_units = callee && program.symbols.has_own_prototype(callee);
    if (is_units) {
        plan.signature = TREE_TYPE(callee);
    } else if (step.prototype) {
        plan.signature = type_of(*step.prototype, program);
    } else {
        // The callee may be variadic for all that is known, and this call suits both kinds.
        bool has_float = std::any_of(types.begin(), types.end(),
                                     [](tree type) { return SCALAR_FLOAT_TYPE_P(type); });
        tree result = callee ? TREE_TYPE(TREE_TYPE(callee))
                      : step.op.results.empty()
                          ? void_type_node
                          : program.value_types.from_wire(step.op.results[0].ty);
        plan.signature = (has_float && counts_float_arguments()
                              ? build_varargs_function_type_array
                              : build_function_type_array)(result, types.size(), types.data());
    }
    for (tree param = TYPE_ARG_TYPES(plan.signature); param && !VOID_TYPE_P(TREE_VALUE(param));
         param = TREE_CHAIN(param))
        plan.params.push_back(TREE_VALUE(param));
    plan.named = plan.params.size();
    require(types.size() == plan.named || (types.size() > plan.named && stdarg_p(plan.signature)),
            "its call has more or fewer arguments than the callee takes");
    for (size_t index = 0; index < plan.named; index++)
        require(AGGREGATE_TYPE_P(plan.params[index])
                    ? POINTER_TYPE_P(types[index])
                    : same_scalar(plan.params[index], types[index]) ||
                          types_compatible_p(plan.params[index], types[index]),
                "its call has an argument that the callee does not take");
    plan.first_guess = is_units || step.prototype ? plan.named : 0;
    for (size_t index = plan.named; index < types.size(); index++) {
        bool is_given = step.prototype && index < step.prototype->params.size();
        plan.params.push_back(is_given ? type_of(step.prototype->params[index], program)
                                       : types[index]);
        if (is_given) plan.first_guess = index + 1;
    }
    return plan;
}

// What a type says about the functions that have it, beyond how they are called.
inline tree without_promises(tree signature) {
    tree attributes = copy_list(TYPE_ATTRIBUTES(signature));
    for (const char *name : {"fn spec", "nonnull", "returns_nonnull", "alloc_size", "alloc_align",
                             "assume_aligned", "access"})
        attributes = remove_attribute(name, attributes);
    return build_type_attribute_qual_variant(signature, attributes, TYPE_UNQUALIFIED);
}

// The function that an old call is to call from now on. Throws a Refusal if it has another type.
inline tree new_callee(const wire::step::SetCallee &step, gcall *call, Program &program) {
    tree old = gimple_call_fntype(call);
    tree callee = program.symbols.find_or_declare(step.callee, without_promises(old));
    require(TREE_CODE(callee) == FUNCTION_DECL && !DECL_STATIC_CHAIN(callee) &&
                !(flags_from_decl_or_type(callee) & ECF_RETURNS_TWICE),
            "its new callee is no ordinary function");
    require_open_to_new_uses(callee);
    tree type = TREE_TYPE(callee), takes = TYPE_ARG_TYPES(type), given = TYPE_ARG_TYPES(old);
    auto is_passed_alike = [](tree a, tree b) {
        return types_compatible_p(a, b) || (same_scalar(a, b) && TYPE_PRECISION(a) >= 32);
    };
    bool fits =
        is_passed_alike(TREE_TYPE(type), TREE_TYPE(old)) && targetm.comp_type_attributes(type, old);
    bool has_prototypes = takes && given;
    for (; fits && takes && given; takes = TREE_CHAIN(takes), given = TREE_CHAIN(given))
        fits = is_passed_alike(TREE_VALUE(takes), TREE_VALUE(given));
    if (!fits || (has_prototypes && (takes || given)))
        throw Refusal{"the unit has '" + step.callee + "' with another type than the call"};
    return callee;
}

} // namespace sidepass
