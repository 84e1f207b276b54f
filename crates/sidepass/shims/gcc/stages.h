// Puts the user's passes into GCC's pipeline, and keeps track of the functions that never reach
// them.
#pragma once

#include "host.h"
#include "pipeline.h"

namespace sidepass {

class Stages {
  public:
    // Throws a Refusal if a pass names a place that does not exist.
    Stages(GccHost &host, Session &session)
        : host(host), session(session), stages(session.setup.passes.size()) {
        Pipeline pipeline;
        for (size_t pass = 0; pass < stages.size(); pass++) place(pipeline, pass);
        Pipeline::insert(new UnitPass(*this), wire::Relation::After,
                         pipeline.find("build_ssa_passes", 1)[0]);
    }

    // Under LTO the early passes have had their turn at compile time.
    void end_those_of_compile_time() {
        for (size_t pass = 0; pass < stages.size(); pass++)
            if (in_lto_p &&
                (flag_wpa || !(stages[pass].is_late || hears(pass, wire::events::Frame))))
                session.end(pass);
    }

    // Called when a function has been compiled.
    void count_unreached() {
        for (size_t pass = 0; pass < stages.size(); pass++) {
            Stage &stage = stages[pass];
            bool is_named = session.is_at<wire::placement::Gcc>(pass);
            bool was_missed = stage.is_late ? !std::exchange(stage.was_reached, false)
                                            : is_named && !in_lto_p && !stage.was_reached;
            if (was_missed)
                session.skip(pass, is_named ? "GCC did not get to that place at this -O level"
                                            : "GCC runs no loop passes at -O0 and -Og");
        }
    }

    // Called when the unit's functions have been written out for LTO, and will not be compiled
    // here.
    void count_those_left_for_link_time() {
        cgraph_node *node;
        for (size_t pass = 0; pass < stages.size(); pass++)
            FOR_EACH_DEFINED_FUNCTION (node)
                if (stages[pass].is_late || hears(pass, wire::events::Frame))
                    session.skip(pass,
                                 "with -flto it runs at link time, so link through sidepass too");
    }

  private:
    struct Stage {
        // It runs after the interprocedural passes, and so at link time under LTO.
        bool is_late = false;
        // Whether the function that is being compiled has reached it.
        bool was_reached = false;
    };

    // A name that starts with a star has no dump file.
    static pass_data describe(opt_pass_type type) {
        return {type, "*sidepass", OPTGROUP_NONE, TV_PLUGIN_RUN, 0, 0, 0, 0, 0};
    }

    struct FunctionPass final : gimple_opt_pass {
        Stages &stages;
        size_t pass;
        Room room;
        bool replaces_vectorizer = false;
        FunctionPass(Stages &stages, size_t pass, Room room)
            : gimple_opt_pass(describe(GIMPLE_PASS), g), stages(stages), pass(pass), room(room) {}
        unsigned execute(function *) override {
            if (replaces_vectorizer) choose_the_original_loops();
            return stages.offer_current_function(pass, room), 0;
        }
    };

    struct UnitPass final : simple_ipa_opt_pass {
        Stages &stages;
        explicit UnitPass(Stages &stages)
            : simple_ipa_opt_pass(describe(SIMPLE_IPA_PASS), g), stages(stages) {}
        unsigned execute(function *) override { return stages.run_unit_stage(), 0; }
    };

    GccHost &host;
    Session &session;
    std::vector<Stage> stages;

    bool hears(size_t pass, u32 events) const { return session.setup.passes[pass].events & events; }

    void offer_current_function(size_t pass, Room room) {
        if (seen_error()) return;
        stages[pass].was_reached = true;
        if (!(cfun->curr_properties & PROP_ssa))
            return session.skip(pass, "the function is not in SSA form there");
        GccFunction function(host.program, room);
        session.run(pass, function);
    }

    void offer_all_functions(size_t pass) {
        std::vector<cgraph_node *> callers_first(symtab->cgraph_count);
        callers_first.resize(ipa_reverse_postorder(callers_first.data()));
        for (auto node = callers_first.rbegin(); node != callers_first.rend(); ++node) {
            if (!has_body(*node)) continue;
            Entered entered((*node)->decl);
            offer_current_function(pass, Room::Any);
        }
    }

    // Runs the whole-unit passes, and ends the passes that have now seen all they will. What those
    // create is then still in time to be optimized, and to be written out for LTO.
    void run_unit_stage() {
        for (size_t pass = 0; pass < stages.size() && !seen_error(); pass++) {
            if (session.is_at<wire::placement::Unit>(pass)) offer_all_functions(pass);
            session.run_unit(pass);
        }
        constexpr u32 later_events = wire::events::Ipa | wire::events::AllPasses |
                                     wire::events::EachPass | wire::events::Frame;
        for (size_t pass = 0; pass < stages.size(); pass++)
            if (!stages[pass].is_late && !session.is_at<wire::placement::Gcc>(pass) &&
                !hears(pass, later_events))
                session.end(pass);
        try {
            host.additions.build_constructors();
        } catch (const Refusal &refusal) {
            host.error({}, "a pass asked for a constructor that cannot be built", {refusal.reason});
        }
    }

    void place(const Pipeline &pipeline, size_t pass) {
        const wire::Placement &placement = session.setup.passes[pass].placement;
        wire::placement::Gcc wish{wire::Relation::Before, "", 1};
        if (auto named = placement.as<wire::placement::Gcc>())
            wish = *named;
        else if (placement.is<wire::placement::Early>())
            wish.pass = "nothrow"; // After the early warnings, which should not see a pass's code.
        else if (placement.is<wire::placement::Loop>())
            wish.pass = "stdarg"; // Inlined and cleaned up, but before loop headers are copied.
        else if (placement.is<wire::placement::Late>())
            wish.pass =
                "lower_vaarg"; // The first pass after the optimizers that every -O level has.
        else
            return;
        for (const Pipeline::Entry &entry : pipeline.find(wish.pass, wish.instance)) {
            if (entry.pass->type != GIMPLE_PASS) {
                if (wish.instance == 0 && pipeline.find(wish.pass, 0).size() > 1) continue;
                throw Refusal{"GCC's pass '" + wish.pass +
                              "' does not work on one function's GIMPLE"};
            }
            if (wish.relation == wire::Relation::Instead && !Pipeline::is_optional(entry))
                throw Refusal{"GCC cannot compile without its pass '" + wish.pass + "'"};
            stages[pass].is_late |= entry.is_late;
            Room room =
                wish.relation == wire::Relation::After ? entry.room_after : entry.room_before;
            auto added = new FunctionPass(*this, pass, room);
            added->replaces_vectorizer =
                wish.relation == wire::Relation::Instead && wish.pass == "vect";
            Pipeline::insert(added, wish.relation, entry);
        }
    }
};

} // namespace sidepass
