// The unit of the GCC shim that changes the program.

#include "edit.h"

#include "apply.h"
#include "create.h"

namespace sidepass {

void check_script(Program &program, const Numbered &numbered, const wire::Script &script) {
    ApplicableCheck{program, numbered, script}.run();
}

void apply_script(Program &program, Numbered &numbered, const wire::Script &script,
                  const std::string &blame) {
    // GCC's hook for internal errors takes no data.
    static std::string message;
    message = text_of(location_of(DECL_SOURCE_LOCATION(cfun->decl))) + ": error: " + blame;
    auto give_up = [](const char *reason) {
        fprintf(stderr, "%s\nnote: %s\nnote: rerun with --dump-ir DIR to see the edit\n",
                message.c_str(), reason);
        exit(FATAL_EXIT_CODE);
    };
    compat::InternalErrorTrap trap(give_up);
    try {
        Applier(program, numbered, script).run();
    } catch (const Refusal &refusal) {
        give_up(refusal.reason.c_str());
    }
}

void verify_function() {
    bool had_dominators = dom_info_available_p(CDI_DOMINATORS);
    compat::verify_statements(cfun);
    verify_ssa(true, true);
    verify_flow_info();
    verify_eh_tree(cfun);
    if (!loops_state_satisfies_p(LOOPS_NEED_FIXUP)) verify_loop_structure();
    if (!had_dominators) free_dominance_info(CDI_DOMINATORS);
}

void refresh_calls(const Program &program) {
    if (!program.has_demoted_a_function || !gimple_in_ssa_p(cfun)) return;
    for_each_statement([](gimple *statement) {
        if (is_gimple_call(statement) && !gimple_vdef(statement)) update_stmt(statement);
    });
    if (need_ssa_update_p(cfun)) update_ssa(TODO_update_ssa_only_virtuals);
}

Additions *new_additions(Program &program) { return new Creator(program); }

} // namespace sidepass
