// Spells one GIMPLE statement as the `host` op that means the same, or else as an opaque op.
#pragma once

#include "snapshot_builtins.h"

namespace sidepass {

class StatementWriter : public BuiltinWriter {
  public:
    using BuiltinWriter::BuiltinWriter;

  protected:
    void write_statement(u32 placement) {
        u32 flags = effects_of(statement) | placement;
        // Nothing else shows that an exception here ends the program.
        if (flags & flag::MayThrow && lookup_stmt_eh_lp(statement) < 0) form = "noexcept ";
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
                return write_builtin(call, flags) ? void() : write_call(call, flags);
        }
        write_opaque(name, flags);
    }

    // The op for a comparison of two values, if the dialect has one.
    std::optional<std::pair<Opcode, wire::Detail>> comparison(tree_code code, tree a,
                                                              tree b) const {
        if (auto predicate = predicate_of(code, a, b))
            return {{Opcode::Compare, wire::detail::Predicate{*predicate}}};
        auto predicate =
            std::find(std::begin(float_comparisons), std::end(float_comparisons), code);
        if (version < 2 || predicate == std::end(float_comparisons) ||
            !is_plain_float(TREE_TYPE(a)) || !same_scalar(TREE_TYPE(a), TREE_TYPE(b)))
            return std::nullopt;
        return {{Opcode::FCompare, wire::detail::FloatPredicate{
                                       wire::FloatPredicate(predicate - float_comparisons)}}};
    }

  private:
    void write_opaque(const char *name, u32 flags) {
        Operands operands;
        std::vector<wire::Touch> touches;
        std::vector<u32> fixed;
        for (auto [slot, is_in_memory] : mentions(statement, nullptr, version >= 2)) {
            if (is_in_memory) touches.push_back(touch_of(slot, operands.size()));
            if (!is_gimple_assign(statement) && TREE_CODE(*slot) == SSA_NAME &&
                may_fold_to_constant(*slot))
                fixed.push_back(operands.size());
            operands.push_back(is_in_memory ? address(*slot) : leaf_or_name(*slot));
        }
        form += or_unique(program.forms.shape_of(statement));
        wire::Op &op = add_statement(Opcode::Opaque, flags, std::move(operands), what(name));
        op.touches = std::move(touches);
        op.fixed = std::move(fixed);
    }

    void write_call(gcall *call, u32 flags) {
        Operands operands;
        std::vector<u32> fixed;
        tree callee = gimple_call_fndecl(call);
        for (tree *slot : call_operands(call, version)) {
            if (callee && must_stay_constant(callee, *slot)) fixed.push_back(operands.size());
            operands.push_back(value_or_part(slot));
        }
        if (gimple_store_p(call)) flags |= flag::ResultInMemory;
        if (version >= 2) describe_call(call);
        wire::Op &op = add_statement(Opcode::Call, flags, std::move(operands),
                                     callee ? symbol(callee) : wire::Detail());
        op.fixed = std::move(fixed);
        op.touches = touches_of_builtin(call);
    }

    void describe_call(gcall *call) {
        tree callee = gimple_call_fndecl(call), target = gimple_call_fn(call);
        if (!callee || gimple_call_fntype(call) != TREE_TYPE(callee))
            form += "as " + program.forms.name_of(gimple_call_fntype(call)) + " ";
        if (TREE_CODE(target) == OBJ_TYPE_REF)
            form += "virtual " + program.forms.name_of(TREE_TYPE(target)) + " " +
                    std::to_string(tree_to_uhwi(OBJ_TYPE_REF_TOKEN(target))) + " ";
        // A narrow argument is extended by its sign.
        for (unsigned index = 0; index < gimple_call_num_args(call); index++)
            if (tree type = TREE_TYPE(gimple_call_arg(call, index));
                !callee && INTEGRAL_TYPE_P(type))
                form += TYPE_UNSIGNED(type) ? "u" : "s";
        constexpr unsigned shown = GF_CALL_NOTHROW | GF_CALL_CTRL_ALTERING | GF_CALL_TAILCALL;
        if (unsigned others = call->subcode & ~shown) form += "flags " + std::to_string(others);
    }

    bool write_access(gassign *assign, u32 flags) {
        if (!gimple_vuse(assign) || !gimple_assign_single_p(assign)) return false;
        tree lhs = gimple_assign_lhs(assign), rhs = gimple_assign_rhs1(assign);
        tree reference = gimple_store_p(assign) ? lhs : rhs, type = TREE_TYPE(reference);
        if (!has_plain_address(reference)) return false;
        flags &= ~(flag::Reads | flag::Writes);
        if (gimple_clobber_p(assign)) {
            form += program.forms.path_of(lhs) + " " + std::to_string(compat::clobber_kind(rhs));
            add_statement(Opcode::Kill, flags & ~flag::MayTrap, {address(lhs)});
            return true;
        }
        if (may_leave_its_object(reference)) flags |= flag::MayTrap;
        if (!is_gimple_reg_type(type)) return version >= 2 && write_transfer(lhs, rhs, flags);

        bool is_whole = fills_its_bytes(type) && is_ordinary_access(reference);
        bool is_bits = version >= 2 && is_bit_field(reference) && is_plain_int(type) &&
                       bits_of(reference) == u64(TYPE_PRECISION(type)) &&
                       !reverse_storage_order_for_component_p(reference);
        bool loads = TREE_CODE(lhs) == SSA_NAME;
        if (!(is_whole || is_bits) ||
            !(loads || TREE_CODE(rhs) == SSA_NAME || is_gimple_min_invariant(rhs)))
            return false;
        Operands operands = {address(reference)};
        if (!loads) operands.push_back(value(rhs));
        form += program.forms.path_of(reference) +
                (gimple_assign_nontemporal_move_p(assign) ? " nontemporal" : "");
        Opcode code = is_whole ? (loads ? Opcode::Load : Opcode::Store)
                               : (loads ? Opcode::LoadBits : Opcode::StoreBits);
        wire::Op &op = add_statement(
            code, flags, std::move(operands),
            wire::detail::Memory{Forms::align_of(reference), {}, {}, bit_offset_of(reference)});
        if (!is_plain_scalar(type) && is_place(reference))
            op.touches = {{0, loads, !loads, bytes_of_place(reference)}};
        return true;
    }

    // The assignment of a whole struct or array.
    bool write_transfer(tree lhs, tree rhs, u32 flags) {
        bool is_zeroed = TREE_CODE(rhs) == CONSTRUCTOR && CONSTRUCTOR_NELTS(rhs) == 0;
        if (!is_place(lhs) || is_bit_field(lhs) ||
            !(is_zeroed || (is_place(rhs) && !is_bit_field(rhs) && bits_of(rhs) == bits_of(lhs))))
            return false;
        Operands operands = {address(lhs),
                             is_zeroed ? leaf_value(build_zero_cst(unsigned_char_type_node))
                                       : address(rhs),
                             leaf_value(size_int(bytes_of_place(lhs)))};
        form += program.forms.path_of(lhs);
        if (!is_zeroed) form += " from " + *program.forms.shape_of(rhs);
        wire::Op &op =
            add_statement(is_zeroed ? Opcode::MemFill : Opcode::MemCopy, flags | flag::MayTrap,
                          std::move(operands), wire::detail::Memory{Forms::align_of(lhs)});
        op.fixed = is_zeroed ? Operands{1, 2} : Operands{2};
        return true;
    }

    bool add(Opcode code, u32 flags, std::initializer_list<tree> nodes, wire::Detail detail = {}) {
        if (code == Opcode::Opaque || row_of(code).since > version) return false;
        Operands operands;
        for (tree node : nodes) operands.push_back(value(node));
        add_statement(code, flags, std::move(operands), std::move(detail));
        return true;
    }

    bool write_arithmetic(gassign *assign, u32 flags) {
        tree_code code = gimple_assign_rhs_code(assign);
        tree type = TREE_TYPE(gimple_assign_lhs(assign)), a = gimple_assign_rhs1(assign),
             b = gimple_assign_rhs2(assign);
        if (!is_plain_scalar(type) || TREE_CODE(gimple_assign_lhs(assign)) != SSA_NAME)
            return false;
        bool is_int = is_plain_int(type);
        if (is_int && TYPE_OVERFLOW_TRAPS(type) && flags & flag::MayTrap) return false;
        u32 wrap = is_int && TYPE_OVERFLOW_UNDEFINED(type) ? flag::NoSignedWrap : 0u;

        if (gimple_assign_single_p(assign)) return write_single(type, a);
        if (gimple_assign_rhs_class(assign) == GIMPLE_UNARY_RHS) {
            if (code == NEGATE_EXPR && is_int)
                return add(Opcode::Sub, wrap, {build_zero_cst(type), a});
            if (code == BIT_NOT_EXPR && is_int)
                return add(Opcode::Xor, 0, {a, build_all_ones_cst(type)});
            Opcode unary = unary_opcode(code, TREE_TYPE(a), type);
            return add(unary, row_of(unary).traits & wire::op_traits::Float ? flags : 0, {a});
        }
        if (auto compare = comparison(code, a, b))
            return is_int && TYPE_PRECISION(type) == 1 &&
                   add(compare->first, flags, {a, b}, compare->second);
        if (code == POINTER_PLUS_EXPR && same_scalar(TREE_TYPE(b), sizetype))
            return add(Opcode::Offset, TYPE_OVERFLOW_UNDEFINED(type) ? flag::InBounds : 0u, {a, b});
        if (code == POINTER_DIFF_EXPR && is_plain_pointer(TREE_TYPE(a)) &&
            same_scalar(type, sizetype)) {
            add_statement(Opcode::Sub, flag::PointerDifference,
                          {implicit(Opcode::PtrToInt, word(), {value(a)}),
                           implicit(Opcode::PtrToInt, word(), {value(b)})});
            return true;
        }
        if (code == COND_EXPR) return write_select(a, b, gimple_assign_rhs3(assign), flags);

        Opcode binary = binary_opcode(code, type);
        bool has_count = code == LSHIFT_EXPR || code == RSHIFT_EXPR || code == LROTATE_EXPR ||
                         code == RROTATE_EXPR;
        if (binary == Opcode::Opaque || !same_scalar(type, TREE_TYPE(a))) return false;
        if (has_count ? !is_plain_int(TREE_TYPE(b)) : !same_scalar(type, TREE_TYPE(b)))
            return false;
        return add(binary, !is_int ? flags : may_overflow(binary) ? wrap : 0, {a, b});
    }

    bool write_single(tree type, tree a) {
        if (TREE_CODE(a) == SSA_NAME || CONSTANT_CLASS_P(a) || is_plain_address(a))
            return same_scalar(type, TREE_TYPE(a)) && add(Opcode::Copy, 0, {a});
        tree inner = EXPR_P(a) ? TREE_OPERAND(a, 0) : nullptr;
        if (!inner || TREE_CODE(inner) != SSA_NAME) return false;
        if (TREE_CODE(a) == VIEW_CONVERT_EXPR) {
            tree from = TREE_TYPE(inner);
            bool is_cast = (is_plain_float(from) && is_plain_int(type)) ||
                           (is_plain_int(from) && is_plain_float(type));
            return is_cast && TYPE_PRECISION(from) == TYPE_PRECISION(type) &&
                   add(Opcode::BitCast, 0, {inner});
        }
        return version >= 2 && is_checked_pair(SSA_NAME_DEF_STMT(inner)) &&
               write_checked(SSA_NAME_DEF_STMT(inner), type, TREE_CODE(a) == IMAGPART_EXPR);
    }

    // One half of what .ADD_OVERFLOW or its kin gives.
    bool write_checked(gimple *pair, tree type, bool is_overflow) {
        size_t kind = std::find(std::begin(checked_functions), std::end(checked_functions),
                                gimple_call_internal_fn(pair)) -
                      checked_functions;
        auto operand = [&](unsigned index) {
            tree arg = gimple_call_arg(pair, index);
            return value(TREE_CODE(arg) == INTEGER_CST ? fold_convert(type, arg) : arg);
        };
        Operands operands = {operand(0), operand(1)};
        if (!is_overflow) return add_statement(binary_operators[kind].opcode, 0, operands), true;
        wire::detail::Checked checked{
            wire::Checked(kind + (TYPE_UNSIGNED(type) ? std::size(checked_functions) : 0))};
        add_statement(Opcode::ZeroExtend, 0,
                      {implicit(Opcode::Overflows, wire::ty::Int{1}, operands, checked)});
        return true;
    }

    bool write_select(tree condition, tree yes, tree no, u32 flags) {
        if (!COMPARISON_CLASS_P(condition))
            return same_scalar(TREE_TYPE(condition), boolean_type_node) &&
                   add(Opcode::Select, 0, {condition, yes, no});
        tree a = TREE_OPERAND(condition, 0), b = TREE_OPERAND(condition, 1);
        auto compare = comparison(TREE_CODE(condition), a, b);
        if (!compare) return false;
        u32 holds =
            implicit(compare->first, wire::ty::Int{1}, {value(a), value(b)}, compare->second);
        add_statement(Opcode::Select, flags, {holds, value(yes), value(no)});
        return true;
    }
};

} // namespace sidepass
