// What a GIMPLE statement is to the `host` dialect: its effects, and where its operands are.
#pragma once

#include "value_types.h"

namespace sidepass {

// Passes never see these. Debug statements above all must not change what a pass does.
inline bool is_hidden(gimple *statement) {
    auto code = gimple_code(statement);
    return code == GIMPLE_DEBUG || code == GIMPLE_LABEL || code == GIMPLE_PREDICT ||
           code == GIMPLE_NOP;
}

inline bool calls_builtin(gimple *statement, std::initializer_list<built_in_function> codes) {
    tree callee = is_gimple_call(statement) ? gimple_call_fndecl(statement) : nullptr;
    return callee && fndecl_built_in_p(callee, BUILT_IN_NORMAL) &&
           std::find(codes.begin(), codes.end(), DECL_FUNCTION_CODE(callee)) != codes.end();
}

// Abnormal edges arrive at these, so nothing may go before them.
inline bool receives_abnormal_edges(gimple *statement) {
    return is_gimple_call(statement) &&
           (gimple_call_flags(statement) & ECF_RETURNS_TWICE ||
            gimple_call_internal_p(statement, IFN_ABNORMAL_DISPATCHER) ||
            calls_builtin(statement, {BUILT_IN_SETJMP_RECEIVER}));
}

inline u32 call_effects(gcall *call) {
    // A function that touches no memory may still divide by zero.
    u32 flags = flag::MayTrap;
    if (gimple_has_side_effects(call)) flags |= flag::MayNotReturn;
    // These depend on where they stand, though GCC calls some of them pure.
    bool is_placed =
        gimple_call_flags(call) & ECF_NOVOPS ||
        (gimple_call_internal_p(call) && gimple_has_side_effects(call)) ||
        calls_builtin(call, {BUILT_IN_EH_POINTER, BUILT_IN_EH_FILTER, BUILT_IN_CONSTANT_P});
    if (is_placed) flags |= flag::Reads | flag::Writes;
    if (tree callee = gimple_call_fndecl(call);
        callee && fndecl_built_in_p(callee, BUILT_IN_NORMAL)) {
        std::string_view name = IDENTIFIER_POINTER(DECL_NAME(callee));
        if (name.rfind("__atomic_", 0) == 0 || name.rfind("__sync_", 0) == 0) flags |= flag::Atomic;
    }
    return flags;
}

// GCC gives these no virtual operand, although a call may change what they compute.
inline bool reads_rounding_mode(gimple *assign) {
    return flag_rounding_math && !gimple_assign_single_p(assign) &&
           FLOAT_TYPE_P(TREE_TYPE(gimple_assign_lhs(assign)));
}

inline u32 effects_of(gimple *statement) {
    u32 flags = 0;
    if (gimple_vuse(statement) && !gimple_store_p(statement)) flags |= flag::Reads;
    if (gimple_vdef(statement)) flags |= flag::Writes;
    if (stmt_could_throw_p(cfun, statement)) flags |= flag::MayThrow;
    if (gimple_has_volatile_ops(statement) && !gimple_clobber_p(statement)) flags |= flag::Volatile;
    if (gcall *call = dyn_cast<gcall *>(statement))
        return flags | call_effects(call) | (gimple_vuse(call) ? flag::Reads : 0u);
    if (is_gimple_assign(statement)) {
        if (gimple_assign_load_p(statement) && gimple_vuse(statement)) flags |= flag::Reads;
        if (reads_rounding_mode(statement)) flags |= flag::Reads;
        return flags | (gimple_could_trap_p(statement) ? flag::MayTrap : 0u);
    }
    gasm *assembly = dyn_cast<gasm *>(statement);
    if (assembly && !gimple_asm_volatile_p(assembly)) return flags | flag::MayTrap;
    return flags | flag::Reads | flag::Writes | flag::MayTrap | flag::MayNotReturn;
}

// GCC's own test for traps trusts promises that hold only where an access stands, and looks only at
// the first byte of the outermost object.
inline bool may_leave_its_object(tree reference) {
    poly_int64 offset;
    tree base = get_addr_base_and_unit_offset(reference, &offset);
    if (!base || (!DECL_P(base) && TREE_CODE(base) != STRING_CST)) return true;
    auto whole =
        constant_size(DECL_P(base) ? DECL_SIZE_UNIT(base) : TYPE_SIZE_UNIT(TREE_TYPE(base)));
    auto part = constant_size(TYPE_SIZE_UNIT(TREE_TYPE(reference)));
    return !whole || !part ||
           !known_subrange_p(offset, HOST_WIDE_INT(*part), 0, HOST_WIDE_INT(*whole));
}

// An opaque op cannot drop a promise about overflow when it moves, so it must not run early.
inline bool may_be_undefined(gassign *assign) {
    tree type = TREE_TYPE(gimple_assign_lhs(assign));
    switch (gimple_assign_rhs_code(assign)) {
    case PLUS_EXPR:
    case MINUS_EXPR:
    case MULT_EXPR:
    case NEGATE_EXPR:
    case ABS_EXPR: return ANY_INTEGRAL_TYPE_P(type) && !TYPE_OVERFLOW_WRAPS(type);
    case POINTER_PLUS_EXPR:
    case POINTER_DIFF_EXPR:
    case EXACT_DIV_EXPR:
    case TRUNC_DIV_EXPR:
    case TRUNC_MOD_EXPR:
    case FLOOR_DIV_EXPR:
    case FLOOR_MOD_EXPR:
    case CEIL_DIV_EXPR:
    case CEIL_MOD_EXPR:
    case ADDR_EXPR: return true;
    default:
        return gimple_vuse(assign) && gimple_assign_load_p(assign) &&
               may_leave_its_object(gimple_assign_rhs1(assign));
    }
}

// Whether the dialect can spell the address of a reference.
inline bool has_plain_address(tree reference) {
    auto is_word = [](tree index) {
        return !index ||
               (is_plain_int(TREE_TYPE(index)) && TYPE_PRECISION(TREE_TYPE(index)) == POINTER_SIZE);
    };
    auto is_base = [](tree pointer) {
        return is_plain_pointer(TREE_TYPE(pointer)) &&
               (TREE_CODE(pointer) != ADDR_EXPR || has_plain_address(TREE_OPERAND(pointer, 0)));
    };
    if (!ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(reference)))) return false;
    switch (TREE_CODE(reference)) {
    case VAR_DECL: return !DECL_HARD_REGISTER(reference);
    case PARM_DECL:
    case RESULT_DECL:
    case FUNCTION_DECL:
    case STRING_CST: return true;
    case MEM_REF:
        return !REF_REVERSE_STORAGE_ORDER(reference) && is_base(TREE_OPERAND(reference, 0));
    case TARGET_MEM_REF:
        return is_base(TMR_BASE(reference)) && is_word(TMR_INDEX(reference)) &&
               is_word(TMR_INDEX2(reference));
    case COMPONENT_REF: {
        tree field = TREE_OPERAND(reference, 1);
        if (DECL_BIT_FIELD_TYPE(field) || DECL_NONADDRESSABLE_P(field) ||
            TREE_OPERAND(reference, 2) || !constant_size(DECL_FIELD_OFFSET(field)))
            return false;
        break;
    }
    case ARRAY_REF: {
        tree domain = TYPE_DOMAIN(TREE_TYPE(TREE_OPERAND(reference, 0)));
        bool starts_at_zero =
            !TREE_OPERAND(reference, 2) &&
            (!domain || !TYPE_MIN_VALUE(domain) || integer_zerop(TYPE_MIN_VALUE(domain)));
        if (!starts_at_zero || TREE_OPERAND(reference, 3) ||
            !constant_size(TYPE_SIZE_UNIT(TREE_TYPE(reference))) ||
            !is_plain_int(TREE_TYPE(TREE_OPERAND(reference, 1))))
            return false;
        break;
    }
    default: return false;
    }
    return !reverse_storage_order_for_component_p(reference) &&
           has_plain_address(TREE_OPERAND(reference, 0));
}

// The operands of an opaque op are the SSA names, declarations and constants that it mentions.
// This finds them in a whole statement, or only in `part` of it, and always in the same order.
inline std::vector<tree *> mentions(gimple *statement, tree *part = nullptr) {
    struct Search {
        gimple *statement;
        std::vector<tree *> found;
    } search{statement, {}};
    walk_tree_fn visit = [](tree *slot, int *descend, void *data) -> tree {
        Search &search = *static_cast<Search *>(static_cast<walk_stmt_info *>(data)->info);
        tree node = *slot;
        bool is_leaf = TREE_CODE(node) == SSA_NAME || CONSTANT_CLASS_P(node) || DECL_P(node);
        bool is_operand = TREE_CODE(node) == SSA_NAME
                              ? SSA_NAME_DEF_STMT(node) != search.statement
                              : TREE_CODE(node) != FIELD_DECL && TREE_CODE(node) != LABEL_DECL;
        if (is_leaf && is_operand && TREE_TYPE(node)) search.found.push_back(slot);
        *descend = !is_leaf && !TYPE_P(node);
        return nullptr;
    };
    walk_stmt_info info = {};
    info.info = &search;
    if (part)
        walk_tree(part, visit, &info, nullptr);
    else
        walk_gimple_op(statement, visit, &info);
    return search.found;
}

// The operands of a `host.call`: the callee unless it is direct, the arguments, and the result
// if it goes to memory.
inline std::vector<tree *> call_operands(gcall *call) {
    std::vector<tree *> slots;
    if (!gimple_call_fndecl(call)) slots.push_back(gimple_call_fn_ptr(call));
    for (unsigned arg = 0; arg < gimple_call_num_args(call); arg++)
        slots.push_back(gimple_call_arg_ptr(call, arg));
    if (gimple_store_p(call)) slots.push_back(gimple_call_lhs_ptr(call));
    return slots;
}

} // namespace sidepass
