// Spells the current function in the `host` dialect. It changes nothing, and creates no name,
// type or declaration, since any of those could change the code that GCC goes on to generate.
#pragma once

#include "opcodes.h"
#include "program.h"
#include "statements.h"

namespace sidepass {

// What each number in a snapshot stands for.
struct Numbered {
    struct Op {
        Opcode code;
        // Null for a constant or an address, and for a terminator that is only an edge.
        gimple *statement;
        // For an implicit opaque op, the part of the statement that it stands for.
        tree *part;
    };
    struct Block {
        basic_block bb;
        // The results of its phis. The phis themselves move in memory as edges are added.
        std::vector<tree> args;
        // The successors in order, and then the edges to the exit.
        std::vector<edge> edges;
        gimple *terminator = nullptr;
    };
    std::vector<Op> ops;
    std::vector<u32> block_of_op;
    std::vector<Block> blocks;
    // An SSA name or a constant; a declaration or a string, for its address; or null if implicit.
    std::vector<tree> values;
    // The first values are these parameters.
    std::vector<tree> params;
};

class SnapshotWriter {
  public:
    SnapshotWriter(Program &program, Strings &strings, wire::Snapshot &out, Numbered &numbered)
        : program(program), strings(strings), out(out), numbered(numbered), ssa_values(num_ssa_names, none),
          block_numbers(last_basic_block_for_fn(cfun)) {}

    void write_body() {
        basic_block bb;
        add_block(ENTRY_BLOCK_PTR_FOR_FN(cfun));
        add_params();
        FOR_EACH_BB_FN(bb, cfun) add_block(bb);
        for (block = 0; block < numbered.blocks.size(); block++) write_block(numbered.blocks[block]);
    }

    wire::Site site_of(location_t location) {
        location = LOCATION_LOCUS(location);
        if (location != last_location) {
            expanded_location place = location > BUILTINS_LOCATION ? expand_location(location) : expanded_location{};
            if (place.file && place.file != last_file) last_site.file = strings.id(last_file = place.file);
            last_site = {last_site.file, place.file ? u32(place.line) : 0, u32(place.column), get_pure_location(location)};
            last_location = location;
        }
        return last_site;
    }

  private:
    static constexpr u32 none = ~u32(0);
    using Operands = std::vector<u32>;

    Program &program;
    Strings &strings;
    wire::Snapshot &out;
    Numbered &numbered;
    std::vector<u32> ssa_values, block_numbers;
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
            if (SSA_NAME_OCCURS_IN_ABNORMAL_PHI(node)) out.pinned.push_back(numbered.values.size() - 1);
        }
        return numbered.values.size() - 1;
    }

    wire::Def def(tree name) { return {ssa_value(name), ty(TREE_TYPE(name))}; }

    wire::Op &add_op(Opcode code, u32 flags, Operands operands, wire::Detail detail = {}) {
        numbered.ops.push_back({code, statement, nullptr});
        numbered.block_of_op.push_back(block);
        wire::Site site = statement ? site_of(gimple_location(statement)) : wire::Site{};
        return out.ops.emplace_back(wire::Op{code, flags, block, {}, std::move(operands), {}, std::move(detail), site});
    }

    // A part of the current statement.
    u32 implicit(Opcode code, wire::Ty type, Operands operands, wire::Detail detail = {}) {
        u32 value = new_value(nullptr);
        add_op(code, flag::Implicit, std::move(operands), std::move(detail)).results = {{value, type}};
        return value;
    }

    // A value that the whole function shares.
    u32 leaf(tree node, Opcode code, wire::Ty type, wire::Detail detail) {
        u32 value = leaves[node] = new_value(node);
        numbered.ops.push_back({code, nullptr, nullptr});
        numbered.block_of_op.push_back(0);
        out.ops.push_back({code, flag::Implicit, 0, {{value, type}}, {}, {}, std::move(detail), {}});
        return value;
    }

    wire::Detail what(const char *text) { return wire::detail::What{strings.id(text)}; }
    wire::Detail symbol(tree decl) { return wire::detail::Symbol{strings.id(program.symbols.name_of(decl))}; }

    u32 ssa_value(tree name) {
        if (u32 known = ssa_values[SSA_NAME_VERSION(name)]; known != none) return known;
        if (!SSA_NAME_IS_DEFAULT_DEF(name)) return new_value(name);
        tree variable = SSA_NAME_VAR(name);
        if (variable && !VAR_P(variable)) return leaf(name, Opcode::Opaque, ty(TREE_TYPE(name)), what("hidden_parameter"));
        return leaf(name, Opcode::Undef, ty(TREE_TYPE(name)), variable ? symbol(variable) : wire::Detail());
    }

    // A constant, or the address of a declaration or a string.
    u32 leaf_value(tree node) {
        if (auto known = leaves.find(node); known != leaves.end()) return known->second;
        tree type = TREE_TYPE(node);
        if (TREE_CODE(node) == STRING_CST) return leaf(node, Opcode::String, wire::ty::Ptr{}, wire::detail::Bytes{bytes_of(node)});
        if (DECL_P(node)) return leaf(node, Opcode::Address, wire::ty::Ptr{}, symbol(node));
        if (TREE_CODE(node) == INTEGER_CST && is_plain_scalar(type))
            return leaf(node, Opcode::Const, ty(type), wire::detail::Bits{u128(value_of(node)) & ~u128(0) >> (128 - TYPE_PRECISION(type))});
        if (TREE_CODE(node) == REAL_CST && is_plain_float(type))
            return leaf(node, Opcode::Const, ty(type), wire::detail::Bits{encoding_of(node)});
        return leaf(node, Opcode::Opaque, ty(type), what(get_tree_code_name(TREE_CODE(node))));
    }

    static bool is_plain_address(tree node) {
        return TREE_CODE(node) == ADDR_EXPR && is_plain_pointer(TREE_TYPE(node)) && has_plain_address(TREE_OPERAND(node, 0));
    }

    u32 value(tree node) {
        if (TREE_CODE(node) == SSA_NAME) return ssa_value(node);
        return is_plain_address(node) ? address(TREE_OPERAND(node, 0)) : leaf_value(node);
    }

    // An operand of a call or a return, which may be in memory.
    u32 value_or_part(tree *slot) {
        if (TREE_CODE(*slot) == SSA_NAME || (is_gimple_min_invariant(*slot) && TREE_CODE(*slot) != STRING_CST)) return value(*slot);
        u32 part = implicit(Opcode::Opaque, ty(TREE_TYPE(*slot)), mentioned(slot), what(get_tree_code_name(TREE_CODE(*slot))));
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
    u32 offset(u32 base, u32 bytes) { return implicit(Opcode::Offset, wire::ty::Ptr{}, {base, bytes}); }
    u32 offset_by(u32 base, HOST_WIDE_INT bytes) { return bytes == 0 ? base : offset(base, leaf_value(size_int(bytes))); }

    u32 indexed(u32 base, tree index, HOST_WIDE_INT scale) {
        if (TREE_CODE(index) == INTEGER_CST) return offset_by(base, u64(value_of(index)) * scale);
        u32 bytes = value(index);
        if (Opcode cast = cast_between(TREE_TYPE(index), sizetype); cast != Opcode::Copy) bytes = implicit(cast, word(), {bytes});
        if (scale != 1) bytes = implicit(Opcode::Mul, word(), {bytes, leaf_value(size_int(scale))});
        return offset(base, bytes);
    }

    // The reference has passed has_plain_address.
    u32 address(tree reference) {
        switch (TREE_CODE(reference)) {
        case COMPONENT_REF: return offset_by(address(TREE_OPERAND(reference, 0)), int_byte_position(TREE_OPERAND(reference, 1)));
        case ARRAY_REF:
            return indexed(address(TREE_OPERAND(reference, 0)), TREE_OPERAND(reference, 1), int_size_in_bytes(TREE_TYPE(reference)));
        case MEM_REF: case TARGET_MEM_REF: {
            u32 base = value(TREE_OPERAND(reference, 0));
            if (TREE_CODE(reference) == TARGET_MEM_REF) {
                if (TMR_INDEX(reference)) base = indexed(base, TMR_INDEX(reference), TMR_STEP(reference) ? int_cst_value(TMR_STEP(reference)) : 1);
                if (TMR_INDEX2(reference)) base = indexed(base, TMR_INDEX2(reference), 1);
            }
            return offset_by(base, int_cst_value(TREE_OPERAND(reference, 1)));
        }
        default: return leaf_value(reference);
        }
    }

    // ---- Statements

    void add_statement(Opcode code, u32 flags, Operands operands, wire::Detail detail = {}) {
        std::vector<wire::Def> results;
        ssa_op_iter iterator;
        tree name;
        FOR_EACH_SSA_TREE_OPERAND(name, statement, iterator, SSA_OP_DEF) results.push_back(def(name));
        add_op(code, flags, std::move(operands), std::move(detail)).results = std::move(results);
    }

    void write_statement(u32 placement) {
        u32 flags = effects_of(statement) | placement;
        const char *name = gimple_code_name[gimple_code(statement)];
        if (gassign *assign = dyn_cast<gassign *>(statement)) {
            if (write_access(assign, flags) || (!(flags & ~flag::MayTrap) && write_arithmetic(assign, flags))) return;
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

    void write_call(gcall *call, u32 flags) {
        Operands operands;
        for (tree *slot : call_operands(call)) operands.push_back(value_or_part(slot));
        if (gimple_store_p(call)) flags |= flag::ResultInMemory;
        tree callee = gimple_call_fndecl(call);
        add_statement(Opcode::Call, flags, std::move(operands), callee ? symbol(callee) : wire::Detail());
    }

    bool write_access(gassign *assign, u32 flags) {
        if (!gimple_vuse(assign) || !gimple_assign_single_p(assign)) return false;
        tree lhs = gimple_assign_lhs(assign), rhs = gimple_assign_rhs1(assign);
        tree reference = gimple_store_p(assign) ? lhs : rhs, type = TREE_TYPE(reference);
        bool is_value = is_gimple_reg_type(type) && fills_its_bytes(type);
        if (!has_plain_address(reference)) return false;
        flags &= ~(flag::Reads | flag::Writes);
        if (is_safe_only_in_place(reference)) flags |= flag::MayTrap;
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
        tree type = TREE_TYPE(gimple_assign_lhs(assign)), a = gimple_assign_rhs1(assign), b = gimple_assign_rhs2(assign);
        auto add = [&](Opcode opcode, u32 flags, Operands operands, wire::Detail detail = {}) {
            add_statement(opcode, flags, std::move(operands), std::move(detail));
            return true;
        };
        if (!is_plain_scalar(type) || TREE_CODE(gimple_assign_lhs(assign)) != SSA_NAME) return false;
        bool is_int = is_plain_int(type), is_single = code == SSA_NAME || CONSTANT_CLASS_P(a) || is_plain_address(a);
        if (is_int && TYPE_OVERFLOW_TRAPS(type) && flags & flag::MayTrap) return false;
        u32 wrap = is_int && TYPE_OVERFLOW_UNDEFINED(type) ? flag::NoSignedWrap : 0u;

        if (gimple_assign_single_p(assign)) return is_single && same_scalar(type, TREE_TYPE(a)) && add(Opcode::Copy, 0, {value(a)});
        if (CONVERT_EXPR_CODE_P(code)) {
            Opcode cast = cast_between(TREE_TYPE(a), type);
            return cast != Opcode::Opaque && add(cast, 0, {value(a)});
        }
        if (auto predicate = predicate_of(code, a, b); predicate && is_int && TYPE_PRECISION(type) == 1)
            return add(Opcode::Compare, 0, {value(a), value(b)}, *predicate);
        if (code == POINTER_PLUS_EXPR && same_scalar(TREE_TYPE(b), sizetype))
            return add(Opcode::Offset, TYPE_OVERFLOW_UNDEFINED(type) ? flag::InBounds : 0u, {value(a), value(b)});
        if (code == POINTER_DIFF_EXPR && is_plain_pointer(TREE_TYPE(a)) && same_scalar(type, sizetype))
            return add(Opcode::Sub, 0, {implicit(Opcode::PtrToInt, word(), {value(a)}), implicit(Opcode::PtrToInt, word(), {value(b)})});
        if (code == NEGATE_EXPR && is_int) return add(Opcode::Sub, wrap, {leaf_value(build_zero_cst(type)), value(a)});
        if (code == BIT_NOT_EXPR && is_int) return add(Opcode::Xor, 0, {value(a), leaf_value(build_all_ones_cst(type))});
        if (code == COND_EXPR && !COMPARISON_CLASS_P(a) && same_scalar(TREE_TYPE(a), boolean_type_node))
            return add(Opcode::Select, 0, {value(a), value(b), value(gimple_assign_rhs3(assign))});

        Opcode binary = binary_opcode(code, type);
        bool is_shift = code == LSHIFT_EXPR || code == RSHIFT_EXPR;
        if (binary == Opcode::Opaque || !same_scalar(type, TREE_TYPE(a))) return false;
        if (is_shift ? !is_plain_int(TREE_TYPE(b)) : !same_scalar(type, TREE_TYPE(b))) return false;
        return add(binary, !is_int ? flags : binary <= Opcode::Mul ? wrap : 0, {value(a), value(b)});
    }

    // ---- Blocks

    void add_block(basic_block bb) {
        block_numbers[bb->index] = numbered.blocks.size();
        numbered.blocks.push_back({bb, {}, {}});
        out.blocks.emplace_back();
        if (bb->index == ENTRY_BLOCK) return;
        for (gphi_iterator at = gsi_start_nonvirtual_phis(bb); !gsi_end_p(at); gsi_next_nonvirtual_phi(&at)) {
            numbered.blocks.back().args.push_back(gimple_phi_result(at.phi()));
            out.blocks.back().push_back(def(gimple_phi_result(at.phi())));
        }
    }

    void add_params() {
        for (tree param = DECL_ARGUMENTS(cfun->decl); param; param = DECL_CHAIN(param)) {
            numbered.params.push_back(param);
            out.blocks[0].push_back({new_value(is_gimple_reg(param) ? ssa_default_def(cfun, param) : nullptr), ty(TREE_TYPE(param))});
        }
        if (tree result = DECL_RESULT(cfun->decl); result && !VOID_TYPE_P(TREE_TYPE(result))) out.result = ty(TREE_TYPE(result));
    }

    void write_block(Numbered::Block &current) {
        gimple *last = nullptr;
        u32 placement = flag::StartsBlock;
        auto write = [&](u32 flags) {
            statement = last;
            write_statement(flags | (receives_abnormal_edges(last) ? placement : 0));
            placement = 0;
        };
        if (block != 0)
            for (gimple_stmt_iterator at = gsi_start_bb(current.bb); !gsi_end_p(at); gsi_next(&at)) {
                if (is_hidden(gsi_stmt(at))) continue;
                if (last) write(0);
                last = gsi_stmt(at);
            }
        size_t successors = order_edges(current, last);
        // GCC does not count its dispatcher of abnormal edges among the statements that end a block.
        bool has_odd_edge = has_abnormal_or_eh_outgoing_edge_p(current.bb);
        bool ends_block = last && (stmt_ends_bb_p(last) || has_odd_edge);
        Opcode code = terminator_of(last, ends_block || has_odd_edge, successors);
        bool is_terminator = code == Opcode::CondBr || code == Opcode::Switch || code == Opcode::Return || code == Opcode::Resume;
        if (last && !ends_block) write(0);
        // Nothing may follow an op that ends its block, not even the address in an argument.
        statement = nullptr;
        Operands args = edge_args(current.edges, successors);
        if (ends_block && !is_terminator) write(flag::EndsBlock);
        statement = current.terminator = is_terminator ? last : nullptr;
        write_terminator(code, current.edges, successors, args);
    }

    static Opcode terminator_of(gimple *last, bool ends_block, size_t successors) {
        auto code = last ? gimple_code(last) : GIMPLE_NOP;
        if (code == GIMPLE_COND) return Opcode::CondBr;
        if (code == GIMPLE_SWITCH) return Opcode::Switch;
        if (code == GIMPLE_RETURN) return Opcode::Return;
        if (successors == 0) return code == GIMPLE_RESX ? Opcode::Resume : Opcode::Unreachable;
        return ends_block || successors > 1 ? Opcode::Dispatch : Opcode::Br;
    }

    // Puts the true, default or normal edge first, and gives the number of successors.
    static size_t order_edges(Numbered::Block &current, gimple *last) {
        gswitch *multiway = last ? dyn_cast<gswitch *>(last) : nullptr;
        edge fallback = multiway ? gimple_switch_default_edge(cfun, multiway) : nullptr;
        auto rank = [&](edge e) {
            if (e->dest->index == EXIT_BLOCK) return 2;
            return e == fallback || e->flags & (EDGE_TRUE_VALUE | EDGE_FALLTHRU) ? 0 : 1;
        };
        size_t successors = 0;
        for (int wanted = 0; wanted < 3; wanted++) {
            successors = current.edges.size();
            for (unsigned index = 0; index < EDGE_COUNT(current.bb->succs); index++)
                if (rank(EDGE_SUCC(current.bb, index)) == wanted) current.edges.push_back(EDGE_SUCC(current.bb, index));
        }
        return successors;
    }

    Operands edge_args(const std::vector<edge> &edges, size_t successors) {
        Operands args;
        for (size_t index = 0; index < successors; index++)
            for (tree arg : numbered.blocks[block_numbers[edges[index]->dest->index]].args)
                args.push_back(value(PHI_ARG_DEF_FROM_EDGE(SSA_NAME_DEF_STMT(arg), edges[index])));
        return args;
    }

    void write_terminator(Opcode code, const std::vector<edge> &edges, size_t successors, const Operands &args) {
        Operands operands;
        wire::Detail detail;
        if (code == Opcode::CondBr) {
            operands = {condition(as_a<gcond *>(statement))};
        } else if (code == Opcode::Switch) {
            operands = {value(gimple_switch_index(as_a<gswitch *>(statement)))};
            detail = cases_of(as_a<gswitch *>(statement), edges);
        } else if (code == Opcode::Return && gimple_return_retval(as_a<greturn *>(statement))) {
            operands = {value_or_part(gimple_return_retval_ptr(as_a<greturn *>(statement)))};
        } else if (code == Opcode::Dispatch) {
            wire::detail::Edges described;
            for (size_t index = 0; index < successors; index++) described.kinds.push_back(kind_of(edges[index]));
            detail = described;
        }
        operands.insert(operands.end(), args.begin(), args.end());
        wire::Op &op = add_op(code, 0, std::move(operands), std::move(detail));
        for (size_t index = 0; index < successors; index++) op.successors.push_back(block_numbers[edges[index]->dest->index]);
    }

    u32 condition(gcond *branch) {
        tree_code code = gimple_cond_code(branch);
        tree a = gimple_cond_lhs(branch), b = gimple_cond_rhs(branch);
        if (code == NE_EXPR && integer_zerop(b) && same_scalar(TREE_TYPE(a), boolean_type_node)) return value(a);
        if (auto predicate = predicate_of(code, a, b)) return implicit(Opcode::Compare, wire::ty::Int{1}, {value(a), value(b)}, *predicate);
        return implicit(Opcode::Opaque, wire::ty::Int{1}, mentioned(nullptr), what(get_tree_code_name(code)));
    }

    static wire::Detail cases_of(gswitch *multiway, const std::vector<edge> &edges) {
        std::unordered_map<basic_block, u32> positions;
        for (u32 index = 0; index < edges.size(); index++) positions[edges[index]->dest] = index;
        wire::detail::Cases described;
        for (unsigned index = 1; index < gimple_switch_num_labels(multiway); index++) {
            tree label = gimple_switch_label(multiway, index), high = CASE_HIGH(label) ? CASE_HIGH(label) : CASE_LOW(label);
            u32 successor = positions[label_to_block(cfun, CASE_LABEL(label))];
            described.cases.push_back({u128(value_of(CASE_LOW(label))), u128(value_of(high)), successor});
        }
        return described;
    }
};

} // namespace sidepass
