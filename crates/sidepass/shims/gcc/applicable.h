// Refuses a script that GCC cannot apply, while nothing has changed yet.
#pragma once

#include "numbered.h"
#include "opcodes.h"
#include "program.h"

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

    void run() {
        for (const auto &[block, def] : script.new_args) program.value_types.from_wire(def.ty);
        for (const wire::Step &step : script.steps) {
            if (auto insert = step.as<wire::step::Insert>()) check_op(insert->op);
            if (auto set = step.as<wire::step::SetOperand>()) check_value(set->value);
            if (auto redefine = step.as<wire::step::Redefine>()) check_value(redefine->value);
            if (auto set = step.as<wire::step::SetBranch>()) {
                edge e = numbered.blocks[numbered.block_of_op[set->op]].edges[set->index];
                require(kind_of(e) != wire::EdgeKind::Abnormal, "it changes an abnormal edge");
                for (u32 arg : set->branch.args) check_value(arg);
            }
            if (auto end = step.as<wire::step::Terminate>()) {
                require((end->op.code == Opcode::Resume) ==
                            (script.unwind_block == end->spot.block),
                        "it resumes where no exception is");
                check_op(end->op);
                for (const wire::Branch &branch : end->branches)
                    for (u32 arg : branch.args) check_value(arg);
            }
        }
    }

  private:
    void check_value(u32 value) const {
        if (value >= numbered.values.size()) return;
        tree node = numbered.values[value];
        if (value < numbered.params.size())
            require(is_gimple_reg_type(TREE_TYPE(numbered.params[value])),
                    "it uses a parameter that is not a scalar");
        else
            require(node && !(VAR_P(node) && DECL_HARD_REGISTER(node)),
                    "it uses a value that GCC cannot name");
    }

    void check_op(const wire::Op &op) {
        for (u32 operand : op.operands) check_value(operand);
        for (const wire::Def &def : op.results) {
            program.value_types.from_wire(def.ty);
            if (auto vector = def.ty.as<wire::ty::Vector>())
                require(vector->lanes <= widest_vector(),
                        "it uses a vector that the target does not have");
        }
        tree symbol = symbol_of(op, script, program);
        if (!symbol) return;
        require_open_to_new_uses(symbol);
        if (TREE_CODE(symbol) == FUNCTION_DECL)
            require(!(flags_from_decl_or_type(symbol) & ECF_RETURNS_TWICE) &&
                        !DECL_STATIC_CHAIN(symbol),
                    "it names a function that returns twice or is nested");
        else
            require(op.code == Opcode::Address && Program::is_in_memory(symbol),
                    "it takes the address of a variable that has none");
    }
};

} // namespace sidepass
