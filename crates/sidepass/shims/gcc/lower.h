// Builds the GIMPLE for a new `host` op. Integers are unsigned, unless an op reads them as signed.
#pragma once

#include "new_calls.h"
#include "lower_builtins.h"

namespace sidepass {

class Lowering : public BuiltinLowering {
  public:
    // `operands` are GIMPLE values, `type` is that of the result, and `symbol` is what the op
    // names.
    tree op(const wire::Op &op, const std::vector<tree> &operands, tree type, tree symbol) {
        if (auto lowered = builtin_op(op, operands, type)) return *lowered;
        tree a = operands.size() > 0 ? operands[0] : nullptr,
             b = operands.size() > 1 ? operands[1] : nullptr;
        switch (op.code) {
        case Opcode::Const: {
            u128 bits = op.detail.as<wire::detail::Bits>()->bits;
            return is_plain_float(type) ? float_constant(type, bits) : int_constant(type, bits);
        }
        case Opcode::Undef: return build_zero_cst(type);
        case Opcode::Address: return symbol;
        case Opcode::String:
            return compat::string_literal(op.detail.as<wire::detail::Bytes>()->bytes);
        case Opcode::Compare:
            return compare(op.detail.as<wire::detail::Predicate>()->predicate, a, b);
        case Opcode::FCompare: {
            tree_code code =
                float_comparisons[size_t(op.detail.as<wire::detail::FloatPredicate>()->predicate)];
            return assign(boolean_type_node, code, a, convert(b, TREE_TYPE(a)));
        }
        case Opcode::Select:
            return assign(type, COND_EXPR, convert(a, boolean_type_node), convert(b, type),
                          convert(operands[2], type));
        case Opcode::ZeroExtend:
        case Opcode::SignExtend: return convert(with_sign(a, op.code == Opcode::SignExtend), type);
        case Opcode::Copy: return a;
        case Opcode::Truncate:
        case Opcode::PtrToInt:
        case Opcode::IntToPtr:
        case Opcode::BitCast: return convert(a, type);
        case Opcode::FNeg: return assign(type, NEGATE_EXPR, convert(a, type));
        case Opcode::FConvert: return assign(type, NOP_EXPR, a);
        case Opcode::SIntToFloat:
        case Opcode::UIntToFloat:
            return assign(type, FLOAT_EXPR, with_sign(a, op.code == Opcode::SIntToFloat));
        case Opcode::FloatToSInt:
        case Opcode::FloatToUInt:
            return assign(int_type(TYPE_PRECISION(type), op.code == Opcode::FloatToSInt),
                          FIX_TRUNC_EXPR, a);
        // As a sum of integers, it would no longer be known to point into its object.
        case Opcode::Offset: return offset(a, b);
        case Opcode::Load: return load(type, a, op.flags & flag::Volatile);
        case Opcode::Store:
            add(gimple_build_assign(memory(TREE_TYPE(b), a, op.flags & flag::Volatile), b));
            return nullptr;
        default: break;
        }
        tree lowered = vector_op(op, operands, type);
        return lowered ? lowered : arithmetic(op, a, b, type);
    }

    // The last of the statements is the call.
    tree planned_call(const CallPlan &plan, const wire::Op &op, std::vector<tree> operands) {
        tree callee = plan.callee, result = TYPE_MAIN_VARIANT(TREE_TYPE(plan.signature));
        if (!callee) {
            callee = assign(build_pointer_type(plan.signature), NOP_EXPR, operands[0]);
            operands.erase(operands.begin());
        }
        auto_vec<tree> args;
        for (size_t index = 0; index < plan.params.size(); index++)
            args.safe_push(
                argument(operands[index], plan.params[index], index < plan.named, plan.signature));
        tree lhs = op.flags & flag::ResultInMemory ? memory(result, operands.back(), false)
                   : op.results.empty()            ? nullptr
                                                   : make_ssa_name(result);
        gcall *statement = gimple_build_call_vec(callee, args);
        gimple_call_set_fntype(statement, plan.signature);
        gimple_call_set_nothrow(statement, !(op.flags & flag::MayThrow));
        gimple_call_set_lhs(statement, lhs);
        add(statement);
        return lhs;
    }

    // The same reference at another address. It assumes no alignment, and may alias anything.
    tree relocated(tree reference, tree address) {
        bool is_volatile = TREE_THIS_VOLATILE(reference);
        if (is_ordinary_access(reference))
            return memory(TREE_TYPE(reference), address, is_volatile);
        // Only the field itself says which bits it has, and in which order.
        tree field = TREE_OPERAND(reference, 1), record = TREE_TYPE(TREE_OPERAND(reference, 0));
        tree start = offset(address, size_int(-(int_bit_position(field) / BITS_PER_UNIT)));
        tree moved = build3(COMPONENT_REF, TREE_TYPE(reference), memory(record, start, is_volatile),
                            field, nullptr);
        TREE_THIS_VOLATILE(moved) = TREE_SIDE_EFFECTS(moved) = is_volatile;
        return moved;
    }

  private:
    tree argument(tree value, tree type, bool is_named, tree signature) {
        if (AGGREGATE_TYPE_P(type)) return memory(type, value, false);
        value = convert(value, type);
        if (SCALAR_FLOAT_TYPE_P(type) && !is_named && TYPE_MODE(type) == SFmode)
            return assign(double_type_node, NOP_EXPR, value);
        // GCC leaves it to the front ends to widen what C widens.
        bool is_narrow =
            INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) < TYPE_PRECISION(integer_type_node);
        if (!is_narrow || (is_named && !targetm.calls.promote_prototypes(signature))) return value;
        return convert(with_sign(value, !TYPE_UNSIGNED(type)), integer_type_node);
    }

    // The pointer that an integer was converted from, if it was.
    static tree pointer_behind(tree value) {
        if (POINTER_TYPE_P(TREE_TYPE(value))) return value;
        gimple *cast = TREE_CODE(value) == SSA_NAME ? SSA_NAME_DEF_STMT(value) : nullptr;
        bool is_cast = cast && gimple_assign_cast_p(cast) &&
                       POINTER_TYPE_P(TREE_TYPE(gimple_assign_rhs1(cast)));
        return is_cast ? unshare_expr(gimple_assign_rhs1(cast)) : nullptr;
    }

    tree arithmetic(const wire::Op &op, tree a, tree b, tree type) {
        if (op.flags & flag::PointerDifference && pointer_behind(a) && pointer_behind(b))
            return assign(int_type(TYPE_PRECISION(type), true), POINTER_DIFF_EXPR,
                          pointer_behind(a), pointer_behind(b));
        const BinaryOperator *entry =
            std::find_if(std::begin(binary_operators), std::end(binary_operators),
                         [&](const BinaryOperator &entry) { return entry.opcode == op.code; });
        require(entry != std::end(binary_operators), "it builds an op that GCC lacks");
        if (entry->kind != BinaryOperator::Float) {
            bool cannot_wrap = may_overflow(op.code) && op.flags & flag::NoSignedWrap;
            type = int_type(TYPE_PRECISION(type),
                            entry->kind == BinaryOperator::Signed || cannot_wrap);
        }
        if (entry->code == LROTATE_EXPR || entry->code == RROTATE_EXPR) {
            tree count = binary(BIT_AND_EXPR, with_sign(b, false),
                                build_int_cst(unsigned_type_node, TYPE_PRECISION(type) - 1),
                                unsigned_type_node);
            return assign(type, entry->code, convert(a, type), count);
        }
        if (entry->code == LSHIFT_EXPR || entry->code == RSHIFT_EXPR)
            return assign(type, entry->code, convert(a, type), with_sign(b, false));
        return binary(entry->code, a, b, type);
    }
};

} // namespace sidepass
