// Checks that a script fits its snapshot, before any of it is applied.
//
// The server has verified types and dominance, and the compiler's own verifier will again. This
// makes sure that applying the script follows no bad index.
#pragma once

#include "wire.h"

namespace sidepass {

class ScriptCheck {
  public:
    ScriptCheck(const wire::Snapshot &snapshot, const wire::Script &script) : script(script) {
        // Every new block and value costs the script some bytes, or was dropped by the pass.
        require(script.new_blocks < max_new && script.new_values < max_new, "it adds too much");
        size_t values = 0;
        for (const auto &args : snapshot.blocks) {
            arg_counts.push_back(args.size());
            values += args.size();
        }
        for (const wire::Op &op : snapshot.ops) {
            ops.push_back({&op, op.block, true});
            values += op.results.size();
        }
        old_ops = ops.size();
        defined.assign(values, true);
        defined.resize(values + script.new_values);
        is_closed.assign(arg_counts.size(), true);
        arg_counts.resize(arg_counts.size() + script.new_blocks);
        is_closed.resize(arg_counts.size());
        is_needed.assign(snapshot.blocks.size(), true);
        is_needed.resize(arg_counts.size());
    }

    void run() {
        for (const auto &[block, def] : script.new_args) {
            require(block != 0, "it gives the function another parameter");
            arg_counts[need(block)]++;
            define({def});
        }
        if (script.unwind_block) need(*script.unwind_block);
        for (u32 op : script.erased_ops) lift(op);
        for (const wire::Step &step : script.steps) {
            if (auto move = step.as<wire::step::Move>()) lift(move->op);
            if (auto redefine = step.as<wire::step::Redefine>()) lift(redefine->op);
        }
        for (const wire::Step &step : script.steps)
            step.visit([this](auto &step) { this->check(step); });
        for (u32 block : script.dead_blocks) {
            require(block != 0, "it deletes the entry block");
            is_needed[need(block)] = false;
        }
        for (size_t block = 0; block < is_needed.size(); block++)
            require(is_closed[block] || !is_needed[block],
                    "it leaves a block without a terminator");
    }

  private:
    static constexpr u32 max_new = 1 << 26;

    struct Known {
        const wire::Op *op;
        u32 block;
        bool is_in_place;
    };

    const wire::Script &script;
    std::vector<Known> ops;
    size_t old_ops;
    std::vector<size_t> arg_counts;
    std::vector<bool> defined, is_closed, is_needed;

    u32 need(u32 block) {
        require(block < is_needed.size(), "it names a block that does not exist");
        is_needed[block] = true;
        return block;
    }
    Known &known(u32 op) {
        require(op < ops.size(), "it names an op that does not exist");
        return ops[op];
    }
    Known &statement(u32 op) {
        require(op < old_ops && !(ops[op].op->flags & wire::flag::Implicit),
                "it names an op that is no statement");
        return ops[op];
    }
    void use(const std::vector<u32> &values) const {
        for (u32 value : values)
            require(value < defined.size() && defined[value], "it uses an undefined value");
    }
    void define(const std::vector<wire::Def> &defs) {
        for (const wire::Def &def : defs) {
            require(def.value < defined.size() && !defined[def.value], "it defines a value twice");
            defined[def.value] = true;
        }
    }
    void lift(u32 op) {
        Known &lifted = statement(op);
        require(std::exchange(lifted.is_in_place, false), "it removes an op twice");
        if (is_terminator(lifted.op->code)) is_closed[lifted.block] = false;
    }
    void close(const wire::Spot &spot) {
        require(!spot.before && !is_closed[spot.block], "it gives a block two terminators");
        is_closed[spot.block] = true;
    }

    void check(const wire::Spot &spot) {
        need(spot.block);
        if (spot.located_at) require(*spot.located_at < old_ops, "it takes a location from no op");
        if (!spot.before) return;
        const Known &anchor = statement(*spot.before);
        bool stays =
            anchor.is_in_place && anchor.block == spot.block && !is_terminator(anchor.op->code);
        require(stays, "it places code by an op that is not there");
    }
    void check(const wire::Branch &branch) {
        require(branch.target != 0 && branch.args.size() == arg_counts[need(branch.target)],
                "it has a branch that does not fit its target");
        use(branch.args);
    }
    void check(const wire::Op &op, size_t successors) {
        require(has_shape(op, successors), "it builds an op with the wrong parts");
        if (auto symbol = op.detail.as<wire::detail::Symbol>())
            require(symbol->name < script.symbols.size(),
                    "it names a symbol that it does not list");
        use(op.operands);
        define(op.results);
    }

    void check(const wire::step::Insert &step) {
        check(step.spot);
        require(!is_terminator(step.op.code), "it inserts a terminator");
        check(step.op, 0);
    }
    void check(const wire::step::Move &step) {
        check(step.spot);
        Known &moved = statement(step.op);
        if (is_terminator(moved.op->code)) close(step.spot);
        moved = {moved.op, step.spot.block, true};
    }
    void check(const wire::step::Copy &step) {
        check(step.spot);
        const wire::Op *source = statement(step.op).op;
        require(!is_terminator(source->code) && source->results.size() == step.results.size(),
                "it makes a copy that differs from its source");
        define(step.results);
        ops.push_back({source, step.spot.block, true});
    }
    void check(const wire::step::Redefine &step) {
        check(step.spot);
        require(is_arithmetic(statement(step.op).op->code),
                "it redefines an op that is not arithmetic");
        use({step.value});
    }
    void check(const wire::step::SetOperand &step) {
        const Known &user = known(step.op);
        require(user.is_in_place && !is_arithmetic(user.op->code) &&
                    step.index < user.op->operands.size(),
                "it sets an operand that is not there");
        use({step.value});
    }
    void check(const wire::step::SetBranch &step) {
        const Known &branch = statement(step.op);
        require(branch.is_in_place && step.index < branch.op->successors.size(),
                "it sets an edge that is not there");
        check(step.branch);
    }
    void check(const wire::step::Terminate &step) {
        check(step.spot);
        require(is_terminator(step.op.code), "it ends a block with no terminator");
        check(step.op, step.branches.size());
        close(step.spot);
        for (const wire::Branch &branch : step.branches) check(branch);
    }

    template <class Detail> static const Detail *detail(const wire::Op &op) {
        return op.detail.template as<Detail>();
    }

    static bool has_shape(const wire::Op &op, size_t successors) {
        using C = wire::Opcode;
        auto counts = [&](size_t operands, size_t results, size_t edges = 0) {
            return op.operands.size() == operands && op.results.size() == results &&
                   successors == edges;
        };
        switch (op.code) {
        case C::Func:
        case C::Opaque:
        case C::Dispatch:
        case C::Kill: return false;
        case C::Const: return counts(0, 1) && detail<wire::detail::Bits>(op);
        case C::Undef: return counts(0, 1);
        case C::Address: return counts(0, 1) && detail<wire::detail::Symbol>(op);
        case C::String: return counts(0, 1) && detail<wire::detail::Bytes>(op);
        case C::Compare: return counts(2, 1) && detail<wire::Predicate>(op);
        case C::Select: return counts(3, 1);
        case C::Copy:
        case C::ZeroExtend:
        case C::SignExtend:
        case C::Truncate:
        case C::PtrToInt:
        case C::IntToPtr:
        case C::TrailingZeros:
        case C::LeadingZeros:
        case C::Load:
        case C::Hide: return counts(1, 1);
        case C::MaskAll:
        case C::MaskFirstClear: return counts(1, 1) || counts(2, 1);
        case C::Store: return counts(2, 0);
        case C::Call:
            return op.results.size() <= 1 &&
                   (detail<wire::detail::Symbol>(op) || !op.operands.empty());
        case C::Br: return counts(0, 0, 1);
        case C::CondBr: return counts(1, 0, 2);
        case C::Return: return counts(0, 0) || counts(1, 0);
        case C::Resume:
        case C::Unreachable: return counts(0, 0);
        case C::Switch: {
            auto cases = detail<wire::detail::Cases>(op);
            if (!cases || successors == 0 || !counts(1, 0, successors)) return false;
            for (const wire::Case &entry : cases->cases)
                if (entry.successor >= successors) return false;
            return true;
        }
        default: return counts(2, 1);
        }
    }
};

} // namespace sidepass
