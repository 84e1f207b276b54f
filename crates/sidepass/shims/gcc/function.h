// The current function, as the session sees it: its snapshot, its edits and its alias answers.
#pragma once

#include "apply.h"
#include "snapshot.h"

namespace sidepass {

constexpr const char *skip_attribute = "sidepass_skip";

// An ifunc resolver, and all that it calls, may run before the program is relocated.
inline bool runs_in_ifunc_resolver(tree decl) {
    static std::unordered_set<unsigned> uids;
    static symtab_state searched_in = PARSING;
    if (std::exchange(searched_in, symtab->state) != symtab->state) {
        std::vector<cgraph_node *> pending;
        cgraph_node *node;
        FOR_EACH_FUNCTION (node)
            if (node->ifunc_resolver && node->analyzed) pending.push_back(node->get_alias_target());
        while (!pending.empty()) {
            node = pending.back();
            pending.pop_back();
            if (!uids.insert(DECL_UID(node->decl)).second) continue;
            for (cgraph_edge *call = node->callees; call; call = call->next_callee)
                pending.push_back(call->callee->ultimate_alias_target());
        }
    }
    return uids.count(DECL_UID(decl)) || uids.count(DECL_UID(DECL_ORIGIN(decl)));
}

class GccFunction final : public HostFunction {
  public:
    explicit GccFunction(Program &program) : program(program) { program.symbols.leave_function(); }
    ~GccFunction() override { program.symbols.leave_function(); }

    std::string name() const override { return source_name(cfun->decl); }
    wire::Location location() const override {
        return location_of(DECL_SOURCE_LOCATION(cfun->decl));
    }
    bool has_loop() const override {
        return current_loops->tree_root->inner || loops_state_satisfies_p(LOOPS_NEED_FIXUP);
    }

    const char *reason_to_skip() const override {
        if (has_attribute(skip_attribute)) return "marked sidepass_skip";
        return has_attribute("naked") ? "naked" : nullptr;
    }

    wire::Snapshot snapshot(Strings &strings) override {
        wire::Snapshot snapshot;
        SnapshotWriter writer(program, strings, snapshot, numbered);
        snapshot.symbol = program.symbols.name_of(cfun->decl);
        snapshot.name = name();
        snapshot.site = writer.site_of(DECL_SOURCE_LOCATION(cfun->decl));
        snapshot.flags = flags();
        snapshot.pointer_bits = POINTER_SIZE;
        snapshot.vector_bytes = widest_vector();
#ifdef GNU_USER_TARGET_OS_CPP_BUILTINS
        // No Linux port has a smaller page. On bare metal, protection may be finer.
        snapshot.page_bytes = 4096;
#endif
        writer.write_body();
        return snapshot;
    }

    void check(const wire::Script &script) override {
        ApplicableCheck{program, numbered, script}.run();
    }

    void apply(const wire::Script &script, const std::string &blame) override {
        static std::string message;
        message = location().text() + ": error: " + blame;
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

    void verify() override { verify_function(); }

    bool may_alias(u32 access_op, u32 other_op) const {
        gimple *access = statement_of(access_op), *other = statement_of(other_op);
        tree touched = access ? reference_of(access) : nullptr;
        if (!touched || !other) return true;
        touched = without_inlined_restrict(touched);
        ao_ref reference;
        ao_ref_init(&reference, touched);
        if (gimple_vdef(other) && stmt_may_clobber_ref_p_1(other, &reference)) return true;
        if (!gimple_vuse(other)) return false;
        if (gimple_vdef(access)) return ref_maybe_used_by_stmt_p(other, &reference);
        tree other_touched = gimple_vdef(other) ? nullptr : reference_of(other);
        return other_touched && refs_may_alias_p(touched, other_touched);
    }

    bool may_point_to(u32 value, tree variable) const {
        tree pointer = value_with(value);
        if (!pointer) return true;
        if (DECL_P(pointer)) return !DECL_P(variable) || compare_base_decls(pointer, variable) != 0;
        pt_solution *targets = points_to(pointer);
        return !targets || pt_solution_includes(targets, variable);
    }

    bool may_share_object(u32 first, u32 second) const {
        tree a = value_with(first), b = value_with(second);
        if (a && DECL_P(a)) return may_point_to(second, a);
        if (b && DECL_P(b)) return may_point_to(first, b);
        pt_solution *a_targets = points_to(a), *b_targets = points_to(b);
        return !a_targets || !b_targets || pt_solutions_intersect(a_targets, b_targets);
    }

  private:
    Program &program;
    Numbered numbered;

    // The promise of an inlined `restrict` holds within one call, and so not across a loop.
    // Clique 1 is that of the function's own parameters.
    static tree without_inlined_restrict(tree reference) {
        auto base_of = [](tree part) {
            while (handled_component_p(part)) part = TREE_OPERAND(part, 0);
            return part;
        };
        tree base = base_of(reference);
        bool is_indirect = TREE_CODE(base) == MEM_REF || TREE_CODE(base) == TARGET_MEM_REF;
        if (!is_indirect || MR_DEPENDENCE_CLIQUE(base) <= 1) return reference;
        reference = unshare_expr(reference);
        MR_DEPENDENCE_CLIQUE(base_of(reference)) = 0;
        return reference;
    }

    static bool has_attribute(const char *name) {
        return lookup_attribute(name, DECL_ATTRIBUTES(cfun->decl));
    }

    static u32 flags() {
        tree decl = cfun->decl;
        // A function that opts out of a sanitizer is still linked with it, and may be inlined.
        bool is_sanitized = flag_sanitize || flag_sanitize_coverage;
        bool avoids_instruments =
            has_attribute("no_instrument_function") || runs_in_ifunc_resolver(decl);
        return DECL_DECLARED_INLINE_P(decl) * flag::DeclaredInline |
               has_attribute("always_inline") * flag::AlwaysInline |
               has_attribute("noinline") * flag::NeverInline | is_sanitized * flag::Sanitized |
               (optimize_size != 0) * flag::OptimizeSize | avoids_instruments * flag::NoInstrument |
               (BYTES_BIG_ENDIAN != 0) * flag::BigEndian | DECL_ARTIFICIAL(decl) * flag::Artificial;
    }

    gimple *statement_of(u32 op) const {
        require(op < numbered.ops.size(), "there is no such op");
        return numbered.ops[op].statement;
    }

    tree value_with(u32 value) const {
        require(value < numbered.values.size(), "there is no such value");
        return numbered.values[value];
    }

    // The one place in memory that a statement touches, if there is just one.
    static tree reference_of(gimple *statement) {
        if (!gimple_assign_single_p(statement) || !gimple_vuse(statement)) return nullptr;
        bool loads = gimple_assign_load_p(statement), stores = gimple_store_p(statement);
        return loads == stores ? nullptr
               : loads         ? gimple_assign_rhs1(statement)
                               : gimple_assign_lhs(statement);
    }

    static pt_solution *points_to(tree pointer) {
        bool is_name =
            pointer && TREE_CODE(pointer) == SSA_NAME && POINTER_TYPE_P(TREE_TYPE(pointer));
        return is_name && SSA_NAME_PTR_INFO(pointer) ? &SSA_NAME_PTR_INFO(pointer)->pt : nullptr;
    }
};

} // namespace sidepass
