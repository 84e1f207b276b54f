// Spells one GIMPLE statement as the `host` op that means the same, or else as an opaque op.
#pragma once

#include "snapshot_operands.h"

namespace sidepass {

class StatementWriter : public OperandWriter {
  public:
    using OperandWriter::OperandWriter;

  protected:
    void write_statement(u32 placement) {
        u32 flags = effects_of(statement) | placement;
        const char *name = gimple_code_name[gimple_code(statement)];
        if (gassign *assign = dyn_cast<gassign *>(statement)) {
            if (write_access(assign, flags) ||
                (!(flags & ~flag::MayTrap) && write_arithmetic(assign, flags)))
                return;
            if (may_be_undefined(assign)) flags |= flag::MayTrap;
            name = get_tree_code_name(gimple_assign_rhs_code(assign));
        } else if (gcall *call = dyn_cast<gcall *>(statement)) {
            if (gimple_call_internal_p(call))
                name = internal_fn_name(gimple_call_internal_fn(call));
            else if (!gimple_call_chain(call))
                return write_call(call, flags);
        }
        add_statement(Opcode::Opaque, flags, mentioned(nullptr), what(name));
    }

  private:
    void add_statement(Opcode code, u32 flags, Operands operands, wire::Detail detail = {}) {
        std::vector<wire::Def> results;
        ssa_op_iter iterator;
        tree name;
        FOR_EACH_SSA_TREE_OPERAND (name, statement, iterator, SSA_OP_DEF)
            results.push_back(def(name));
        add_op(code, flags, std::move(operands), std::move(detail)).results = std::move(results);
    }

    void write_call(gcall *call, u32 flags) {
        Operands operands;
        for (tree *slot : call_operands(call)) operands.push_back(value_or_part(slot));
        if (gimple_store_p(call)) flags |= flag::ResultInMemory;
        tree callee = gimple_call_fndecl(call);
        add_statement(Opcode::Call, flags, std::move(operands),
                      callee ? symbol(callee) : wire::Detail());
    }

    bool write_access(gassign *assign, u32 flags) {
        if (!gimple_vuse(assign) || !gimple_assign_single_p(assign)) return false;
        tree lhs = gimple_assign_lhs(assign), rhs = gimple_assign_rhs1(assign);
        tree reference = gimple_store_p(assign) ? lhs : rhs, type = TREE_TYPE(reference);
        bool is_value = is_gimple_reg_type(type) && fills_its_bytes(type);
        if (!has_plain_address(reference)) return false;
        flags &= ~(flag::Reads | flag::Writes);
        if (may_leave_its_object(reference)) flags |= flag::MayTrap;
        if (gimple_clobber_p(assign))
            add_statement(Opcode::Kill, flags & ~flag::MayTrap, {address(lhs)});
        else if (is_value && TREE_CODE(lhs) == SSA_NAME)
            add_statement(Opcode::Load, flags, {address(rhs)});
        else if (is_value && (TREE_CODE(rhs) == SSA_NAME || is_gimple_min_invariant(rhs)))
            add_statement(Opcode::Store, flags, {address(lhs), value(rhs)});
        else
            return false;
        return true;
    }

    bool write_arithmetic(gassign *assign, u32 flags) {
        tree_code code = gimple_assign_rhs_code(assign);
        tree type = TREE_TYPE(gimple_assign_lhs(assign)), a = gimple_assign_rhs1(assign),
             b = gimple_assign_rhs2(assign);
        auto add = [&](Opcode opcode, u32 flags, Operands operands, wire::Detail detail = {}) {
            add_statement(opcode, flags, std::move(operands), std::move(detail));
            return true;
        };
        if (!is_plain_scalar(type) || TREE_CODE(gimple_assign_lhs(assign)) != SSA_NAME)
            return false;
        bool is_int = is_plain_int(type),
             is_single = code == SSA_NAME || CONSTANT_CLASS_P(a) || is_plain_address(a);
        if (is_int && TYPE_OVERFLOW_TRAPS(type) && flags & flag::MayTrap) return false;
        u32 wrap = is_int && TYPE_OVERFLOW_UNDEFINED(type) ? flag::NoSignedWrap : 0u;

        if (gimple_assign_single_p(assign))
            return is_single && same_scalar(type, TREE_TYPE(a)) && add(Opcode::Copy, 0, {value(a)});
        if (CONVERT_EXPR_CODE_P(code)) {
            Opcode cast = cast_between(TREE_TYPE(a), type);
            return cast != Opcode::Opaque && add(cast, 0, {value(a)});
        }
        if (auto predicate = predicate_of(code, a, b);
            predicate && is_int && TYPE_PRECISION(type) == 1)
            return add(Opcode::Compare, 0, {value(a), value(b)}, *predicate);
        if (code == POINTER_PLUS_EXPR && same_scalar(TREE_TYPE(b), sizetype))
            return add(Opcode::Offset, TYPE_OVERFLOW_UNDEFINED(type) ? flag::InBounds : 0u,
                       {value(a), value(b)});
        if (code == POINTER_DIFF_EXPR && is_plain_pointer(TREE_TYPE(a)) &&
            same_scalar(type, sizetype))
            return add(Opcode::Sub, 0,
                       {implicit(Opcode::PtrToInt, word(), {value(a)}),
                        implicit(Opcode::PtrToInt, word(), {value(b)})});
        if (code == NEGATE_EXPR && is_int)
            return add(Opcode::Sub, wrap, {leaf_value(build_zero_cst(type)), value(a)});
        if (code == BIT_NOT_EXPR && is_int)
            return add(Opcode::Xor, 0, {value(a), leaf_value(build_all_ones_cst(type))});
        if (code == COND_EXPR && !COMPARISON_CLASS_P(a) &&
            same_scalar(TREE_TYPE(a), boolean_type_node))
            return add(Opcode::Select, 0, {value(a), value(b), value(gimple_assign_rhs3(assign))});

        Opcode binary = binary_opcode(code, type);
        bool is_shift = code == LSHIFT_EXPR || code == RSHIFT_EXPR;
        if (binary == Opcode::Opaque || !same_scalar(type, TREE_TYPE(a))) return false;
        if (is_shift ? !is_plain_int(TREE_TYPE(b)) : !same_scalar(type, TREE_TYPE(b))) return false;
        return add(binary,
                   !is_int                 ? flags
                   : binary <= Opcode::Mul ? wrap
                                           : 0,
                   {value(a), value(b)});
    }
};

} // namespace sidepass
