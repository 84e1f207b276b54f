// The current function, as the session sees it: its snapshot, its edits and its alias answers.
#pragma once

#include "edit.h"
#include "named_fields.h"
#include "pipeline.h"
#include "snapshot.h"

namespace sidepass {

constexpr const char *skip_attribute = "sidepass_skip";

class GccFunction : public HostFunction {
  public:
    GccFunction(Program &program, Room room) : program(program), room(room) {
        program.symbols.leave_function();
        refresh_calls(program);
    }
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
        if (has_tangled_tail_call()) return "a must-tail call has clean-ups behind it";
        return has_attribute("naked") ? "naked" : nullptr;
    }

    // GCC rewrites each access and call that a transaction may run, and knows none of a pass's.
    bool is_frozen() const override {
        return room == Room::NoEdits || !choices_of_the_vectorizer().empty() ||
               (flag_tm && (program.in_transactions.contains(cfun->decl) ||
                            if_transactional(cgraph_node::get(cfun->decl))));
    }

    wire::Snapshot snapshot(Strings &strings, u64 version) override {
        wire::Snapshot snapshot;
        numbered.version = version;
        SnapshotWriter writer(program, strings, snapshot, numbered);
        snapshot.symbol = program.symbols.name_of(cfun->decl);
        snapshot.name = name();
        snapshot.site = writer.site_of(DECL_SOURCE_LOCATION(cfun->decl));
        snapshot.flags = flags();
        snapshot.pointer_bits = POINTER_SIZE;
        snapshot.vector_bytes = numbered.vector_bytes = room == Room::Any ? widest_vector() : 0;
#ifdef GNU_USER_TARGET_OS_CPP_BUILTINS
        // No Linux port has a smaller page. On bare metal, protection may be finer.
        snapshot.page_bytes = 4096;
#endif
        writer.write_body();
        return snapshot;
    }

    void check(const wire::Script &script) override { check_script(program, numbered, script); }

    void apply(const wire::Script &script, const std::string &blame) override {
        apply_script(program, numbered, script, blame);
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

    std::optional<wire::ValueFacts> facts_of(u32 value) const {
        tree name = value_with(value);
        if (!name || !is_plain_int(TREE_TYPE(name)) ||
            (TREE_CODE(name) != SSA_NAME && TREE_CODE(name) != INTEGER_CST))
            return std::nullopt;
        tree type = TREE_TYPE(name);
        bool is_constant = TREE_CODE(name) == INTEGER_CST;
        auto [least, greatest] = is_constant ? std::pair(name, name) : compat::range_of(name);
        u128 may_be_set = value_of(wide_int_to_tree(type, get_nonzero_bits(name)));
        return facts_from(TYPE_PRECISION(type), !TYPE_UNSIGNED(type), value_of(least),
                          value_of(greatest), ~may_be_set, is_constant ? may_be_set : 0);
    }

    std::vector<wire::NamedField> fields() const { return named_fields(program, numbered); }

    std::vector<wire::Frequency> frequencies() const {
        std::vector<wire::Frequency> all;
        profile_count calls = ENTRY_BLOCK_PTR_FOR_FN(cfun)->count;
        if (profile_status_for_fn(cfun) == PROFILE_ABSENT || !calls.initialized_p()) return all;
        for (const Numbered::Block &block : numbered.blocks) {
            wire::Frequency &added = all.emplace_back();
            profile_count count = block.bb->count;
            added.per_thousand_calls =
                std::min(1e18, 1000 * count.to_sreal_scale(calls).to_double());
            if (profile_status_for_fn(cfun) == PROFILE_READ && count.ipa().initialized_p())
                added.count = count.ipa().to_gcov_type();
        }
        return all;
    }

  private:
    Program &program;
    Room room;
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

    u32 flags() const {
        tree decl = cfun->decl;
        // A function that opts out of a sanitizer is still linked with it, and may be inlined.
        bool is_sanitized = flag_sanitize || flag_sanitize_coverage;
        bool avoids_instruments =
            has_attribute("no_instrument_function") || program.before_relocation.contains(decl);
        return (flag_exceptions && !TREE_NOTHROW(decl)) * flag::MayThrow |
               is_frozen() * flag::Frozen | DECL_DECLARED_INLINE_P(decl) * flag::DeclaredInline |
               has_attribute("always_inline") * flag::AlwaysInline |
               has_attribute("noinline") * flag::NeverInline | is_sanitized * flag::Sanitized |
               (optimize_size != 0) * flag::OptimizeSize | avoids_instruments * flag::NoInstrument |
               (BYTES_BIG_ENDIAN != 0) * flag::BigEndian |
               DECL_ARTIFICIAL(decl) * flag::Artificial | has_byte_shuffle() * flag::ByteShuffle;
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
