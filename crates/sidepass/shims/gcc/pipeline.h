// GCC's list of passes: finding one by name, and what a function can take beside it.
#pragma once

#include "gcc.h"

namespace sidepass {

// What GCC can still take at a place in its pipeline.
enum class Room { Any, NoVectors, NoEdits };

// GCC keeps two versions of some loops, until its vectorizer finds the choice by the shape of the
// code around it.
inline std::vector<gimple *> choices_of_the_vectorizer() {
    std::vector<gimple *> found;
    if (cfun->after_inlining && scev_initialized_p())
        for_each_statement([&](gimple *statement) {
            if (gimple_call_internal_p(statement, IFN_LOOP_VECTORIZED) ||
                gimple_call_internal_p(statement, IFN_LOOP_DIST_ALIAS))
                found.push_back(statement);
        });
    return found;
}

// What must happen in place of the vectorizer.
inline void choose_the_original_loops() {
    std::vector<gimple *> choices = choices_of_the_vectorizer();
    if (choices.empty()) return;
    for (gimple *choice : choices) fold_loop_internal_call(choice, boolean_false_node);
    scev_reset();
    cleanup_tree_cfg();
    rewrite_into_loop_closed_ssa(nullptr, TODO_update_ssa);
}

class Pipeline {
  public:
    struct Entry {
        opt_pass *pass;
        // The start of the list that it is in.
        opt_pass **list;
        bool is_late;
        Room room_before, room_after;
    };

    Pipeline() {
        gcc::pass_manager &passes = *g->get_passes();
        for (opt_pass **list : {&passes.all_lowering_passes, &passes.all_small_ipa_passes,
                                &passes.all_regular_ipa_passes})
            gather(list, false);
        room = Room::Any;
        gather(&passes.all_late_ipa_passes, true);
        gather(&passes.all_passes, true);
    }

    std::vector<Entry> find(const std::string &name, u32 instance) const {
        std::vector<Entry> found;
        for (const Entry &entry : entries)
            if (name == name_of(entry.pass)) found.push_back(entry);
        if (found.empty())
            throw Refusal{"GCC has no pass '" + name +
                          "'; -fdump-passes lists them, each with 'tree-' and a number added"};
        if (instance > found.size())
            throw Refusal{"GCC's pass '" + name + "' has only " + std::to_string(found.size()) +
                          " instances"};
        return instance == 0 ? found : std::vector{found[instance - 1]};
    }

    static bool is_optional(const Entry &entry) {
        std::string_view name = name_of(entry.pass);
        return !entry.pass->properties_provided && (!entry.pass->sub || name == "vect") &&
               std::none_of(std::begin(needed), std::end(needed),
                            [&](const char *it) { return name == it; });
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

  private:
    // These lower what nothing after them understands, or set up what those need.
    static constexpr const char *needed[] = {"build_cgraph_edges",
                                             "rebuild_cgraph_edges",
                                             "remove_cgraph_callee_edges",
                                             "local-fnsummary",
                                             "fixup_cfg",
                                             "coro-lower-builtins",
                                             "coro-early-expand-ifns",
                                             "ehdisp",
                                             "resx",
                                             "fix_loops",
                                             "loopinit",
                                             "loopdone",
                                             "ompexp",
                                             "ompexpssa",
                                             "ompdevlow",
                                             "omptargetlink",
                                             "simduid",
                                             "oaccloops",
                                             "oaccdevlow",
                                             "omp_oacc_neuter_broadcast",
                                             "tmlower",
                                             "tmmark",
                                             "tmedge",
                                             "sanopt",
                                             "isel"};

    // From the end of one of these passes on, there is this room.
    struct Change {
        const char *pass;
        Room room;
    };
    static constexpr Change changes[] = {
        // The inliners rely on its summary of each call.
        {"local-fnsummary", Room::NoEdits},
        {"einline", Room::Any},
        // It picks the instructions for the vector compares that there are.
        {"isel", Room::NoVectors},
    };

    // GCC's own passes, in the order in which their instances are numbered.
    std::vector<Entry> entries;
    Room room = Room::Any;

    static std::string_view name_of(const opt_pass *pass) {
        return pass->name ? pass->name + (pass->name[0] == '*') : "";
    }

    void gather(opt_pass **list, bool is_late) {
        for (opt_pass *pass = *list; pass; pass = pass->next) {
            size_t position = entries.size();
            entries.push_back({pass, list, is_late, room, room});
            gather(&pass->sub, is_late);
            for (const Change &change : changes)
                if (name_of(pass) == change.pass) room = change.room;
            entries[position].room_after = room;
        }
    }
};

} // namespace sidepass
