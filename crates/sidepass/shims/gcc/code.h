// The pieces that new ops are built from.
#pragma once

#include "opcodes.h"
#include "statements.h"

namespace sidepass {

// Gathers statements, for the caller to place.
class Code {
  public:
    std::vector<gimple *> statements;

    tree convert(tree value, tree type) {
        tree from = TREE_TYPE(value);
        if (useless_type_conversion_p(type, from)) return value;
        auto is_number = [](tree type) { return INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type); };
        type = TYPE_MAIN_VARIANT(type);
        if (!is_number(from) || !is_number(type))
            return copy(build1(VIEW_CONVERT_EXPR, type, copy(value)));
        return TREE_CODE(value) == INTEGER_CST ? int_constant(type, value_of(value))
                                               : assign(type, NOP_EXPR, value);
    }

    // An SSA name with the value of an expression.
    tree copy(tree value) {
        tree result = make_ssa_name(TYPE_MAIN_VARIANT(TREE_TYPE(value)));
        add(gimple_build_assign(result, value));
        return result;
    }

    // An access that assumes no alignment, and may alias anything.
    tree memory(tree type, tree address, bool is_volatile) {
        tree unaligned = build_aligned_type(type, BITS_PER_UNIT);
        if (is_volatile) unaligned = build_qualified_type(unaligned, TYPE_QUAL_VOLATILE);
        tree any_alias = build_pointer_type_for_mode(char_type_node, ptr_mode, true);
        tree base = is_gimple_mem_ref_addr(address) ? address : copy(address);
        tree reference = build2(MEM_REF, unaligned, base, build_int_cst(any_alias, 0));
        TREE_THIS_VOLATILE(reference) = TREE_SIDE_EFFECTS(reference) = is_volatile;
        return reference;
    }

    tree compare(wire::Predicate predicate, tree a, tree b) {
        bool is_signed = predicate >= wire::Predicate::Slt;
        // Ordering pointers would let GCC assume that they point into one object.
        if (!POINTER_TYPE_P(TREE_TYPE(a)) || predicate > wire::Predicate::Ne)
            a = with_sign(a, is_signed);
        return assign(boolean_type_node, comparisons[size_t(predicate)], a,
                      convert(b, TREE_TYPE(a)));
    }

    tree binary(tree_code code, tree a, tree b, tree type) {
        return assign(type, code, convert(a, type), convert(b, type));
    }

    void add(gimple *statement) { statements.push_back(statement); }

  protected:
    tree assign(tree type, tree_code code, tree a, tree b = nullptr, tree c = nullptr) {
        tree result = make_ssa_name(type);
        add(c   ? gimple_build_assign(result, code, a, b, c)
            : b ? gimple_build_assign(result, code, a, b)
                : gimple_build_assign(result, code, a));
        return result;
    }

    tree with_sign(tree value, bool is_signed) {
        return convert(value, int_type(TYPE_PRECISION(TREE_TYPE(value)), is_signed));
    }
    tree offset(tree pointer, tree bytes) {
        return assign(ptr_type_node, POINTER_PLUS_EXPR, pointer, convert(bytes, sizetype));
    }

    tree load(tree type, tree address, bool is_volatile) {
        tree result = make_ssa_name(type);
        add(gimple_build_assign(result, memory(type, address, is_volatile)));
        return result;
    }

    // Calls one of GCC's own functions. Gives null if `type` is.
    tree call(tree callee, const std::vector<tree> &operands, tree type) {
        tree param = TYPE_ARG_TYPES(TREE_TYPE(callee));
        auto_vec<tree> args;
        for (tree operand : operands) {
            args.safe_push(param ? convert(operand, TREE_VALUE(param)) : operand);
            if (param) param = TREE_CHAIN(param);
        }
        gcall *statement = gimple_build_call_vec(callee, args);
        gimple_call_set_nothrow(statement, true);
        tree result =
            type ? make_ssa_name(TYPE_MAIN_VARIANT(TREE_TYPE(TREE_TYPE(callee)))) : nullptr;
        gimple_call_set_lhs(statement, result);
        add(statement);
        return result;
    }

    tree builtin(built_in_function code, const std::vector<tree> &operands, tree type = nullptr) {
        require(builtin_decl_explicit_p(code), "it needs a builtin that this GCC lacks");
        tree result = call(builtin_decl_explicit(code), operands, type);
        return type ? convert(result, type) : nullptr;
    }

    // Where the target has no instruction, GCC's builtins call libgcc, which a program may not
    // have.
    static bool has_instruction(internal_fn function, tree value) {
        return direct_internal_fn_supported_p(function, TREE_TYPE(value), OPTIMIZE_FOR_BOTH);
    }

    static bool is_int_sized(tree value) {
        return TYPE_PRECISION(TREE_TYPE(value)) == TYPE_PRECISION(unsigned_type_node);
    }

    tree shifted_right(tree value, unsigned count) {
        return assign(TREE_TYPE(value), RSHIFT_EXPR, value,
                      build_int_cst(unsigned_type_node, count));
    }

    // These give an `unsigned`.
    tree count_zeros(tree value, bool leading) {
        value = with_sign(value, false);
        tree type = TREE_TYPE(value);
        if (has_instruction(IFN_CLZ, value) || (!leading && has_instruction(IFN_CTZ, value)))
            return builtin(leading ? (is_int_sized(value) ? BUILT_IN_CLZ : BUILT_IN_CLZLL)
                                   : (is_int_sized(value) ? BUILT_IN_CTZ : BUILT_IN_CTZLL),
                           {value}, unsigned_type_node);
        // Sets every bit but the zeros to count.
        if (!leading) value = binary(BIT_IOR_EXPR, value, assign(type, NEGATE_EXPR, value), type);
        for (unsigned count = 1; leading && count < TYPE_PRECISION(type); count *= 2)
            value = binary(BIT_IOR_EXPR, value, shifted_right(value, count), type);
        return count_ones(assign(type, BIT_NOT_EXPR, value));
    }

    tree count_ones(tree value) {
        value = with_sign(value, false);
        if (has_instruction(IFN_POPCOUNT, value))
            return builtin(is_int_sized(value) ? BUILT_IN_POPCOUNT : BUILT_IN_POPCOUNTLL, {value},
                           unsigned_type_node);
        // Adds the counts of neighbouring runs of 1, 2, 4 and more bits.
        tree type = TREE_TYPE(value);
        for (unsigned run = 1; run < TYPE_PRECISION(type); run *= 2) {
            tree lows = int_constant(type, ~u64(0) / ((u64(1) << run) + 1));
            value = binary(PLUS_EXPR, binary(BIT_AND_EXPR, value, lows, type),
                           binary(BIT_AND_EXPR, shifted_right(value, run), lows, type), type);
        }
        return convert(value, unsigned_type_node);
    }
};

} // namespace sidepass
