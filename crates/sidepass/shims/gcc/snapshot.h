// Spells the current function in the `host` dialect. It changes nothing, and creates no name,
// type or declaration, since any of those could change the code that GCC goes on to generate.
#pragma once

#include "snapshot_statements.h"
#include "tail_calls.h"

namespace sidepass {

class SnapshotWriter : public StatementWriter {
  public:
    using StatementWriter::StatementWriter;

    void write_body() {
        basic_block bb;
        add_block(ENTRY_BLOCK_PTR_FOR_FN(cfun));
        add_params();
        FOR_EACH_BB_FN (bb, cfun) add_block(bb);
        for (block = 0; block < numbered.blocks.size(); block++)
            write_block(numbered.blocks[block]);
    }

  private:
    std::vector<u32> block_numbers = std::vector<u32>(last_basic_block_for_fn(cfun));

    void add_block(basic_block bb) {
        block_numbers[bb->index] = numbered.blocks.size();
        numbered.blocks.push_back({bb, {}, {}});
        out.blocks.emplace_back();
        if (bb->index == ENTRY_BLOCK) return;
        for (gphi_iterator at = gsi_start_nonvirtual_phis(bb); !gsi_end_p(at);
             gsi_next_nonvirtual_phi(&at)) {
            numbered.blocks.back().args.push_back(gimple_phi_result(at.phi()));
            out.blocks.back().push_back(def(gimple_phi_result(at.phi())));
        }
    }

    void add_params() {
        for (tree param = DECL_ARGUMENTS(cfun->decl); param; param = DECL_CHAIN(param)) {
            numbered.params.push_back(param);
            out.blocks[0].push_back(
                {new_value(is_gimple_reg(param) ? ssa_default_def(cfun, param) : nullptr),
                 ty(TREE_TYPE(param))});
        }
        if (tree result = DECL_RESULT(cfun->decl); result && !VOID_TYPE_P(TREE_TYPE(result)))
            out.result = ty(TREE_TYPE(result));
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
            for (gimple_stmt_iterator at = gsi_start_bb(current.bb); !gsi_end_p(at);
                 gsi_next(&at)) {
                if (is_hidden(gsi_stmt(at))) continue;
                if (version >= 2 && is_checked_pair(gsi_stmt(at))) {
                    numbered.checked_pairs.push_back(gsi_stmt(at));
                    continue;
                }
                if (last) write(0);
                last = gsi_stmt(at);
                if (auto returned =
                        is_needed_tail_call(last) ? returned_after(last) : std::nullopt) {
                    write(flag::EndsBlock | flag::MustTail);
                    return write_own_return(current, *returned);
                }
            }
        size_t successors = order_edges(current, last);
        // GCC does not count its dispatcher of abnormal edges among the statements that end a
        // block.
        bool has_odd_edge = has_abnormal_or_eh_outgoing_edge_p(current.bb);
        bool ends_block = last && (stmt_ends_bb_p(last) || has_odd_edge);
        Opcode code = terminator_of(last, ends_block || has_odd_edge, successors);
        bool is_terminator = code == Opcode::CondBr || code == Opcode::Switch ||
                             code == Opcode::Return || code == Opcode::Resume;
        if (last && !ends_block) write(0);
        // Nothing may follow an op that ends its block, not even the address in an argument.
        statement = nullptr;
        Operands args = edge_args(current.edges, successors);
        std::string form_of_args = std::exchange(form, {});
        if (ends_block && !is_terminator) write(flag::EndsBlock);
        form = form_of_args;
        statement = current.terminator = is_terminator ? last : nullptr;
        write_terminator(code, current.edges, successors, args);
    }

    void write_own_return(Numbered::Block &current, tree returned) {
        current.tail_call = std::exchange(statement, nullptr);
        current.returned = returned;
        bool is_value = returned && TREE_CODE(returned) == SSA_NAME &&
                        returned == gimple_call_lhs(current.tail_call);
        add_statement(Opcode::Return, 0, is_value ? Operands{value(returned)} : Operands{});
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
                if (rank(EDGE_SUCC(current.bb, index)) == wanted)
                    current.edges.push_back(EDGE_SUCC(current.bb, index));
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

    void write_terminator(Opcode code, const std::vector<edge> &edges, size_t successors,
                          const Operands &args) {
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
            for (size_t index = 0; index < successors; index++)
                described.kinds.push_back(kind_of(edges[index]));
            detail = described;
        }
        operands.insert(operands.end(), args.begin(), args.end());
        // Which exception goes on is in the statement alone.
        if (code == Opcode::Resume) form += or_unique(std::nullopt);
        wire::Op &op = add_statement(code, 0, std::move(operands), std::move(detail));
        for (size_t index = 0; index < successors; index++)
            op.successors.push_back(block_numbers[edges[index]->dest->index]);
    }

    u32 condition(gcond *branch) {
        tree_code code = gimple_cond_code(branch);
        tree a = gimple_cond_lhs(branch), b = gimple_cond_rhs(branch);
        if (code == NE_EXPR && integer_zerop(b) && same_scalar(TREE_TYPE(a), boolean_type_node))
            return value(a);
        if (auto compare = comparison(code, a, b))
            return implicit(compare->first, wire::ty::Int{1}, {value(a), value(b)},
                            compare->second);
        return opaque_part(nullptr, wire::ty::Int{1}, get_tree_code_name(code));
    }

    static wire::Detail cases_of(gswitch *multiway, const std::vector<edge> &edges) {
        std::unordered_map<basic_block, u32> positions;
        for (u32 index = 0; index < edges.size(); index++) positions[edges[index]->dest] = index;
        wire::detail::Cases described;
        for (unsigned index = 1; index < gimple_switch_num_labels(multiway); index++) {
            tree label = gimple_switch_label(multiway, index),
                 high = CASE_HIGH(label) ? CASE_HIGH(label) : CASE_LOW(label);
            u32 successor = positions[label_to_block(cfun, CASE_LABEL(label))];
            described.cases.push_back(
                {u128(value_of(CASE_LOW(label))), u128(value_of(high)), successor});
        }
        return described;
    }
};

} // namespace sidepass
