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
          version(numbered.version), ssa_values(num_ssa_names, none) {}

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
    u64 version;
    std::vector<u32> ssa_values;
    std::unordered_map<tree, u32> leaves;
    u32 block = 0, unique = 0;
    gimple *statement = nullptr;
    // What else decides the meaning of the current statement.
    std::string form;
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

    // The op of the current statement itself.
    wire::Op &add_statement(Opcode code, u32 flags, Operands operands, wire::Detail detail = {}) {
        std::vector<wire::Def> results;
        ssa_op_iter iterator;
        tree name;
        if (statement && !is_terminator(code))
            FOR_EACH_SSA_TREE_OPERAND (name, statement, iterator, SSA_OP_DEF)
                results.push_back(def(name));
        wire::Op &op = add_op(code, flags, std::move(operands), std::move(detail));
        op.results = std::move(results);
        describe(op, std::exchange(form, {}));
        return op;
    }

    void describe(wire::Op &op, std::string words) {
        while (!words.empty() && words.back() == ' ') words.pop_back();
        if (version >= 2 && !words.empty()) op.form = strings.id(words);
    }

    // What is not understood is like nothing else.
    std::string or_unique(const std::optional<std::string> &words) {
        return words ? *words : "#" + std::to_string(++unique);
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

    u32 opaque_leaf(tree node, const char *word) {
        u32 value = leaf(node, Opcode::Opaque, ty(TREE_TYPE(node)), what(word));
        describe(out.ops.back(), or_unique(program.forms.bytes_of_constant(node)));
        return value;
    }

    wire::Detail what(const char *text) { return wire::detail::What{strings.id(text)}; }
    wire::Detail symbol(tree decl) {
        return wire::detail::Symbol{strings.id(program.symbols.name_of(decl))};
    }

    static bool names_simd_loop(tree name) {
        imm_use_iterator iterator;
        use_operand_p use;
        if (DECL_ARTIFICIAL(SSA_NAME_VAR(name)))
            FOR_EACH_IMM_USE_FAST (use, iterator, name)
                if (gimple *user = USE_STMT(use);
                    is_gimple_call(user) && gimple_call_internal_p(user))
                    return true;
        return false;
    }

    u32 leaf_or_name(tree node) {
        return TREE_CODE(node) == SSA_NAME ? ssa_value(node) : leaf_value(node);
    }

    u32 ssa_value(tree name) {
        if (u32 known = ssa_values[SSA_NAME_VERSION(name)]; known != none) return known;
        if (!SSA_NAME_IS_DEFAULT_DEF(name)) return new_value(name);
        tree variable = SSA_NAME_VAR(name);
        // GCC tells the lanes of an OpenMP loop apart by a variable that is never set.
        if (variable && (!VAR_P(variable) || names_simd_loop(name)))
            return opaque_leaf(name, "hidden_parameter");
        return leaf(name, Opcode::Undef, ty(TREE_TYPE(name)),
                    variable ? symbol(variable) : wire::Detail());
    }

    // A constant, or the address of a declaration or a string.
    u32 leaf_value(tree node) {
        if (auto known = leaves.find(node); known != leaves.end()) return known->second;
        tree type = TREE_TYPE(node);
        if (TREE_CODE(node) == STRING_CST) {
            // One that fills a larger array goes on with zeros.
            std::string bytes = bytes_of(node);
            bytes.resize(
                std::max<u64>(bytes.size(), constant_size(TYPE_SIZE_UNIT(type)).value_or(0)));
            return leaf(node, Opcode::String, wire::ty::Ptr{}, wire::detail::Bytes{bytes});
        }
        if (DECL_P(node)) {
            u32 address = leaf(node, Opcode::Address, wire::ty::Ptr{}, symbol(node));
            // It only names a variable that lives in a register.
            if (!has_plain_address(node)) out.pinned.push_back(address);
            return address;
        }
        if (TREE_CODE(node) == INTEGER_CST && is_plain_scalar(type))
            return leaf(node, Opcode::Const, ty(type),
                        wire::detail::Bits{u128(value_of(node)) &
                                           ~u128(0) >> (128 - TYPE_PRECISION(type))});
        if (TREE_CODE(node) == REAL_CST && is_plain_float(type))
            return leaf(node, Opcode::Const, ty(type), wire::detail::Bits{encoding_of(node)});
        return opaque_leaf(node, get_tree_code_name(TREE_CODE(node)));
    }

    static bool is_plain_address(tree node) {
        return TREE_CODE(node) == ADDR_EXPR && is_plain_pointer(TREE_TYPE(node)) &&
               has_plain_address(TREE_OPERAND(node, 0));
    }

    u32 value(tree node) {
        if (TREE_CODE(node) == SSA_NAME) return ssa_value(node);
        if (!is_plain_address(node)) return leaf_value(node);
        // _FORTIFY_SOURCE takes the size of an object from the field that is named.
        tree object = TREE_OPERAND(node, 0);
        for (tree part = object; version >= 2 && handled_component_p(part);
             part = TREE_OPERAND(part, 0))
            if (TREE_CODE(part) == COMPONENT_REF) {
                form += "&" + program.forms.path_of(part) + " ";
                break;
            }
        return address(object);
    }

    wire::Touch touch_of(tree *place, u32 operand) const {
        bool writes = gimple_has_lhs(statement) && place == gimple_op_ptr(statement, 0);
        if (gasm *assembly = dyn_cast<gasm *>(statement))
            for (unsigned index = 0; index < gimple_asm_noutputs(assembly); index++)
                writes |= place == &TREE_VALUE(gimple_asm_output_op(assembly, index));
        return {operand, !writes, writes, bytes_of_place(*place)};
    }

    // An operand of a call or a return, which may be in memory.
    u32 value_or_part(tree *slot) {
        if (TREE_CODE(*slot) == SSA_NAME ||
            (is_gimple_min_invariant(*slot) && TREE_CODE(*slot) != STRING_CST))
            return value(*slot);
        u32 part = opaque_part(slot, ty(TREE_TYPE(*slot)), get_tree_code_name(TREE_CODE(*slot)));
        if (TREE_CODE(*slot) != OBJ_TYPE_REF) out.ops.back().flags |= flag::Reads | flag::MayTrap;
        return part;
    }

    // A part of the current statement, or with no `slot` all of it, that only GCC understands.
    u32 opaque_part(tree *slot, wire::Ty type, const char *word) {
        Operands operands;
        std::vector<wire::Touch> touches;
        for (auto [inner, is_in_memory] : mentions(statement, slot, version >= 2)) {
            if (is_in_memory) touches.push_back(touch_of(inner, operands.size()));
            operands.push_back(is_in_memory ? address(*inner) : leaf_or_name(*inner));
        }
        u32 part = implicit(Opcode::Opaque, type, std::move(operands), what(word));
        numbered.ops.back().part = slot;
        out.ops.back().touches = std::move(touches);
        describe(out.ops.back(), or_unique(slot ? program.forms.shape_of(*slot)
                                                : program.forms.shape_of(statement)));
        return part;
    }

    // ---- Addresses

    static wire::Ty word() { return wire::ty::Int{u32(POINTER_SIZE)}; }
    u32 offset(u32 base, u32 bytes) {
        return implicit(Opcode::Offset, wire::ty::Ptr{}, {base, bytes});
    }
    u32 offset_by(u32 base, HOST_WIDE_INT bytes) {
        return bytes == 0 ? base : offset(base, leaf_value(size_int(bytes)));
    }

    u32 as_word(tree index) {
        Opcode cast = cast_between(TREE_TYPE(index), sizetype);
        return cast == Opcode::Copy ? value(index) : implicit(cast, word(), {value(index)});
    }

    u32 indexed(u32 base, tree index, HOST_WIDE_INT scale) {
        if (TREE_CODE(index) == INTEGER_CST) return offset_by(base, u64(value_of(index)) * scale);
        u32 bytes = as_word(index);
        if (scale != 1) bytes = implicit(Opcode::Mul, word(), {bytes, leaf_value(size_int(scale))});
        return offset(base, bytes);
    }

    // The reference has passed has_plain_address.
    u32 address(tree reference) {
        switch (TREE_CODE(reference)) {
        case COMPONENT_REF: {
            u32 base = address(TREE_OPERAND(reference, 0));
            if (statement) numbered.fields.push_back({reference, statement, base});
            tree field = TREE_OPERAND(reference, 1), variable = TREE_OPERAND(reference, 2);
            if (!variable) return offset_by(base, int_bit_position(field) / BITS_PER_UNIT);
            return offset_by(indexed(base, variable, DECL_OFFSET_ALIGN(field) / BITS_PER_UNIT),
                             int_cst_value(DECL_FIELD_BIT_OFFSET(field)) / BITS_PER_UNIT);
        }
        case ARRAY_REF: {
            u32 base = address(TREE_OPERAND(reference, 0));
            tree index = TREE_OPERAND(reference, 1), stride = TREE_OPERAND(reference, 3),
                 element = TREE_TYPE(reference);
            if (!stride) return indexed(base, index, int_size_in_bytes(element));
            u32 count = implicit(Opcode::Mul, word(), {as_word(index), value(stride)});
            return offset(base, implicit(Opcode::Mul, word(),
                                         {count, leaf_value(size_int(TYPE_ALIGN_UNIT(element)))}));
        }
        case BIT_FIELD_REF:
            return offset_by(address(TREE_OPERAND(reference, 0)),
                             int_cst_value(TREE_OPERAND(reference, 2)) / BITS_PER_UNIT);
        case IMAGPART_EXPR:
            return offset_by(address(TREE_OPERAND(reference, 0)),
                             int_size_in_bytes(TREE_TYPE(reference)));
        case REALPART_EXPR:
        case VIEW_CONVERT_EXPR: return address(TREE_OPERAND(reference, 0));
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
