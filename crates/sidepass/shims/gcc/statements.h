// What a GIMPLE statement is to the `host` dialect: its effects, and where its operands are.
#pragma once

#include "opcodes.h"
#include "references.h"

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

inline bool is_atomic_builtin(gcall *call) {
    tree callee = gimple_call_fndecl(call);
    if (!callee || !fndecl_built_in_p(callee, BUILT_IN_NORMAL)) return false;
    std::string_view name = IDENTIFIER_POINTER(DECL_NAME(callee));
    return name.rfind("__atomic_", 0) == 0 || name.rfind("__sync_", 0) == 0;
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
    if (is_atomic_builtin(call)) flags |= flag::Atomic;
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

// Whether a statement gives a result and its overflow as one complex number, which is only taken
// apart. A snapshot leaves it out, and shows each half as arithmetic of its own.
inline bool is_checked_pair(gimple *statement) {
    if (!is_gimple_call(statement) || !gimple_call_internal_p(statement) ||
        !std::count(std::begin(checked_functions), std::end(checked_functions),
                    gimple_call_internal_fn(statement)))
        return false;
    tree pair = gimple_call_lhs(statement);
    if (!pair || TREE_CODE(pair) != SSA_NAME || !is_whole_int(TREE_TYPE(TREE_TYPE(pair))))
        return false;
    tree type = TREE_TYPE(TREE_TYPE(pair));
    for (tree arg : {gimple_call_arg(statement, 0), gimple_call_arg(statement, 1)})
        if (TREE_CODE(arg) == INTEGER_CST
                ? !int_fits_type_p(arg, type)
                : !types_compatible_p(TREE_TYPE(arg), type) || SSA_NAME_OCCURS_IN_ABNORMAL_PHI(arg))
            return false;
    imm_use_iterator iterator;
    use_operand_p use;
    FOR_EACH_IMM_USE_FAST (use, iterator, pair) {
        gimple *user = USE_STMT(use);
        tree_code code = is_gimple_assign(user) && !gimple_vuse(user) ? gimple_assign_rhs_code(user)
                                                                      : ERROR_MARK;
        bool is_half = (code == REALPART_EXPR || code == IMAGPART_EXPR) &&
                       TREE_CODE(gimple_assign_lhs(user)) == SSA_NAME;
        if (!is_half && !is_gimple_debug(user)) return false;
    }
    return true;
}

// Whether a value is a constant, or may be one once GCC has inlined and folded.
inline bool may_fold_to_constant(tree value, int depth = 8) {
    if (TREE_CODE(value) != SSA_NAME) return CONSTANT_CLASS_P(value);
    if (!INTEGRAL_TYPE_P(TREE_TYPE(value)) || depth == 0) return false;
    if (SSA_NAME_IS_DEFAULT_DEF(value))
        return SSA_NAME_VAR(value) && TREE_CODE(SSA_NAME_VAR(value)) == PARM_DECL &&
               DECL_DISREGARD_INLINE_LIMITS(cfun->decl);
    gimple *definition = SSA_NAME_DEF_STMT(value);
    bool may_fold = is_gimple_assign(definition);
    for (unsigned index = 1; may_fold && index < gimple_num_ops(definition); index++)
        may_fold = may_fold_to_constant(gimple_op(definition, index), depth - 1);
    return may_fold;
}

// GCC has no list of the arguments that must be constant. They are among those of the builtins
// that no library has, and of the inline functions that wrap such a builtin or an `asm`.
inline bool must_stay_constant(tree callee, tree arg) {
    if (!fndecl_built_in_p(callee))
        return DECL_DISREGARD_INLINE_LIMITS(callee) && INTEGRAL_TYPE_P(TREE_TYPE(arg)) &&
               may_fold_to_constant(arg);
    bool has_library_form = fndecl_built_in_p(callee, BUILT_IN_NORMAL) &&
                            DECL_ASSEMBLER_NAME_SET_P(callee) &&
                            IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME(callee))[0] != '_';
    std::string_view name = IDENTIFIER_POINTER(DECL_NAME(callee));
    if (has_library_form && name.rfind("__builtin_nan", 0) != 0) return false;
    if (name[0] != '_' && !DECL_DISREGARD_INLINE_LIMITS(callee)) return false;
    if (TREE_CODE(arg) != ADDR_EXPR) return may_fold_to_constant(arg);
    return TREE_CODE(TREE_OPERAND(arg, 0)) == LABEL_DECL ||
           TREE_CODE(TREE_OPERAND(arg, 0)) == FUNCTION_DECL ||
           name.rfind("__builtin_nan", 0) == 0 || name.rfind("__builtin_cpu_", 0) == 0;
}

// Such a return reads nothing: the result is in its place already.
inline bool is_returned_result(gimple *statement) {
    greturn *end = dyn_cast<greturn *>(statement);
    return end && gimple_return_retval(end) && TREE_CODE(gimple_return_retval(end)) == RESULT_DECL;
}

struct Mention {
    tree *slot;
    // The operand is the address of this place.
    bool is_place;
};

// The operands of an opaque op are the SSA names, declarations and constants that it mentions, and
// the places. This finds them in a whole statement, or only in `part` of it, always in one order.
inline std::vector<Mention> mentions(gimple *statement, tree *part, bool shows_places) {
    struct Search {
        gimple *statement;
        bool shows_places;
        std::vector<Mention> found;
    } search{statement,
             shows_places && !gimple_clobber_p(statement) && !is_returned_result(statement),
             {}};
    walk_tree_fn visit = [](tree *slot, int *descend, void *data) -> tree {
        Search &search = *static_cast<Search *>(static_cast<walk_stmt_info *>(data)->info);
        tree node = *slot;
        *descend = false;
        if (search.shows_places && is_place(node)) {
            search.found.push_back({slot, true});
        } else if (search.shows_places &&
                   (TREE_CODE(node) == ADDR_EXPR || REFERENCE_CLASS_P(node))) {
            for (Mention inner : mentions(search.statement, slot, false))
                search.found.push_back(inner);
        } else if (TREE_CODE(node) == SSA_NAME || CONSTANT_CLASS_P(node) || DECL_P(node)) {
            bool is_operand = TREE_CODE(node) == SSA_NAME
                                  ? SSA_NAME_DEF_STMT(node) != search.statement
                                  : TREE_CODE(node) != FIELD_DECL && TREE_CODE(node) != LABEL_DECL;
            if (is_operand && TREE_TYPE(node)) search.found.push_back({slot, false});
        } else {
            *descend = !TYPE_P(node);
        }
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
inline std::vector<tree *> call_operands(gcall *call, u64 version) {
    std::vector<tree *> slots;
    tree *target = gimple_call_fn_ptr(call);
    if (version >= 2 && TREE_CODE(*target) == OBJ_TYPE_REF) target = &OBJ_TYPE_REF_EXPR(*target);
    if (!gimple_call_fndecl(call)) slots.push_back(target);
    for (unsigned arg = 0; arg < gimple_call_num_args(call); arg++)
        slots.push_back(gimple_call_arg_ptr(call, arg));
    if (gimple_store_p(call)) slots.push_back(gimple_call_lhs_ptr(call));
    return slots;
}

} // namespace sidepass
