// Spells GIMPLE's operands as `host` values: SSA names, constants, and the arithmetic in an
// address.
#pragma once

#include "numbered.h"
#include "opcodes.h"
#include "program.h"
#include "statements.h"

namespace sidepass {

class OperandWriter {
  public:
    OperandWriter(Program &program, Strings &strings, wire::Snapshot &out, Numbered &numbered)
        : program(program), strings(strings), out(out), numbered(numbered),
          ssa_values(num_ssa_names, none) {}

    wire::Site site_of(location_t location) {
        location = LOCATION_LOCUS(location);
        if (location != last_location) {
            expanded_location place =
                location > BUILTINS_LOCATION ? expand_location(location) : expanded_location{};
            if (place.file && place.file != last_file)
                last_site.file = strings.id(last_file = place.file);
            last_site = {last_site.file, place.file ? u32(place.line) : 0, u32(place.column),
                         get_pure_location(location)};
            last_location = location;
        }
        return last_site;
    }

  protected:
    static constexpr u32 none = ~u32(0);
    using Operands = std::vector<u32>;

    Program &program;
    Strings &strings;
    wire::Snapshot &out;
    Numbered &numbered;
    std::vector<u32> ssa_values;
    std::unordered_map<tree, u32> leaves;
    u32 block = 0;
    gimple *statement = nullptr;
    location_t last_location = UNKNOWN_LOCATION;
    const char *last_file = nullptr;
    wire::Site last_site;

    // ---- Values

    wire::Ty ty(tree type) { return program.value_types.to_wire(type, strings); }

    u32 new_value(tree node) {
        numbered.values.push_back(node);
        if (node && TREE_CODE(node) == SSA_NAME) {
            ssa_values[SSA_NAME_VERSION(node)] = numbered.values.size() - 1;
            if (SSA_NAME_OCCURS_IN_ABNORMAL_PHI(node))
                out.pinned.push_back(numbered.values.size() - 1);
        }
        return numbered.values.size() - 1;
    }

    wire::Def def(tree name) { return {ssa_value(name), ty(TREE_TYPE(name))}; }

    wire::Op &add_op(Opcode code, u32 flags, Operands operands, wire::Detail detail = {}) {
        numbered.ops.push_back({code, statement, nullptr});
        numbered.block_of_op.push_back(block);
        wire::Site site = statement ? site_of(gimple_location(statement)) : wire::Site{};
        return out.ops.emplace_back(
            wire::Op{code, flags, block, {}, std::move(operands), {}, std::move(detail), site});
    }

    // A part of the current statement.
    u32 implicit(Opcode code, wire::Ty type, Operands operands, wire::Detail detail = {}) {
        u32 value = new_value(nullptr);
        add_op(code, flag::Implicit, std::move(operands), std::move(detail)).results = {
            {value, type}};
        return value;
    }

    // A value that the whole function shares.
    u32 leaf(tree node, Opcode code, wire::Ty type, wire::Detail detail) {
        u32 value = leaves[node] = new_value(node);
        numbered.ops.push_back({code, nullptr, nullptr});
        numbered.block_of_op.push_back(0);
        out.ops.push_back(
            {code, flag::Implicit, 0, {{value, type}}, {}, {}, std::move(detail), {}});
        return value;
    }

    wire::Detail what(const char *text) { return wire::detail::What{strings.id(text)}; }
    wire::Detail symbol(tree decl) {
        return wire::detail::Symbol{strings.id(program.symbols.name_of(decl))};
    }

    u32 ssa_value(tree name) {
        if (u32 known = ssa_values[SSA_NAME_VERSION(name)]; known != none) return known;
        if (!SSA_NAME_IS_DEFAULT_DEF(name)) return new_value(name);
        tree variable = SSA_NAME_VAR(name);
        if (variable && !VAR_P(variable))
            return leaf(name, Opcode::Opaque, ty(TREE_TYPE(name)), what("hidden_parameter"));
        return leaf(name, Opcode::Undef, ty(TREE_TYPE(name)),
                    variable ? symbol(variable) : wire::Detail());
    }

    // A constant, or the address of a declaration or a string.
    u32 leaf_value(tree node) {
        if (auto known = leaves.find(node); known != leaves.end()) return known->second;
        tree type = TREE_TYPE(node);
        if (TREE_CODE(node) == STRING_CST)
            return leaf(node, Opcode::String, wire::ty::Ptr{}, wire::detail::Bytes{bytes_of(node)});
        if (DECL_P(node)) return leaf(node, Opcode::Address, wire::ty::Ptr{}, symbol(node));
        if (TREE_CODE(node) == INTEGER_CST && is_plain_scalar(type))
            return leaf(node, Opcode::Const, ty(type),
                        wire::detail::Bits{u128(value_of(node)) &
                                           ~u128(0) >> (128 - TYPE_PRECISION(type))});
        if (TREE_CODE(node) == REAL_CST && is_plain_float(type))
            return leaf(node, Opcode::Const, ty(type), wire::detail::Bits{encoding_of(node)});
        return leaf(node, Opcode::Opaque, ty(type), what(get_tree_code_name(TREE_CODE(node))));
    }

    static bool is_plain_address(tree node) {
        return TREE_CODE(node) == ADDR_EXPR && is_plain_pointer(TREE_TYPE(node)) &&
               has_plain_address(TREE_OPERAND(node, 0));
    }

    u32 value(tree node) {
        if (TREE_CODE(node) == SSA_NAME) return ssa_value(node);
        return is_plain_address(node) ? address(TREE_OPERAND(node, 0)) : leaf_value(node);
    }

    // An operand of a call or a return, which may be in memory.
    u32 value_or_part(tree *slot) {
        if (TREE_CODE(*slot) == SSA_NAME ||
            (is_gimple_min_invariant(*slot) && TREE_CODE(*slot) != STRING_CST))
            return value(*slot);
        u32 part = implicit(Opcode::Opaque, ty(TREE_TYPE(*slot)), mentioned(slot),
                            what(get_tree_code_name(TREE_CODE(*slot))));
        numbered.ops.back().part = slot;
        if (TREE_CODE(*slot) != OBJ_TYPE_REF) out.ops.back().flags |= flag::Reads | flag::MayTrap;
        return part;
    }

    Operands mentioned(tree *part) {
        Operands operands;
        for (tree *slot : mentions(statement, part))
            operands.push_back(TREE_CODE(*slot) == SSA_NAME ? ssa_value(*slot) : leaf_value(*slot));
        return operands;
    }

    // ---- Addresses

    static wire::Ty word() { return wire::ty::Int{u32(POINTER_SIZE)}; }
    u32 offset(u32 base, u32 bytes) {
        return implicit(Opcode::Offset, wire::ty::Ptr{}, {base, bytes});
    }
    u32 offset_by(u32 base, HOST_WIDE_INT bytes) {
        return bytes == 0 ? base : offset(base, leaf_value(size_int(bytes)));
    }

    u32 indexed(u32 base, tree index, HOST_WIDE_INT scale) {
        if (TREE_CODE(index) == INTEGER_CST) return offset_by(base, u64(value_of(index)) * scale);
        u32 bytes = value(index);
        if (Opcode cast = cast_between(TREE_TYPE(index), sizetype); cast != Opcode::Copy)
            bytes = implicit(cast, word(), {bytes});
        if (scale != 1) bytes = implicit(Opcode::Mul, word(), {bytes, leaf_value(size_int(scale))});
        return offset(base, bytes);
    }

    // The reference has passed has_plain_address.
    u32 address(tree reference) {
        switch (TREE_CODE(reference)) {
        case COMPONENT_REF:
            return offset_by(address(TREE_OPERAND(reference, 0)),
                             int_byte_position(TREE_OPERAND(reference, 1)));
        case ARRAY_REF:
            return indexed(address(TREE_OPERAND(reference, 0)), TREE_OPERAND(reference, 1),
                           int_size_in_bytes(TREE_TYPE(reference)));
        case MEM_REF:
        case TARGET_MEM_REF: {
            u32 base = value(TREE_OPERAND(reference, 0));
            if (TREE_CODE(reference) == TARGET_MEM_REF) {
                if (TMR_INDEX(reference))
                    base = indexed(base, TMR_INDEX(reference),
                                   TMR_STEP(reference) ? int_cst_value(TMR_STEP(reference)) : 1);
                if (TMR_INDEX2(reference)) base = indexed(base, TMR_INDEX2(reference), 1);
            }
            return offset_by(base, int_cst_value(TREE_OPERAND(reference, 1)));
        }
        default: return leaf_value(reference);
        }
    }
};

} // namespace sidepass
