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
        note_handlers();
        forget_hidden_objects();
        make_copies();
        for (u32 op : script.erased_ops) erase(op);
        for (const wire::Step &step : script.steps) {
            if (auto move = step.as<wire::step::Move>()) lift(move->op, move->follows);
            if (auto redefine = step.as<wire::step::Redefine>()) lift(redefine->op, false);
        }
        for (const wire::Step &step : script.steps)
            step.visit([this](const auto &step) { this->apply(step); });
        renew_checked_pairs();
        if (script.unwind_block) route_exceptions_through(blocks[*script.unwind_block].bb);
        changes.changes_values = script.changes_values;
        repair(changes, program);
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
    // Where the exceptions of an old op went: a region, or one in which nothing may throw.
    struct Handler {
        eh_region region;
        int number;
    };
    std::unordered_map<u32, Handler> handlers;
    // The region of the new call that ends each block.
    std::unordered_map<u32, eh_region> regions;
    size_t next_copy = numbered.ops.size();
    bool has_lifted = false;
    Changes changes;
    Lowering code;

    // ---- Values

    tree operand(u32 value) {
        tree &node = numbered.values[value];
        if (!node) node = entry_value(numbered.params[value]);
        tree object = TREE_CODE(node) == ADDR_EXPR ? get_base_address(TREE_OPERAND(node, 0)) : node;
        if (object && DECL_P(object)) expose(object);
        return DECL_P(node) || TREE_CODE(node) == STRING_CST ? build_fold_addr_expr(node)
                                                             : unshare_expr(node);
    }

    void expose(tree decl) {
        changes.exposes_memory = true;
        bool is_news = is_in_frame(decl) && changes.exposed_locals.insert(decl).second;
        TREE_ADDRESSABLE(decl) = true;
        if (!VAR_P(decl) || is_global_var(decl)) return;
        // A new variable has no place in the frame yet, and an unused one may have lost it.
        if (!DECL_CONTEXT(decl))
            gimple_add_tmp_var(decl);
        else if (is_news && !vec_safe_contains(cfun->local_decls, decl))
            add_local_decl(cfun, decl);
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
        for (u32 op = 0; op < numbered.ops.size(); op++)
            if (Numbered::Block &block = numbered.blocks[numbered.block_of_op[op]];
                block.tail_call && numbered.ops[op].code == Opcode::Return)
                numbered.ops[op].statement = give_own_return(block);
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

    static gimple *give_own_return(Numbered::Block &block) {
        for (gimple *last; (last = gsi_stmt(gsi_last_bb(block.bb))) != block.tail_call;) {
            remove_statement(last);
            release_defs(last);
        }
        remove_stmt_from_eh_lp(block.tail_call);
        while (EDGE_COUNT(block.bb->succs) > 0) remove_edge(EDGE_SUCC(block.bb, 0));
        block.edges = {make_single_succ_edge(block.bb, EXIT_BLOCK_PTR_FOR_FN(cfun), 0)};
        block.terminator = gimple_build_return(block.returned);
        gimple_set_location(block.terminator, gimple_location(block.tail_call));
        put(block.terminator, block.bb, nullptr);
        return block.terminator;
    }

    // The op whose handlers a new call shares may be gone by the time of that call.
    void note_handlers() {
        for (const wire::Step &step : script.steps)
            if (auto insert = step.as<wire::step::Insert>(); insert && insert->handled_like) {
                int number = lookup_stmt_eh_lp(numbered.ops[*insert->handled_like].statement);
                handlers[*insert->handled_like] = {
                    number > 0 ? get_eh_region_from_lp_number(number) : nullptr, number};
            }
    }

    // A virtual call names its object once more, where no pass sees it.
    void forget_hidden_objects() {
        for (const Numbered::Op &op : numbered.ops) {
            tree target = op.code == Opcode::Call && numbered.version >= 2
                              ? gimple_call_fn(op.statement)
                              : nullptr;
            if (target && TREE_CODE(target) == OBJ_TYPE_REF &&
                TREE_CODE(OBJ_TYPE_REF_OBJECT(target)) == SSA_NAME &&
                (gimple_call_num_args(op.statement) == 0 ||
                 OBJ_TYPE_REF_OBJECT(target) != gimple_call_arg(op.statement, 0)))
                forget_virtual(as_a<gcall *>(op.statement));
        }
    }

    static void forget_virtual(gcall *call) {
        if (TREE_CODE(gimple_call_fn(call)) != OBJ_TYPE_REF) return;
        gimple_call_set_fn(call, OBJ_TYPE_REF_EXPR(gimple_call_fn(call)));
        update_stmt(call);
    }

    // A pass may have moved or erased the operands of a statement that it did not see. So each half
    // that is still taken from one gets a pair of its own.
    void renew_checked_pairs() {
        if (!has_lifted && changes.erased.empty() && !script.changes_values) return;
        for (gimple *old : numbered.checked_pairs) {
            std::vector<gimple *> halves;
            imm_use_iterator iterator;
            use_operand_p use;
            FOR_EACH_IMM_USE_FAST (use, iterator, gimple_call_lhs(old))
                if (!is_gimple_debug(USE_STMT(use))) halves.push_back(USE_STMT(use));
            for (gimple *half : halves) {
                gimple *pair = gimple_copy(old);
                gimple_call_set_lhs(pair, make_ssa_name(TREE_TYPE(gimple_call_lhs(old))));
                put(pair, gimple_bb(half), half);
                TREE_OPERAND(gimple_assign_rhs1(half), 0) = gimple_call_lhs(pair);
                update_stmt(half);
            }
            remove_statement(old);
            changes.erased.push_back(old);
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
        has_lifted = true;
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
        std::vector<tree> types, results;
        for (const wire::Def &result : step.op.results)
            types.push_back(program.value_types.from_wire(result.ty));
        tree symbol = symbol_of(step.op, script, program);
        if (auto assembly = step.op.detail.as<wire::detail::Asm>())
            results = code.assembly(*assembly, operands, types);
        else if (step.op.code == Opcode::Call)
            results = {call(step, symbol, operands)};
        else
            results = {code.op(step.op, operands, types.empty() ? nullptr : types[0], symbol)};
        for (size_t index = 0; index < types.size(); index++)
            numbered.values[step.op.results[index].value] = results[index];
        flush(location_at(step.spot), step.spot);
    }

    tree call(const wire::step::Insert &step, tree callee, const std::vector<tree> &operands) {
        std::vector<tree> types;
        for (tree operand : operands) types.push_back(TREE_TYPE(operand));
        // Where no prototype gives a sign, an integer is passed as unsigned.
        for (tree &type : types)
            type = INTEGRAL_TYPE_P(type) ? unsigned_type_for(type) : TYPE_MAIN_VARIANT(type);
        tree result = code.planned_call(plan_call(step, callee, types, program), step.op, operands);
        if (!step.handled_like) return result;
        Handler handler = handlers[*step.handled_like];
        if (handler.number < 0 && stmt_could_throw_p(cfun, code.statements.back()))
            add_stmt_to_eh_lp(code.statements.back(), handler.number);
        regions[step.spot.block] = handler.region;
        return result;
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
        tree name = gimple_get_lhs(old);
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
        } else if (auto [slot, is_in_memory] = slot_of(op, step.index); is_in_memory) {
            *slot = code.relocated(*slot, value);
        } else {
            value = code.convert(value, TREE_TYPE(*slot));
            // Not every place in a statement takes a constant, and built-ins may need one. A
            // constant callee would make the call direct, and renumber its other operands.
            bool is_callee =
                op.code == Opcode::Call && step.index == 0 && !gimple_call_fndecl(statement);
            bool takes_constant =
                (is_gimple_call(statement) && op.code != Opcode::Opaque && !is_callee) ||
                op.code == Opcode::Store || op.code == Opcode::StoreBits;
            *slot = takes_constant ? value : code.copy(value);
            if (op.code == Opcode::Call && step.index < 2 && numbered.version >= 2)
                forget_virtual(as_a<gcall *>(statement));
        }
        flush(gimple_location(statement), gimple_bb(statement), statement);
        update_stmt(statement);
        // Through another pointer, it may touch other memory.
        if (POINTER_TYPE_P(TREE_TYPE(value))) changes.note(statement);
    }

    Mention slot_of(const Numbered::Op &op, u32 index) const {
        gimple *statement = op.statement;
        if (op.code == Opcode::Opaque)
            return mentions(statement, op.part, numbered.version >= 2)[index];
        if (op.code == Opcode::Call)
            return {call_operands(as_a<gcall *>(statement), numbered.version)[index], false};
        if (is_gimple_call(statement)) return {gimple_call_arg_ptr(statement, index), false};
        if (!is_gimple_assign(statement)) return {gimple_op_ptr(statement, 0), false};
        if (!gimple_store_p(statement)) return {gimple_assign_rhs1_ptr(statement), true};
        return {gimple_op_ptr(statement, index), index == 0 || op.code == Opcode::MemCopy};
    }

    void apply(const wire::step::SetCallee &step) {
        gcall *call = as_a<gcall *>(numbered.ops[step.op].statement);
        tree callee = new_callee(step, call, program);
        gimple_call_set_nothrow(call, !stmt_could_throw_p(cfun, call));
        gimple_call_set_fndecl(call, callee);
        gimple_call_set_fntype(call, prototype_p(TREE_TYPE(callee))
                                         ? TREE_TYPE(callee)
                                         : without_promises(gimple_call_fntype(call)));
        gimple_call_set_from_new_or_delete(call, false);
        gimple_call_reset_alias_info(call);
        // A built-in may have had no virtual operands, or may need none.
        unlink_stmt_vdef(call);
        gimple_set_vdef(call, nullptr);
        gimple_set_vuse(call, nullptr);
        update_stmt(call);
        changes.note(call);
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
        case Opcode::Dispatch:
            return dispatch(bb, regions[step.spot.block], step.branches, location);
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

    // `bb` ends with a new call. The old landing pad may be gone, so it gets one of its own.
    void dispatch(basic_block bb, eh_region region, const std::vector<wire::Branch> &branches,
                  location_t location) {
        gimple *call = gsi_stmt(gsi_last_bb(bb));
        basic_block onward = new_block(bb);
        onward->count = bb->count;
        make_single_succ_edge(bb, onward, EDGE_FALLTHRU);
        lead(onward, branches[0], location);
        if (!region || !stmt_could_throw_p(cfun, call)) return;
        basic_block pad = new_block(onward);
        pad->count = profile_count::zero();
        add_stmt_to_eh_lp(call, new_landing_pad(region, pad));
        compat::add_exception_edge(call);
        find_edge(bb, pad)->probability = profile_probability::never();
        lead(pad, branches[1], location);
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
