// GCC's operators as `host` opcodes, and back.
#pragma once

#include "value_types.h"

namespace sidepass {

struct BinaryOperator {
    Opcode opcode;
    tree_code code;
    // The operands that it is for.
    enum { AnyInt, Signed, Unsigned, Float } kind;
};

constexpr BinaryOperator binary_operators[] = {
    {Opcode::Add, PLUS_EXPR, BinaryOperator::AnyInt},
    {Opcode::Sub, MINUS_EXPR, BinaryOperator::AnyInt},
    {Opcode::Mul, MULT_EXPR, BinaryOperator::AnyInt},
    {Opcode::And, BIT_AND_EXPR, BinaryOperator::AnyInt},
    {Opcode::Or, BIT_IOR_EXPR, BinaryOperator::AnyInt},
    {Opcode::Xor, BIT_XOR_EXPR, BinaryOperator::AnyInt},
    {Opcode::SDiv, TRUNC_DIV_EXPR, BinaryOperator::Signed},
    {Opcode::UDiv, TRUNC_DIV_EXPR, BinaryOperator::Unsigned},
    {Opcode::SRem, TRUNC_MOD_EXPR, BinaryOperator::Signed},
    {Opcode::URem, TRUNC_MOD_EXPR, BinaryOperator::Unsigned},
    {Opcode::AShr, RSHIFT_EXPR, BinaryOperator::Signed},
    {Opcode::LShr, RSHIFT_EXPR, BinaryOperator::Unsigned},
    {Opcode::SMin, MIN_EXPR, BinaryOperator::Signed},
    {Opcode::UMin, MIN_EXPR, BinaryOperator::Unsigned},
    {Opcode::SMax, MAX_EXPR, BinaryOperator::Signed},
    {Opcode::UMax, MAX_EXPR, BinaryOperator::Unsigned},
    {Opcode::Shl, LSHIFT_EXPR, BinaryOperator::AnyInt},
    {Opcode::RotateLeft, LROTATE_EXPR, BinaryOperator::AnyInt},
    {Opcode::RotateRight, RROTATE_EXPR, BinaryOperator::AnyInt},
    {Opcode::FAdd, PLUS_EXPR, BinaryOperator::Float},
    {Opcode::FSub, MINUS_EXPR, BinaryOperator::Float},
    {Opcode::FMul, MULT_EXPR, BinaryOperator::Float},
    {Opcode::FDiv, RDIV_EXPR, BinaryOperator::Float},
};

// These check the first of the operators above, in the order of wire::Checked.
constexpr internal_fn checked_functions[] = {IFN_ADD_OVERFLOW, IFN_SUB_OVERFLOW, IFN_MUL_OVERFLOW};

inline bool may_overflow(Opcode code) {
    return code == Opcode::Add || code == Opcode::Sub || code == Opcode::Mul;
}

// Opaque if the dialect does not model the operator on this type.
inline Opcode binary_opcode(tree_code code, tree type) {
    if (!is_plain_int(type) && !is_plain_float(type)) return Opcode::Opaque;
    if ((code == LROTATE_EXPR || code == RROTATE_EXPR) && !is_whole_int(type))
        return Opcode::Opaque;
    auto kind = is_plain_float(type)  ? BinaryOperator::Float
                : TYPE_UNSIGNED(type) ? BinaryOperator::Unsigned
                                      : BinaryOperator::Signed;
    for (const BinaryOperator &entry : binary_operators)
        if (entry.code == code &&
            (entry.kind == kind || (entry.kind == BinaryOperator::AnyInt && is_plain_int(type))))
            return entry.opcode;
    return Opcode::Opaque;
}

// In the order of wire::Predicate.
constexpr tree_code comparisons[] = {EQ_EXPR, NE_EXPR, LT_EXPR, GE_EXPR, GT_EXPR,
                                     LE_EXPR, LT_EXPR, GE_EXPR, GT_EXPR, LE_EXPR};

// In the order of wire::FloatPredicate.
constexpr tree_code float_comparisons[] = {
    EQ_EXPR,   NE_EXPR, LT_EXPR,   UNGE_EXPR, GT_EXPR,   UNLE_EXPR,    LE_EXPR,
    UNGT_EXPR, GE_EXPR, UNLT_EXPR, LTGT_EXPR, UNEQ_EXPR, ORDERED_EXPR, UNORDERED_EXPR};

inline std::optional<wire::Predicate> predicate_of(tree_code code, tree a, tree b) {
    if (TREE_CODE_CLASS(code) != tcc_comparison) return std::nullopt;
    tree type = TREE_TYPE(a);
    if (is_plain_float(type) || !same_scalar(type, TREE_TYPE(b))) return std::nullopt;
    bool is_signed =
        is_plain_int(type) && !TYPE_UNSIGNED(type) && code != EQ_EXPR && code != NE_EXPR;
    for (size_t index = is_signed ? size_t(wire::Predicate::Slt) : 0;
         index < std::size(comparisons); index++)
        if (comparisons[index] == code) return wire::Predicate(index);
    return std::nullopt;
}

// Opaque if no single op converts between the types.
inline Opcode cast_between(tree from, tree to) {
    if (same_scalar(from, to)) return Opcode::Copy;
    if (is_plain_pointer(from) && same_scalar(to, sizetype)) return Opcode::PtrToInt;
    if (is_plain_pointer(to) && same_scalar(from, sizetype)) return Opcode::IntToPtr;
    if (!is_plain_int(from) || !is_plain_int(to)) return Opcode::Opaque;
    if (TYPE_PRECISION(to) < TYPE_PRECISION(from)) return Opcode::Truncate;
    return TYPE_UNSIGNED(from) ? Opcode::ZeroExtend : Opcode::SignExtend;
}

inline Opcode unary_opcode(tree_code code, tree from, tree to) {
    bool are_floats = is_plain_float(from) && is_plain_float(to);
    if (CONVERT_EXPR_CODE_P(code))
        return are_floats && !same_scalar(from, to) ? Opcode::FConvert : cast_between(from, to);
    if (code == NEGATE_EXPR && are_floats) return Opcode::FNeg;
    if (code == FLOAT_EXPR && is_plain_int(from) && is_plain_float(to))
        return TYPE_UNSIGNED(from) ? Opcode::UIntToFloat : Opcode::SIntToFloat;
    if (code == FIX_TRUNC_EXPR && is_plain_float(from) && is_plain_int(to))
        return TYPE_UNSIGNED(to) ? Opcode::FloatToUInt : Opcode::FloatToSInt;
    return Opcode::Opaque;
}

inline wire::EdgeKind kind_of(edge e) {
    if (e->flags & (EDGE_ABNORMAL | EDGE_FAKE)) return wire::EdgeKind::Abnormal;
    return e->flags & EDGE_FALLTHRU ? wire::EdgeKind::Normal : wire::EdgeKind::Fixed;
}

} // namespace sidepass
