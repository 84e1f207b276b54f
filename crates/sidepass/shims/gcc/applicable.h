// Refuses a script that GCC cannot apply, while nothing has changed yet.
#pragma once

#include "new_calls.h"
#include "numbered.h"
#include "opcodes.h"

namespace sidepass {

// The declaration that a new op names, if it names one.
inline tree symbol_of(const wire::Op &op, const wire::Script &script, Program &program) {
    auto symbol = op.detail.as<wire::detail::Symbol>();
    return symbol && op.code != Opcode::Undef ? program.symbols.find(script.symbols[symbol->name])
                                              : nullptr;
}

struct ApplicableCheck {
    Program &program;
    const Numbered &numbered;
    const wire::Script &script;
    // The types of new values, and which values are integers that either sign extends alike.
    std::unordered_map<u32, tree> new_types = {};
    std::unordered_set<u32> small_constants = {};
    // The old op that each op of the script is, or is a copy of.
    std::vector<u32> sources = {};

    void run() {
        for (u32 op = 0; op < numbered.ops.size(); op++) sources.push_back(op);
        for (const auto &[block, def] : script.new_args) define(def);
        for (const wire::Step &step : script.steps)
            step.visit([this](const auto &step) { this->check(step); });
    }

  private:
    void define(const wire::Def &def) {
        new_types[def.value] = program.value_types.from_wire(def.ty);
    }

    tree type_with(u32 value) const {
        if (auto known = new_types.find(value); known != new_types.end()) return known->second;
        if (value < numbered.params.size()) return TREE_TYPE(numbered.params[value]);
        tree node = numbered.values[value];
        return DECL_P(node) || TREE_CODE(node) == STRING_CST ? ptr_type_node : TREE_TYPE(node);
    }

    void check_value(u32 value) const {
        if (value >= numbered.values.size()) return;
        tree node = numbered.values[value];
        if (value < numbered.params.size())
            require(is_gimple_reg_type(TREE_TYPE(numbered.params[value])),
                    "it uses a parameter that is not a scalar");
        else
            require(node && (!DECL_P(node) || has_plain_address(node)),
                    "it uses a value that GCC cannot name");
    }

    void check(const wire::step::Move &) {}
    void check(const wire::step::Redefine &step) { check_value(step.value); }

    void check(const wire::step::Copy &step) {
        sources.push_back(step.op);
        auto result = step.results.begin();
        ssa_op_iter iterator;
        tree name;
        FOR_EACH_SSA_TREE_OPERAND (name, numbered.ops[step.op].statement, iterator, SSA_OP_DEF)
            new_types[result++->value] = TREE_TYPE(name);
    }

    void check(const wire::step::SetOperand &step) {
        check_value(step.value);
        Opcode code = numbered.ops[sources[step.op]].code;
        require(step.index < (code == Opcode::MemFill   ? 1
                              : code == Opcode::MemCopy ? 2
                                                        : ~0u),
                "it changes what an assignment of a struct stores, or its size");
    }

    void check(const wire::step::SetCallee &step) {
        new_callee(step, as_a<gcall *>(numbered.ops[sources[step.op]].statement), program);
    }

    void check(const wire::step::SetBranch &step) {
        edge e = numbered.blocks[numbered.block_of_op[step.op]].edges[step.index];
        require(kind_of(e) != wire::EdgeKind::Abnormal, "it changes an abnormal edge");
        for (u32 arg : step.branch.args) check_value(arg);
    }

    void check(const wire::step::Terminate &step) {
        require((step.op.code == Opcode::Resume) == (script.unwind_block == step.spot.block),
                "it resumes where no exception is");
        for (u32 operand : step.op.operands) check_value(operand);
        for (const wire::Branch &branch : step.branches)
            for (u32 arg : branch.args) check_value(arg);
    }

    void check(const wire::step::Insert &step) {
        const wire::Op &op = step.op;
        for (u32 operand : op.operands) check_value(operand);
        for (const wire::Def &def : op.results) {
            define(def);
            if (auto vector = def.ty.as<wire::ty::Vector>())
                require(vector->lanes * std::max(vector->bits / 8, 1u) <= numbered.vector_bytes,
                        "it uses a vector that the target does not have");
            if (auto constant = op.detail.as<wire::detail::Bits>();
                constant && constant->bits < 128)
                small_constants.insert(def.value);
        }
        if (step.handled_like) {
            gimple *model = numbered.ops[*step.handled_like].statement;
            require(model && (lookup_stmt_eh_lp(model) > 0 || !(op.flags & flag::EndsBlock)),
                    "it takes handlers from an op that has none");
        }
        tree symbol = symbol_of(op, script, program);
        if (symbol) check_symbol(op.code, symbol);
        if (op.code == Opcode::Call) check_call(step, symbol);
    }

    void check_symbol(Opcode code, tree symbol) {
        require_open_to_new_uses(symbol);
        if (TREE_CODE(symbol) == FUNCTION_DECL)
            require(!(flags_from_decl_or_type(symbol) & ECF_RETURNS_TWICE) &&
                        !DECL_STATIC_CHAIN(symbol),
                    "it names a function that returns twice or is nested");
        else
            require(code == Opcode::Address && Program::is_in_memory(symbol),
                    "it takes the address of a variable that has none");
    }

    void check_call(const wire::step::Insert &step, tree callee) {
        std::vector<tree> types;
        for (u32 operand : step.op.operands) types.push_back(type_with(operand));
        CallPlan plan = plan_call(step, callee, types, program);
        // Version 1 has no way to give a sign, and its passes are promised unsigned integers.
        for (size_t index = plan.first_guess; numbered.version >= 2 && index < plan.params.size();
             index++) {
            tree type = plan.params[index];
            bool is_narrow =
                INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) > 1 && TYPE_PRECISION(type) < 32;
            require(!is_narrow || small_constants.count(step.op.operands[index + !callee]),
                    unknown_sign);
        }
    }
};

} // namespace sidepass
