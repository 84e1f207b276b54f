// Applies a script to the current function. repair.h then brings the rest of GCC's state up to
// date.
//
// Every new or changed edge goes through a new block of its own. That gives conversions a place,
// and lets two edges have one target. GCC's clean-up removes the blocks that stay empty.
#pragma once

#include "applicable.h"
#include "lower.h"
#include "repair.h"

namespace sidepass {

class Applier {
  public:
    Applier(Program &program, Numbered &numbered, const wire::Script &script)
        : program(program), numbered(numbered), script(script) {}

    void run() {
        free_dominance_info(CDI_DOMINATORS);
        free_dominance_info(CDI_POST_DOMINATORS);
        loops_state_set(LOOPS_NEED_FIXUP);
        prepare_blocks();
        make_copies();
        for (u32 op : script.erased_ops) erase(op);
        for (const wire::Step &step : script.steps) {
            if (auto move = step.as<wire::step::Move>()) lift(move->op, move->follows);
            if (auto redefine = step.as<wire::step::Redefine>()) lift(redefine->op, false);
        }
        for (const wire::Step &step : script.steps)
            step.visit([this](const auto &step) { this->apply(step); });
        if (script.unwind_block) route_exceptions_through(blocks[*script.unwind_block].bb);
        changes.changes_values = script.changes_values;
        repair(changes);
    }

  private:
    struct Block {
        basic_block bb;
        gimple *terminator;
        std::vector<tree> args;
    };

    Program &program;
    Numbered &numbered;
    const wire::Script &script;
    std::vector<Block> blocks;
    // The debug statements that travel with each lifted op.
    std::unordered_map<u32, std::vector<gimple *>> companions;
    size_t next_copy = numbered.ops.size();
    Changes changes;
    Lowering code;

    // ---- Values

    tree operand(u32 value) {
        tree &node = numbered.values[value];
        if (!node) node = entry_value(numbered.params[value]);
        if (!DECL_P(node) && TREE_CODE(node) != STRING_CST) return unshare_expr(node);
        if (DECL_P(node)) {
            changes.exposes_memory = true;
            if (is_in_frame(node)) changes.exposed_locals.insert(node);
            TREE_ADDRESSABLE(node) = true;
            if (VAR_P(node) && !is_global_var(node) && !DECL_CONTEXT(node))
                gimple_add_tmp_var(node);
        }
        return build_fold_addr_expr(node);
    }

    tree entry_value(tree param) {
        if (is_gimple_reg(param)) return get_or_create_ssa_default_def(cfun, param);
        tree value = make_ssa_name(TYPE_MAIN_VARIANT(TREE_TYPE(param)));
        gimple_stmt_iterator start = gsi_after_labels(blocks[0].bb);
        gsi_insert_before(&start, gimple_build_assign(value, param), GSI_SAME_STMT);
        return value;
    }

    // ---- Placing statements

    location_t location_at(const wire::Spot &spot) const {
        gimple *model = spot.located_at ? numbered.ops[*spot.located_at].statement : nullptr;
        return model && gimple_has_location(model) ? gimple_location(model)
                                                   : DECL_SOURCE_LOCATION(cfun->decl);
    }

    static void put(gimple *statement, basic_block bb, gimple *before) {
        gimple_stmt_iterator at = before ? gsi_for_stmt(before) : gsi_last_bb(bb);
        gimple_set_modified(statement, true);
        (before ? gsi_insert_before : gsi_insert_after)(&at, statement, GSI_NEW_STMT);
    }

    void put(gimple *statement, const wire::Spot &spot) {
        const Block &block = blocks[spot.block];
        put(statement, block.bb,
            spot.before ? numbered.ops[*spot.before].statement : block.terminator);
    }

    // Places what `code` has gathered.
    template <class... Place> void flush(location_t location, Place... place) {
        for (gimple *statement : std::exchange(code.statements, {})) {
            gimple_set_location(statement, location);
            compat::suppress_warnings(statement);
            put(statement, place...);
            changes.note(statement);
        }
    }

    basic_block new_block(basic_block after) {
        basic_block bb = create_empty_bb(after);
        add_bb_to_loop(bb, current_loops->tree_root);
        return bb;
    }

    void prepare_blocks() {
        // GCC's entry block holds no statements.
        Numbered::Block &entry = numbered.blocks[0];
        entry.bb = split_edge(entry.edges[0]);
        entry.edges[0] = single_succ_edge(entry.bb);
        for (const Numbered::Block &old : numbered.blocks)
            blocks.push_back({old.bb, old.terminator, old.args});
        for (u32 count = 0; count < script.new_blocks; count++)
            blocks.push_back({new_block(EXIT_BLOCK_PTR_FOR_FN(cfun)->prev_bb), nullptr, {}});
        numbered.values.resize(numbered.values.size() + script.new_values);
        for (const auto &[block, def] : script.new_args) {
            tree name = numbered.values[def.value] =
                make_ssa_name(program.value_types.from_wire(def.ty));
            create_phi_node(name, blocks[block].bb);
            blocks[block].args.push_back(name);
        }
    }

    // A copy is of the op that the snapshot had, whatever an earlier step does to that.
    void make_copies() {
        for (const wire::Step &step : script.steps) {
            auto wish = step.as<wire::step::Copy>();
            if (!wish) continue;
            gimple *source = numbered.ops[wish->op].statement, *copy = gimple_copy(source);
            gimple_set_vuse(copy, nullptr);
            gimple_set_vdef(copy, nullptr);
            maybe_duplicate_eh_stmt(copy, source);
            numbered.ops.push_back({numbered.ops[wish->op].code, copy, nullptr});
        }
    }

    void erase(u32 op) {
        u32 block = numbered.block_of_op[op];
        if (is_terminator(numbered.ops[op].code)) {
            for (edge e : numbered.blocks[block].edges) remove_edge(e);
            blocks[block].terminator = nullptr;
        }
        if (gimple *statement = numbered.ops[op].statement) {
            remove_statement(statement);
            changes.erased.push_back(statement);
        }
    }

    void lift(u32 op, bool with_companions) {
        Block &block = blocks[numbered.block_of_op[op]];
        gimple *statement = numbered.ops[op].statement;
        if (is_terminator(numbered.ops[op].code)) block.terminator = nullptr;
        gimple_stmt_iterator at = statement ? gsi_for_stmt(statement) : gsi_last_bb(block.bb);
        if (statement) {
            gsi_remove(&at, false);
            if (gsi_end_p(at))
                at = gsi_last_bb(block.bb);
            else
                gsi_prev(&at);
        }
        while (with_companions && !gsi_end_p(at) && is_hidden(gsi_stmt(at)) &&
               gimple_code(gsi_stmt(at)) != GIMPLE_LABEL) {
            gimple_stmt_iterator companion = at;
            gsi_prev(&at);
            companions[op].push_back(gsi_stmt(companion));
            gsi_remove(&companion, false);
        }
    }

    void note_new_place(gimple *statement) {
        changes.placed.insert(statement);
        auto expose = [](gimple *, tree reference, tree, void *locals) {
            if (tree base = get_base_address(reference); base && is_in_frame(base))
                static_cast<std::unordered_set<tree> *>(locals)->insert(base);
            return false;
        };
        walk_stmt_load_store_addr_ops(statement, &changes.exposed_locals, nullptr, nullptr, expose);
    }

    // ---- Steps

    void apply(const wire::step::Insert &step) {
        std::vector<tree> operands;
        for (u32 value : step.op.operands) operands.push_back(operand(value));
        const wire::Def *result = step.op.results.empty() ? nullptr : &step.op.results[0];
        tree type = result ? program.value_types.from_wire(result->ty) : nullptr;
        tree value = code.op(step.op, operands, type, symbol_of(step.op, script, program));
        if (result) numbered.values[result->value] = value;
        flush(location_at(step.spot), step.spot);
    }

    void apply(const wire::step::Move &step) {
        std::vector<gimple *> &travelling = companions[step.op];
        for (; !travelling.empty(); travelling.pop_back()) put(travelling.back(), step.spot);
        gimple *statement = numbered.ops[step.op].statement;
        if (statement) put(statement, step.spot);
        if (statement && !step.follows) note_new_place(statement);
        if (!is_terminator(numbered.ops[step.op].code)) return;
        Block &block = blocks[step.spot.block];
        block.terminator = statement;
        count_runs(step.spot.block);
        for (edge e : numbered.blocks[numbered.block_of_op[step.op]].edges)
            redirect_edge_pred(e, block.bb);
    }

    void apply(const wire::step::Copy &step) {
        gimple *copy = numbered.ops[next_copy++].statement;
        put(copy, step.spot);
        auto result = step.results.begin();
        ssa_op_iter iterator;
        def_operand_p slot;
        FOR_EACH_SSA_DEF_OPERAND (slot, copy, iterator, SSA_OP_DEF)
            SET_DEF(slot, numbered.values[result++->value] =
                              make_ssa_name(TREE_TYPE(DEF_FROM_PTR(slot)), copy));
        note_new_place(copy);
    }

    void apply(const wire::step::Redefine &step) {
        gimple *old = numbered.ops[step.op].statement;
        // Lifting left it on its operands' lists of uses, and it is not coming back.
        delink_stmt_imm_use(old);
        tree name = gimple_assign_lhs(old);
        code.add(gimple_build_assign(name, code.convert(operand(step.value), TREE_TYPE(name))));
        flush(gimple_location(old), step.spot);
    }

    void apply(const wire::step::SetOperand &step) {
        const Numbered::Op &op = numbered.ops[step.op];
        gimple *statement = op.statement;
        tree value = operand(step.value);
        if (op.code == Opcode::CondBr) {
            gimple_cond_set_condition(as_a<gcond *>(statement), NE_EXPR,
                                      code.convert(value, boolean_type_node), boolean_false_node);
        } else if ((op.code == Opcode::Load || op.code == Opcode::Store) && step.index == 0) {
            tree *slot = gimple_op_ptr(statement, op.code == Opcode::Load);
            *slot = code.memory(TREE_TYPE(*slot), value, TREE_THIS_VOLATILE(*slot));
        } else {
            tree *slot = slot_of(op, step.index);
            value = code.convert(value, TREE_TYPE(*slot));
            // Not every place in a statement takes a constant, and built-ins may need one. A
            // constant callee would make the call direct, and renumber its other operands.
            bool is_argument = op.code == Opcode::Call && slot != gimple_call_fn_ptr(statement);
            *slot = is_argument || op.code == Opcode::Store ? value : code.copy(value);
        }
        flush(gimple_location(statement), gimple_bb(statement), statement);
        update_stmt(statement);
        // Through another pointer, it may touch other memory.
        if (POINTER_TYPE_P(TREE_TYPE(value))) changes.note(statement);
    }

    static tree *slot_of(const Numbered::Op &op, u32 index) {
        if (op.code == Opcode::Store) return gimple_assign_rhs1_ptr(op.statement);
        if (op.code == Opcode::Call) return call_operands(as_a<gcall *>(op.statement))[index];
        if (op.code == Opcode::Opaque) return mentions(op.statement, op.part)[index];
        return gimple_op_ptr(op.statement, 0);
    }

    void apply(const wire::step::SetBranch &step) {
        edge e = numbered.blocks[numbered.block_of_op[step.op]].edges[step.index];
        basic_block middle = split_edge(e);
        remove_edge(single_succ_edge(middle));
        lead(middle, step.branch, e->goto_locus);
    }

    void apply(const wire::step::Terminate &step) {
        const wire::Op &op = step.op;
        basic_block bb = blocks[step.spot.block].bb;
        location_t location = location_at(step.spot);
        count_runs(step.spot.block);
        tree value = op.operands.empty() ? nullptr : operand(op.operands[0]);
        switch (op.code) {
        case Opcode::Br: return lead(bb, step.branches[0], location);
        case Opcode::CondBr: {
            int sixteenths = op.flags & flag::Likely ? 15 : op.flags & flag::Unlikely ? 1 : 8;
            return lead(branch_if(bb, value, sixteenths, step.branches[0], location),
                        step.branches[1], location);
        }
        case Opcode::Switch:
            // Late in the pipeline GCC would make any switch a table, however sparse.
            for (const wire::Case &entry : op.detail.as<wire::detail::Cases>()->cases) {
                tree type = int_type(TYPE_PRECISION(TREE_TYPE(value)));
                tree past_low = code.binary(MINUS_EXPR, value, int_constant(type, entry.low), type);
                tree matches = code.compare(wire::Predicate::Ule, past_low,
                                            int_constant(type, entry.high - entry.low));
                bb = branch_if(bb, matches, 4, step.branches[entry.successor], location);
            }
            return lead(bb, step.branches[0], location);
        case Opcode::Return:
            code.add(gimple_build_return(
                value ? code.convert(value, TREE_TYPE(DECL_RESULT(cfun->decl))) : nullptr));
            make_single_succ_edge(bb, EXIT_BLOCK_PTR_FOR_FN(cfun), 0);
            return flush(location, bb, nullptr);
        case Opcode::Unreachable: {
            gcall *call = gimple_build_call(builtin_decl_explicit(BUILT_IN_UNREACHABLE), 0);
            gimple_call_set_ctrl_altering(call, true);
            code.add(call);
            return flush(location, bb, nullptr);
        }
        default: return; // route_exceptions_through ends the block for unwinding.
        }
    }

    // ---- Edges

    // Steps come in reverse postorder, so only back edges are missing from the sum.
    void count_runs(u32 block) {
        if (block < numbered.blocks.size()) return;
        basic_block bb = blocks[block].bb;
        bb->count = profile_count::zero();
        for (unsigned index = 0; index < EDGE_COUNT(bb->preds); index++)
            bb->count += EDGE_PRED(bb, index)->count();
    }

    // Ends `bb` with a branch that is taken so many times in sixteen. Gives the block for the rest.
    basic_block branch_if(basic_block bb, tree condition, int sixteenths, const wire::Branch &taken,
                          location_t location) {
        code.add(gimple_build_cond(NE_EXPR, code.convert(condition, boolean_type_node),
                                   boolean_false_node, nullptr, nullptr));
        flush(location, bb, nullptr);
        auto side = [&](int flags, int share) {
            edge e = make_edge(bb, new_block(bb), flags);
            e->probability = profile_probability::guessed_always().apply_scale(share, 16);
            e->dest->count = e->count();
            return e->dest;
        };
        lead(side(EDGE_TRUE_VALUE, sixteenths), taken, location);
        return side(EDGE_FALSE_VALUE, 16 - sixteenths);
    }

    // Gives a block with no successors its one edge.
    void lead(basic_block from, const wire::Branch &branch, location_t location) {
        const Block &target = blocks[branch.target];
        edge e = make_single_succ_edge(from, target.bb, EDGE_FALLTHRU);
        for (size_t index = 0; index < branch.args.size(); index++) {
            tree arg = target.args[index],
                 value = code.convert(operand(branch.args[index]), TREE_TYPE(arg));
            add_phi_arg(as_a<gphi *>(SSA_NAME_DEF_STMT(arg)), value, e, UNKNOWN_LOCATION);
        }
        flush(location, from, nullptr);
    }
};

} // namespace sidepass
