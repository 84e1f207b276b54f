// After an edit, makes true again all that GCC keeps beside the statements: virtual operands,
// debug statements, ranges, points-to sets, loops, and what callers believe about the function.
#pragma once

#include "edit.h"
#include "tail_calls.h"

namespace sidepass {

struct Changes {
    std::vector<gimple *> erased;
    // The statements that were built, copied, or moved without their blocks.
    std::unordered_set<gimple *> placed;
    // Old statements may see other values, or run under other conditions.
    bool changes_values = false;
    // An address may be newly taken or passed on.
    bool exposes_memory = false;
    bool adds_reads = false, adds_writes = false;
    // The variables in the frame whose addresses are now taken at other places.
    std::unordered_set<tree> exposed_locals;

    void note(gimple *statement) {
        placed.insert(statement);
        adds_writes |= gimple_vdef(statement) != nullptr;
        adds_reads |= gimple_vuse(statement) && gimple_code(statement) != GIMPLE_RETURN;
        exposes_memory |= adds_writes || gimple_code(statement) == GIMPLE_ASM;
    }
};

// What the statement defines is left for the caller to release.
inline void remove_statement(gimple *statement) {
    unlink_stmt_vdef(statement);
    gimple_stmt_iterator at = gsi_for_stmt(statement);
    gsi_remove(&at, true);
}

inline int new_landing_pad(eh_region region, basic_block bb) {
    eh_landing_pad pad = gen_eh_landing_pad(region);
    pad->post_landing_pad = gimple_block_label(bb);
    return EH_LANDING_PAD_NR(pad->post_landing_pad) = pad->index;
}

// Makes `handler` the clean-up of a new outermost exception region. If nothing can throw, it
// stays unreachable.
inline void route_exceptions_through(basic_block handler) {
    std::vector<gimple *> throwers;
    for_each_statement([&](gimple *statement) {
        if (gimple_bb(statement) != handler && stmt_can_throw_external(cfun, statement) &&
            !is_needed_tail_call(statement))
            throwers.push_back(statement);
    });
    if (throwers.empty()) return;
    eh_region region = gen_eh_region_cleanup(nullptr);
    region->inner = std::exchange(region->next_peer, nullptr);
    for (eh_region inner = region->inner; inner; inner = inner->next_peer) inner->outer = region;
    int pad = new_landing_pad(region, handler);
    gimple_stmt_iterator end = gsi_last_bb(handler);
    gsi_insert_after(&end, gimple_build_resx(region->index), GSI_NEW_STMT);

    for (gimple *thrower : throwers) {
        if (!stmt_ends_bb_p(thrower)) split_block(gimple_bb(thrower), thrower);
        if (gcall *call = dyn_cast<gcall *>(thrower)) gimple_call_set_tail(call, false);
        add_stmt_to_eh_lp(thrower, pad);
        compat::add_exception_edge(thrower);
        basic_block bb = gimple_bb(thrower);
        find_edge(bb, handler)->probability =
            single_succ_p(bb) ? profile_probability::always() : profile_probability::never();
    }
}

// A debug statement may now stand where its value is not available.
inline void reset_stale_debug_binds() {
    if (!MAY_HAVE_DEBUG_BIND_STMTS) return;
    calculate_dominance_info(CDI_DOMINATORS);
    std::unordered_set<gimple *> passed;
    for_each_statement([&](gimple *statement) {
        passed.insert(statement);
        if (!gimple_debug_bind_p(statement)) return;
        auto is_available = [&](tree name) {
            if (SSA_NAME_IN_FREE_LIST(name) || SSA_NAME_IS_DEFAULT_DEF(name))
                return !SSA_NAME_IN_FREE_LIST(name);
            gimple *def = SSA_NAME_DEF_STMT(name);
            if (gimple_bb(def) == gimple_bb(statement))
                return gimple_code(def) == GIMPLE_PHI || passed.count(def);
            return gimple_bb(def) &&
                   dominated_by_p(CDI_DOMINATORS, gimple_bb(statement), gimple_bb(def));
        };
        bool is_stale = false;
        ssa_op_iter iterator;
        tree name;
        FOR_EACH_SSA_TREE_OPERAND (name, statement, iterator, SSA_OP_USE)
            is_stale |= !is_available(name);
        if (is_stale) {
            gimple_debug_bind_reset_value(statement);
            update_stmt(statement);
        }
    });
}

inline void forget_ranges(const Changes &changes) {
    tree name;
    ssa_op_iter iterator;
    for (gimple *statement : changes.placed)
        FOR_EACH_SSA_TREE_OPERAND (name, statement, iterator, SSA_OP_DEF)
            reset_flow_sensitive_info(name);
    unsigned version;
    if (changes.changes_values)
        FOR_EACH_SSA_NAME (version, name, cfun)
            if (!SSA_NAME_IS_DEFAULT_DEF(name)) reset_flow_sensitive_info(name);
}

inline void forget_loop_facts(const Changes &changes) {
    free_numbers_of_iterations_estimates(cfun);
    if (scev_initialized_p()) scev_reset();
    for (unsigned index = 1; index < number_of_loops(cfun); index++) {
        class loop *known = get_loop(cfun, index);
        if (known && changes.changes_values)
            known->any_upper_bound = known->any_likely_upper_bound = false;
        // The user's promise that iterations are independent does not cover new writes.
        if (known && changes.adds_writes) known->safelen = 0;
    }
}

inline void refresh_points_to() {
    // GCC never solves points-to again once it has strength-reduced addresses, or solved it for the
    // unit.
    bool was_solved = !cfun->gimple_df->escaped.anything;
    if (was_solved && flag_tree_pta && !cfun->gimple_df->ipa_pta && !scev_initialized_p() &&
        !(cfun->curr_properties & PROP_gimple_lvec)) {
        compute_may_aliases();
        return;
    }
    pt_solution_reset(&cfun->gimple_df->escaped);
    tree name;
    unsigned version;
    FOR_EACH_SSA_NAME (version, name, cfun)
        if (POINTER_TYPE_P(TREE_TYPE(name)) && SSA_NAME_PTR_INFO(name))
            pt_solution_reset(&SSA_NAME_PTR_INFO(name)->pt);
    for_each_statement([](gimple *statement) {
        if (gcall *call = dyn_cast<gcall *>(statement)) gimple_call_reset_alias_info(call);
    });
}

// A call marked as a tail call would skip whatever now follows it, and free the frame that a new
// address may point into.
inline void unmark_tail_calls(const Changes &changes) {
    for_each_statement([&](gimple *statement) {
        gcall *call = dyn_cast<gcall *>(statement);
        if (!call || !gimple_call_tail_p(call) ||
            (is_needed_tail_call(call) && returned_after(call)))
            return;
        bool is_last = !changes.changes_values && changes.exposed_locals.empty();
        gimple_stmt_iterator at = gsi_for_stmt(call);
        for (basic_block bb = gimple_bb(call); is_last; at = gsi_start_bb(bb)) {
            for (; !gsi_end_p(at); gsi_next(&at)) is_last &= !changes.placed.count(gsi_stmt(at));
            if (!single_succ_p(bb) || (bb = single_succ(bb))->index == EXIT_BLOCK) break;
        }
        gimple_call_set_tail(call, is_last);
    });
}

// GCC shares stack slots, taking a local to be alive only from a mention of it to its next clobber.
// An address that has left a loop is used in rounds that mention nothing, so the clobbers must go.
inline void keep_exposed_locals_alive(const Changes &changes) {
    if (changes.exposed_locals.empty()) return;
    std::vector<gimple *> clobbers;
    std::unordered_set<tree> ended_in_loop;
    for_each_statement([&](gimple *statement) {
        if (!gimple_clobber_p(statement) ||
            !changes.exposed_locals.count(gimple_assign_lhs(statement)))
            return;
        clobbers.push_back(statement);
        if (bb_loop_depth(gimple_bb(statement)) > 0)
            ended_in_loop.insert(gimple_assign_lhs(statement));
    });
    for (gimple *clobber : clobbers) {
        if (!ended_in_loop.count(gimple_assign_lhs(clobber))) continue;
        remove_statement(clobber);
        release_defs(clobber);
    }
}

inline void tell_callers(const Changes &changes, Program &program) {
    cgraph_node *node = cgraph_node::get(cfun->decl);
    if (modref_summary *summary = get_modref_function_summary(node))
        compat::forget_effects(*summary, cfun->decl);
    bool was_const = TREE_READONLY(cfun->decl), was_pure = was_const || DECL_PURE_P(cfun->decl);
    if (!(changes.adds_writes && was_pure) && !(changes.adds_reads && was_const)) return;
    bool loops = DECL_LOOPING_CONST_OR_PURE_P(cfun->decl);
    node->set_const_flag(false, false);
    node->set_pure_flag(!changes.adds_writes, !changes.adds_writes && loops);
    program.has_demoted_a_function = true;
    refresh_calls(program);
}

// Live code may still name a state of memory that only dead code makes.
inline void delete_dead_blocks() {
    find_unreachable_blocks();
    tree name;
    unsigned version;
    FOR_EACH_SSA_NAME (version, name, cfun) {
        basic_block home = virtual_operand_p(name) ? gimple_bb(SSA_NAME_DEF_STMT(name)) : nullptr;
        if (home && !(home->flags & BB_REACHABLE)) mark_virtual_operand_for_renaming(name);
    }
    delete_unreachable_blocks();
}

// A call may no longer throw: its callee is new, or GCC has learnt more of it since it last saw
// this function. And any new call may not return.
inline void fit_edges_to_calls(const Changes &changes) {
    // The set of new statements has no fixed order.
    std::vector<gimple *> quiet_calls, final_calls;
    for_each_statement([&](gimple *statement) {
        if (!is_gimple_call(statement)) return;
        if (maybe_clean_eh_stmt(statement)) quiet_calls.push_back(statement);
        if (gimple_call_noreturn_p(statement) && changes.placed.count(statement))
            final_calls.push_back(statement);
    });
    for (gimple *call : quiet_calls) gimple_purge_dead_eh_edges(gimple_bb(call));
    for (gimple *call : final_calls) {
        fixup_noreturn_call(call);
        basic_block bb = gimple_bb(call);
        if (edge onward = find_fallthru_edge(bb->succs)) remove_edge(onward);
    }
}

inline void repair(const Changes &changes, Program &program) {
    // These look at statements that may be about to go with their blocks.
    forget_ranges(changes);
    unmark_tail_calls(changes);
    fit_edges_to_calls(changes);
    delete_dead_blocks();
    for (gimple *statement : changes.erased) release_defs(statement);
    reset_stale_debug_binds();
    mark_virtual_operands_for_renaming(cfun);
    update_ssa(TODO_update_ssa_only_virtuals);
    tell_callers(changes, program);
    verify_function();

    forget_loop_facts(changes);
    cleanup_tree_cfg();
    if (need_ssa_update_p(cfun)) update_ssa(TODO_update_ssa);
    keep_exposed_locals_alive(changes);
    if (loops_state_satisfies_p(LOOP_CLOSED_SSA))
        rewrite_into_loop_closed_ssa(nullptr, TODO_update_ssa);
    if (changes.changes_values || changes.exposes_memory) refresh_points_to();
    // After inlining GCC keeps no edges, and rebuilds them itself when it needs them.
    if (!cfun->after_inlining) cgraph_edge::rebuild_edges();
}

} // namespace sidepass
