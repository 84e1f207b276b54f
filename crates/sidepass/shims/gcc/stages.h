// Puts the user's passes into GCC's pipeline, and keeps track of the functions that never reach
// them.
#pragma once

#include "host.h"

namespace sidepass {

struct Stage {
    // It runs after the interprocedural passes, and so at link time under LTO.
    bool is_late = false;
    // Whether the function that is being compiled has reached it.
    bool was_reached = false;
};
inline std::vector<Stage> stages;

// A name that starts with a star has no dump file.
inline pass_data describe_pass(opt_pass_type type) {
    return {type, "*sidepass", OPTGROUP_NONE, TV_PLUGIN_RUN, 0, 0, 0, 0, 0};
}

inline void offer_current_function(size_t pass) {
    if (seen_error()) return;
    stages[pass].was_reached = true;
    if (!(cfun->curr_properties & PROP_ssa))
        return session->skip(pass, "the function is not in SSA form there");
    refresh_calls();
    GccFunction function(host->program);
    session->run(pass, function);
}

struct FunctionPass final : gimple_opt_pass {
    size_t pass;
    explicit FunctionPass(size_t pass)
        : gimple_opt_pass(describe_pass(GIMPLE_PASS), g), pass(pass) {}
    unsigned execute(function *) override {
        offer_current_function(pass);
        return 0;
    }
};

// Runs the whole-unit passes, and ends the passes that have now seen all they will. What those
// create is then still in time to be optimized, and to be written out for LTO.
struct UnitPass final : simple_ipa_opt_pass {
    UnitPass() : simple_ipa_opt_pass(describe_pass(SIMPLE_IPA_PASS), g) {}

    unsigned execute(function *) override {
        for (size_t pass = 0; pass < stages.size(); pass++)
            if (session->is_at<wire::placement::Unit>(pass)) offer_all_functions(pass);
        constexpr u32 later_events =
            wire::events::Ipa | wire::events::AllPasses | wire::events::EachPass;
        for (size_t pass = 0; pass < stages.size(); pass++)
            if (!stages[pass].is_late && !session->is_at<wire::placement::Gcc>(pass) &&
                !(session->setup.passes[pass].events & later_events))
                session->end(pass);
        try {
            host->creator.build_constructors();
        } catch (const Refusal &refusal) {
            host->error({}, "a pass asked for a constructor that cannot be built",
                        {refusal.reason});
        }
        return 0;
    }

    static void offer_all_functions(size_t pass) {
        std::vector<cgraph_node *> callers_first(symtab->cgraph_count);
        callers_first.resize(ipa_reverse_postorder(callers_first.data()));
        for (auto node = callers_first.rbegin(); node != callers_first.rend(); ++node) {
            if (!(*node)->has_gimple_body_p() || !gimple_has_body_p((*node)->decl)) continue;
            push_cfun(DECL_STRUCT_FUNCTION((*node)->decl));
            offer_current_function(pass);
            free_dominance_info(CDI_DOMINATORS);
            pop_cfun();
        }
    }
};

class Pipeline {
  public:
    // Throws a Refusal if a pass names a place that does not exist.
    static void install() {
        Pipeline pipeline;
        stages.resize(session->setup.passes.size());
        for (size_t pass = 0; pass < stages.size(); pass++) pipeline.place(pass);
        pipeline.insert(new UnitPass, wire::Relation::After,
                        pipeline.find("build_ssa_passes", 1)[0]);
    }

  private:
    struct Entry {
        opt_pass *pass;
        // The start of the list that it is in.
        opt_pass **list;
        bool is_late;
    };
    // GCC's own passes, in the order in which their instances are numbered.
    std::vector<Entry> entries;

    Pipeline() {
        gcc::pass_manager &passes = *g->get_passes();
        for (opt_pass **list : {&passes.all_lowering_passes, &passes.all_small_ipa_passes,
                                &passes.all_regular_ipa_passes})
            gather(list, false);
        gather(&passes.all_late_ipa_passes, true);
        gather(&passes.all_passes, true);
    }

    void gather(opt_pass **list, bool is_late) {
        for (opt_pass *pass = *list; pass; pass = pass->next) {
            entries.push_back({pass, list, is_late});
            gather(&pass->sub, is_late);
        }
    }

    std::vector<Entry> find(const std::string &name, u32 instance) const {
        std::vector<Entry> found;
        for (const Entry &entry : entries)
            if (entry.pass->name && name == entry.pass->name + (entry.pass->name[0] == '*'))
                found.push_back(entry);
        if (found.empty())
            throw Refusal{"GCC has no pass '" + name +
                          "'; -fdump-passes lists them, each with 'tree-' and a number added"};
        if (instance > found.size())
            throw Refusal{"GCC's pass '" + name + "' has only " + std::to_string(found.size()) +
                          " instances"};
        return instance == 0 ? found : std::vector{found[instance - 1]};
    }

    void place(size_t pass) {
        const wire::Placement &placement = session->setup.passes[pass].placement;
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
        for (const Entry &entry : find(wish.pass, wish.instance)) {
            if (entry.pass->type != GIMPLE_PASS) {
                if (wish.instance == 0 && find(wish.pass, 0).size() > 1) continue;
                throw Refusal{"GCC's pass '" + wish.pass +
                              "' does not work on one function's GIMPLE"};
            }
            if (wish.relation == wire::Relation::Instead && entry.pass->properties_provided)
                throw Refusal{"GCC cannot compile without its pass '" + wish.pass + "'"};
            stages[pass].is_late |= entry.is_late;
            insert(new FunctionPass(pass), wish.relation, entry);
        }
    }

    // Passes at one place run in the order in which they were given.
    static void insert(opt_pass *added, wire::Relation relation, const Entry &entry) {
        opt_pass **link = entry.list;
        while (*link && *link != entry.pass) link = &(*link)->next;
        if (!*link)
            throw Refusal{std::string("an earlier pass has taken the place of '") +
                          entry.pass->name + "'"};
        if (relation == wire::Relation::After)
            for (link = &entry.pass->next; *link && (*link)->tv_id == TV_PLUGIN_RUN;)
                link = &(*link)->next;
        added->static_pass_number = -1;
        added->next = relation == wire::Relation::Instead ? entry.pass->next : *link;
        *link = added;
    }
};

// Called when a function has been compiled.
inline void count_unreached_stages() {
    for (size_t pass = 0; pass < stages.size(); pass++) {
        Stage &stage = stages[pass];
        bool is_named = session->is_at<wire::placement::Gcc>(pass);
        bool was_missed = stage.is_late ? !std::exchange(stage.was_reached, false)
                                        : is_named && !in_lto_p && !stage.was_reached;
        if (was_missed)
            session->skip(pass, is_named ? "GCC did not get to that place at this -O level"
                                         : "GCC runs no loop passes at -O0 and -Og");
    }
}

// Called when the unit's functions have been written out for LTO, and will not be compiled here.
inline void count_stages_left_for_link_time() {
    cgraph_node *node;
    for (size_t pass = 0; pass < stages.size(); pass++)
        FOR_EACH_DEFINED_FUNCTION (node)
            if (stages[pass].is_late)
                session->skip(pass,
                              "with -flto it runs at link time, so link through sidepass too");
}

} // namespace sidepass
