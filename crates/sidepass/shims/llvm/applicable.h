// Refuses a script that LLVM cannot apply, while nothing has changed yet.
#pragma once

#include "assembly.h"
#include "lower.h"
#include "new_calls.h"

namespace sidepass {

inline std::vector<Type *> result_types(const wire::Op &op, const Program &program) {
    std::vector<Type *> types;
    for (const wire::Def &result : op.results)
        types.push_back(program.value_types.from_wire(result.ty));
    return types;
}

// `types` are those of the call's operands.
inline CallPlan plan_call(const wire::step::Insert &step, std::vector<Type *> types,
                          const Edit &edit) {
    auto callee = step.op.detail.is<wire::detail::Symbol>()
                      ? cast<GlobalValue>(named_by(step.op, edit))
                      : nullptr;
    if (!callee) types.erase(types.begin());
    std::vector<Type *> results = result_types(step.op, edit.program);
    return {edit.program, callee, step.prototype, std::move(types),
            results.empty() ? Type::getVoidTy(edit.function.getContext()) : results[0]};
}

// An invoke is two ops: the call, and the dispatch. Between them stand the constants that its edges
// pass, which are no instructions.
inline std::optional<u32> other_half(const Numbered &numbered, u32 op) {
    int step = is_terminator(numbered.ops[op].opcode) ? -1 : 1;
    for (u32 next = op + step; next < numbered.ops.size(); next += step)
        if (Instruction *instruction = numbered.ops[next].instruction)
            return instruction == numbered.ops[op].instruction ? std::optional(next) : std::nullopt;
    return std::nullopt;
}

struct ApplicableCheck : Edit {
    std::vector<Type *> types = {};
    // The constants that are the same with either sign.
    std::vector<bool> is_small = {};
    // The old op that each op of the script is, or is a copy of.
    std::vector<Instruction *> sources = {};

    void run() {
        for (Value *value : numbered.values) {
            auto number = dyn_cast_or_null<ConstantInt>(value);
            types.push_back(value ? value->getType() : nullptr);
            is_small.push_back(number && !number->isNegative());
        }
        types.resize(types.size() + script.new_values), is_small.resize(types.size());
        for (const Numbered::Statement &op : numbered.ops) sources.push_back(op.instruction);
        for (const auto &[block, def] : script.new_args) define({def});
        for (const wire::Step &step : script.steps)
            step.visit([this](auto &step) { this->check(step); });
        check_halves();
    }

    void define(const std::vector<wire::Def> &defs) {
        for (const wire::Def &def : defs) types[def.value] = program.value_types.from_wire(def.ty);
    }

    template <class Step> void check(const Step &) {}

    void check(const wire::step::Copy &step) {
        sources.push_back(sources[step.op]);
        define(step.results);
    }

    void check(const wire::step::SetCallee &step) {
        new_callee(step, *cast<CallBase>(sources[step.op]), program);
    }

    void check(const wire::step::Terminate &step) {
        require(step.op.code != Opcode::Resume || step.spot.block == script.unwind_block,
                "it resumes an exception that it has not caught");
        constexpr u128 longest_range = 1 << 16;
        if (auto all = step.op.detail.as<wire::detail::Cases>())
            for (const wire::Case &entry : all->cases)
                require(entry.high - entry.low < longest_range,
                        "a case of a switch spans more than 65536 values");
    }

    void check(const wire::step::Insert &step) {
        const wire::Op &op = step.op;
        define(op.results);
        std::vector<Type *> operands;
        for (u32 operand : op.operands)
            require(operands.emplace_back(types[operand]), "it uses a part of a statement");
        if (op.detail.is<wire::detail::Symbol>() && op.code != Opcode::Undef)
            if (auto global = dyn_cast<GlobalValue>(named_by(op, *this)))
                program.require_open_to_new_uses(*global);
        if (auto bits = op.detail.as<wire::detail::Bits>();
            bits && types[op.results[0].value]->isIntegerTy())
            is_small[op.results[0].value] =
                !integer(types[op.results[0].value]->getIntegerBitWidth(), bits->bits).isNegative();
        if (auto assembly = op.detail.as<wire::detail::Asm>())
            new_assembly(*assembly, operands, result_types(op, program), program.module);
        if (op.code != Opcode::Call) return;
        require(!(op.flags & flag::EndsBlock) ||
                    isa_and_nonnull<InvokeInst>(sources[*step.handled_like]),
                "it takes handlers from an op that has none");
        size_t first =
            plan_call(step, operands, *this).first_guess + !op.detail.is<wire::detail::Symbol>();
        // Version 1 has no way to give a sign, and its passes are promised unsigned integers.
        for (size_t index = first; numbered.version >= 2 && index < operands.size(); index++) {
            unsigned bits =
                operands[index]->isIntegerTy() ? operands[index]->getIntegerBitWidth() : 0;
            require(bits <= 1 || bits >= 32 || is_small[op.operands[index]], unknown_sign);
        }
    }

    void check_halves() const {
        std::vector<bool> is_erased(numbered.ops.size());
        for (u32 op : script.erased_ops) is_erased[op] = true;
        for (u32 op : script.erased_ops)
            if (std::optional<u32> other = other_half(numbered, op))
                require(is_erased[*other],
                        "it erases only one of an op and the terminator that belongs to it");
    }
};

} // namespace sidepass
