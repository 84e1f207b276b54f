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
        awaits_dispatch.resize(arg_counts.size());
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
        size_t lost_operands = 0;
    };

    const wire::Script &script;
    std::vector<Known> ops;
    size_t old_ops;
    std::vector<size_t> arg_counts;
    std::vector<bool> defined, is_closed, is_needed, awaits_dispatch;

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
        require(op < old_ops && !(ops[op].op->flags & wire::op_flags::Implicit),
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
        require(!spot.before && !is_closed[spot.block] && !awaits_dispatch[spot.block],
                "it gives a block two terminators");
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
        require(!step.handled_like || *step.handled_like < old_ops, "it takes handlers from no op");
        check(step.op, 0);
        if (step.op.flags & wire::op_flags::EndsBlock) {
            require(step.op.code == wire::Opcode::Call && step.handled_like && !step.spot.before &&
                        !is_closed[step.spot.block],
                    "it ends a block with an op that has no handlers");
            awaits_dispatch[step.spot.block] = true;
        }
    }
    void check(const wire::step::SetCallee &step) {
        const Known &call = known(step.op);
        require(call.is_in_place && call.op->code == wire::Opcode::Call,
                "it sets the callee of no call");
        if (!call.op->detail.is<wire::detail::Symbol>()) ops[step.op].lost_operands = 1;
    }
    void check(const wire::step::Move &step) {
        check(step.spot);
        Known &moved = statement(step.op);
        if (is_terminator(moved.op->code)) close(step.spot);
        moved.block = step.spot.block, moved.is_in_place = true;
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
                    step.index + user.lost_operands < user.op->operands.size(),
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
        bool is_dispatch = step.op.code == wire::Opcode::Dispatch;
        require(is_dispatch == awaits_dispatch[step.spot.block] &&
                    (!is_dispatch || step.branches.size() == 2),
                "it has a dispatch that fits no call");
        check(step.op, step.branches.size());
        awaits_dispatch[step.spot.block] = false;
        close(step.spot);
        for (const wire::Branch &branch : step.branches) check(branch);
    }

    static bool has_shape(const wire::Op &op, size_t successors) {
        const wire::OpRow &row = row_of(op.code);
        if (auto switched = op.detail.as<wire::detail::Cases>())
            for (const wire::Case &entry : switched->cases)
                if (entry.successor >= successors) return false;
        bool lacks_callee = op.code == wire::Opcode::Call && op.operands.empty() &&
                            !op.detail.is<wire::detail::Symbol>();
        if (auto assembly = op.detail.as<wire::detail::Asm>())
            if (assembly->constraints.size() != op.operands.size() + op.results.size())
                return false;
        if (auto memory = op.detail.as<wire::detail::Memory>()) {
            bool is_atomic = op.flags & wire::op_flags::Atomic || op.code == wire::Opcode::Fence ||
                             op.code == wire::Opcode::AtomicUpdate;
            if (memory->align == 0 || memory->align & (memory->align - 1) || memory->align >> 32 ||
                (is_atomic && !memory->order) ||
                (op.code == wire::Opcode::AtomicUpdate && !memory->update))
                return false;
        }
        return !(row.traits & wire::op_traits::Original) && !lacks_callee &&
               row.operands.admits(op.operands.size()) && row.results.admits(op.results.size()) &&
               row.successors.admits(successors) && (!row.detail || row.detail == op.detail.tag());
    }
};

} // namespace sidepass
