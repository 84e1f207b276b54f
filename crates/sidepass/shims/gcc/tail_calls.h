// The tail calls that a program needs: `musttail`, and the transfer from one coroutine to the next.
//
// GCC leads such a call to the return that the whole function shares, and code on that way would
// undo it. So a snapshot shows a return right behind the call, and the first edit makes it so.
#pragma once

#include "statements.h"

namespace sidepass {

// A part that GCC has split off a coroutine is not marked itself.
inline bool is_coroutine(tree decl) {
    function *own = DECL_STRUCT_FUNCTION(decl), *origin = DECL_STRUCT_FUNCTION(DECL_ORIGIN(decl));
    return own->coroutine_component || (origin && origin->coroutine_component);
}

inline bool is_needed_tail_call(gimple *statement) {
    gcall *call = dyn_cast<gcall *>(statement);
    return call && (gimple_call_must_tail_p(call) ||
                    (gimple_call_tail_p(call) && is_coroutine(cfun->decl)));
}

// Whether an exception that takes this edge leaves the function with nothing done on the way. GCC
// removes such an edge when it optimizes.
inline bool leads_straight_out(edge e) {
    for (int steps = 0; steps < n_basic_blocks_for_fn(cfun); steps++) {
        for (gimple_stmt_iterator at = gsi_start_bb(e->dest); !gsi_end_p(at); gsi_next(&at)) {
            gimple *next = gsi_stmt(at);
            if (is_a<gresx *>(next) && stmt_can_throw_external(cfun, next)) return true;
            if (!is_a<gresx *>(next) && !is_hidden(next) && !gimple_clobber_p(next)) return false;
        }
        if (!single_succ_p(e->dest)) break;
        e = single_succ_edge(e->dest);
    }
    return false;
}

// The one edge by which a block goes on, or null.
inline edge way_on(basic_block bb) {
    edge found = nullptr;
    for (unsigned index = 0; index < EDGE_COUNT(bb->succs); index++) {
        edge e = EDGE_SUCC(bb, index);
        if (e->flags & EDGE_EH && leads_straight_out(e)) continue;
        if (e->flags & EDGE_COMPLEX || std::exchange(found, e)) return nullptr;
    }
    return found;
}

// What the function returns after a call, which may be null. Gives nothing if more than that
// happens on the way.
inline std::optional<tree> returned_after(gimple *call) {
    std::unordered_set<tree> results = {gimple_call_lhs(call)};
    gimple_stmt_iterator at = gsi_for_stmt(call);
    gsi_next(&at);
    basic_block bb = gimple_bb(call);
    for (int steps = 0; steps < n_basic_blocks_for_fn(cfun); steps++) {
        for (; !gsi_end_p(at); gsi_next(&at)) {
            gimple *next = gsi_stmt(at);
            if (greturn *end = dyn_cast<greturn *>(next)) {
                tree value = gimple_return_retval(end);
                if (value && results.count(value)) return gimple_call_lhs(call);
                bool is_in_memory =
                    value && (TREE_CODE(value) == RESULT_DECL ||
                              (TREE_CODE(value) == SSA_NAME && SSA_NAME_IS_DEFAULT_DEF(value) &&
                               SSA_NAME_VAR(value) == DECL_RESULT(cfun->decl)));
                return !value || is_in_memory ? std::optional(value) : std::nullopt;
            }
            if (gimple_assign_ssa_name_copy_p(next) && results.count(gimple_assign_rhs1(next)))
                results.insert(gimple_assign_lhs(next));
            else if (!is_hidden(next) && !gimple_clobber_p(next))
                return std::nullopt;
        }
        edge e = way_on(bb);
        if (!e) break;
        bb = e->dest;
        for (gphi_iterator phi = gsi_start_phis(bb); !gsi_end_p(phi); gsi_next(&phi))
            if (results.count(PHI_ARG_DEF_FROM_EDGE(phi.phi(), e)))
                results.insert(gimple_phi_result(phi.phi()));
        at = gsi_start_bb(bb);
    }
    return std::nullopt;
}

// Whether a `musttail` call is followed by more than a pass could be kept away from.
inline bool has_tangled_tail_call() {
    bool is_tangled = false;
    if (compat::has_musttail(cfun))
        for_each_statement([&](gimple *statement) {
            gcall *call = dyn_cast<gcall *>(statement);
            is_tangled |= call && gimple_call_must_tail_p(call) && !gimple_call_noreturn_p(call) &&
                          !returned_after(call);
        });
    return is_tangled;
}

} // namespace sidepass
