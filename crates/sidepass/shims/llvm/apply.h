// Applies a script to a function.
//
// While the steps run, the phis are empty and each block's edges are kept aside with their
// arguments, as in the dialect. Old instructions are replaced and erased only at the end, so that
// every number of the snapshot stays good until then.
#pragma once

#include "lower.h"
#include "promises.h"
#include "snapshot.h"
#include "unwind.h"

namespace sidepass {

class Applier {
  public:
    Applier(Program &program, Locals &locals, Function &function, Numbered &numbered,
            const wire::Script &script)
        : program(program), function(function), numbered(numbered), script(script),
          lowering(program, locals, function, script) {}

    // Throws a Refusal for what LLVM cannot do. It changes nothing.
    void check() const {
        for (const auto &arg : script.new_args) program.value_types.from_wire(arg.second.ty);
        for (const wire::Step &step : script.steps) {
            if (auto insert = step.as<wire::step::Insert>()) lowering.check(insert->op);
            auto end = step.as<wire::step::Terminate>();
            if (end) lowering.check(end->op);
            if (end && end->op.code == Opcode::Resume)
                require(end->spot.block == script.unwind_block,
                        "it resumes an exception that it has not caught");
        }
        // Such a terminator is two ops, one after the other.
        std::vector<bool> is_erased = erased_ops();
        for (u32 op : script.erased_ops)
            if (numbered.ops[op].instruction->isTerminator() &&
                !is_terminator(numbered.ops[op].opcode))
                require(is_erased[op + 1],
                        "it erases an op without the terminator that belongs to it");
        for (u32 op : script.erased_ops)
            if (is_second_half(op))
                require(is_erased[op - 1],
                        "it erases a terminator without the op that belongs to it");
    }

    void run() {
        prepare();
        for (const wire::Step &step : script.steps)
            step.visit([this](auto &step) { this->apply(step); });
        for (u32 block : script.dead_blocks) ends[block] = {};
        for (size_t block = 0; block < ends.size(); block++)
            connect(*numbered.blocks[block], ends[block]);
        remove_old_code();
        if (script.unwind_block) route_exceptions(function, *numbered.blocks[*script.unwind_block]);
        EliminateUnreachableBlocks(function, nullptr, true);
        forget_stale_facts();
    }

  private:
    struct Edge {
        BasicBlock *target;
        std::vector<Value *> args;
    };
    // How a block ends.
    struct End {
        Instruction *terminator = nullptr;
        std::vector<Edge> edges;
        SmallVector<u32, 2> edge_of_successor;
    };

    Program &program;
    Function &function;
    Numbered &numbered;
    const wire::Script &script;
    Lowering lowering;

    std::vector<End> ends;
    Numbers block_numbers;
    // The End of each terminator that is on its way to another block.
    std::vector<End> lifted;
    Numbers lifted_positions;
    size_t next_copy = 0;
    std::vector<std::pair<Instruction *, WeakTrackingVH>> redefined;
    SmallPtrSet<Value *, 8> used_locals;
    Reach reach = Reach::Nothing;

    bool is_second_half(u32 op) const {
        return op > 0 && numbered.ops[op - 1].instruction == numbered.ops[op].instruction;
    }

    std::vector<bool> erased_ops() const {
        std::vector<bool> is_erased(numbered.ops.size());
        for (u32 op : script.erased_ops) is_erased[op] = true;
        return is_erased;
    }

    void prepare() {
        EliminateUnreachableBlocks(function, nullptr, true);
        // Each copy is of the op as the snapshot had it.
        next_copy = numbered.ops.size();
        for (const wire::Step &step : script.steps)
            if (auto copy = step.as<wire::step::Copy>())
                numbered.ops.push_back(
                    {numbered.ops[copy->op].instruction->clone(), numbered.ops[copy->op].opcode});
        gather_locals();
        set_edges_aside();
        for (u32 op : script.erased_ops) lift(op);
        for (const wire::Step &step : script.steps)
            if (auto move = step.as<wire::step::Move>()) lift(move->op);

        for (u32 count = 0; count < script.new_blocks; count++)
            numbered.blocks.push_back(BasicBlock::Create(function.getContext(), "", &function));
        ends.resize(numbered.blocks.size());
        numbered.values.resize(numbered.values.size() + script.new_values);
        for (const auto &[block, arg] : script.new_args) {
            PHINode *phi = PHINode::Create(program.value_types.from_wire(arg.ty), 2);
            phi->insertInto(numbered.blocks[block], numbered.blocks[block]->getFirstNonPHIIt());
            numbered.values[arg.value] = phi;
        }
    }

    // Passes take a local's address to be known from the start.
    void gather_locals() {
        BasicBlock &entry = function.getEntryBlock();
        auto first_statement = std::find_if_not(
            entry.begin(), entry.end(), [](Instruction &first) { return as_local(&first); });
        for (Instruction &later : make_early_inc_range(make_range(first_statement, entry.end())))
            if (as_local(&later)) later.moveBefore(entry, first_statement);
    }

    void set_edges_aside() {
        IncomingValues incoming;
        for (BasicBlock *block : numbered.blocks) {
            block_numbers[block] = ends.size();
            Edges edges(*block->getTerminator());
            End &end = ends.emplace_back(End{block->getTerminator(), {}, edges.of_successor});
            for (BasicBlock *target : edges.targets) {
                Edge &edge = end.edges.emplace_back(Edge{target, {}});
                for (PHINode &phi : target->phis()) edge.args.push_back(incoming.value(phi, block));
            }
        }
        for (BasicBlock &block : function)
            for (PHINode &phi : block.phis())
                for (unsigned count = phi.getNumIncomingValues(); count > 0; count--)
                    phi.removeIncomingValue(count - 1, false);
    }

    End &end_of(Instruction *terminator) {
        return ends[block_numbers.lookup(terminator->getParent())];
    }

    void lift(u32 op) {
        auto [instruction, opcode] = numbered.ops[op];
        if (!is_terminator(opcode)) return;
        lifted_positions[instruction] = lifted.size();
        lifted.push_back(std::exchange(end_of(instruction), {}));
    }

    BasicBlock::iterator position(const wire::Spot &spot) const {
        Instruction *next =
            spot.before ? numbered.ops[*spot.before].instruction : ends[spot.block].terminator;
        return next ? next->getIterator() : numbered.blocks[spot.block]->end();
    }

    void go_to(const wire::Spot &spot) {
        lowering.builder.SetInsertPoint(numbered.blocks[spot.block], position(spot));
        Instruction *model = spot.located_at ? numbered.ops[*spot.located_at].instruction : nullptr;
        DebugLoc place = model ? model->getDebugLoc() : DebugLoc();
        // A call that may be inlined must have a location.
        if (DISubprogram *source = function.getSubprogram(); source && !place)
            place = DILocation::get(function.getContext(), source->getLine(), 0, source);
        lowering.builder.SetCurrentDebugLocation(place);
    }

    // A value for new code at the builder's place.
    Value *use(u32 number) {
        Value *value = numbered.values[number];
        require(value, "it uses a part of a statement");
        if (AllocaInst *slot = as_local(value)) used_locals.insert(slot);
        auto global = dyn_cast<GlobalValue>(value);
        return global && global->isThreadLocal() ? lowering.builder.CreateThreadLocalAddress(global)
                                                 : value;
    }

    std::vector<Value *> use(const std::vector<u32> &numbers) {
        std::vector<Value *> values;
        for (u32 number : numbers) values.push_back(use(number));
        return values;
    }

    void apply(const wire::step::Insert &step) {
        go_to(step.spot);
        Value *result = lowering.build(step.op, use(step.op.operands));
        if (!step.op.results.empty()) numbered.values[step.op.results[0].value] = result;
        bool is_seen = step.op.flags & (flag::Volatile | flag::Atomic);
        if (step.op.code == Opcode::Store || step.op.code == Opcode::Call || is_seen)
            reach = Reach::Anything;
        if (step.op.code == Opcode::Load || step.op.code == Opcode::Hide)
            reach = std::max(reach, Reach::Reads);
    }

    void apply(const wire::step::Move &step) {
        auto [instruction, opcode] = numbered.ops[step.op];
        BasicBlock &block = *numbered.blocks[step.spot.block];
        if (step.follows) {
            instruction->moveBeforePreserving(block, position(step.spot));
        } else {
            instruction->moveBefore(block, position(step.spot));
            relocated(*instruction, opcode);
        }
        if (!is_terminator(opcode)) return;
        ends[step.spot.block] = std::move(lifted[lifted_positions[instruction]]);
        block_numbers[&block] = step.spot.block;
    }

    void apply(const wire::step::Copy &step) {
        auto [copy, opcode] = numbered.ops[next_copy++];
        copy->insertInto(numbered.blocks[step.spot.block], position(step.spot));
        relocated(*copy, opcode);
        if (!step.results.empty()) numbered.values[step.results[0].value] = copy;
    }

    void relocated(Instruction &instruction, Opcode opcode) {
        forget_place(instruction);
        if (opcode == Opcode::Kill)
            used_locals.insert(as_local(*operands_of(instruction, opcode)[0]));
    }

    void apply(const wire::step::Redefine &step) {
        go_to(step.spot);
        redefined.emplace_back(numbered.ops[step.op].instruction, use(step.value));
    }

    void apply(const wire::step::SetOperand &step) {
        auto [instruction, opcode] = numbered.ops[step.op];
        require(instruction && step.index < operands_of(*instruction, opcode).size(),
                "it sets an operand that is not there");
        Use &operand = *operands_of(*instruction, opcode)[step.index];
        lowering.builder.SetInsertPoint(instruction);
        forget_place(*instruction);
        forget_alignment(operand);
        operand.set(use(step.value));
        if (instruction->mayReadOrWriteMemory())
            reach =
                std::max(reach, instruction->mayWriteToMemory() ? Reach::Anything : Reach::Reads);
    }

    Edge edge(const wire::Branch &branch) {
        return {numbered.blocks[branch.target], use(branch.args)};
    }

    void apply(const wire::step::SetBranch &step) {
        Instruction *terminator = numbered.ops[step.op].instruction;
        lowering.builder.SetInsertPoint(terminator);
        end_of(terminator).edges[step.index] = edge(step.branch);
    }

    void apply(const wire::step::Terminate &step) {
        go_to(step.spot);
        End &end = ends[step.spot.block];
        std::vector<BasicBlock *> targets;
        for (const wire::Branch &branch : step.branches)
            targets.push_back(end.edges.emplace_back(edge(branch)).target);
        Value *operand = step.op.operands.empty() ? nullptr : use(step.op.operands[0]);
        end.terminator = lowering.terminate(step.op, operand, targets, end.edge_of_successor);
        if (step.op.code == Opcode::Return) function.removeFnAttr(Attribute::NoReturn);
    }

    // Points a terminator at its targets, and gives their phis its arguments.
    void connect(BasicBlock &block, End &end) {
        Numbers first_edges;
        for (Edge &edge : end.edges) {
            // A phi takes one value from each block, however many edges come from there.
            if (end.edges[first_edges.try_emplace(edge.target, &edge - end.edges.data())
                              .first->second]
                    .args == edge.args)
                continue;
            BasicBlock *middle = BasicBlock::Create(function.getContext(), "", &function);
            BranchInst::Create(edge.target, middle)->setDebugLoc(end.terminator->getDebugLoc());
            pass_arguments(*middle, std::exchange(edge, {middle, {}}));
        }
        for (size_t successor = 0; successor < end.edge_of_successor.size(); successor++) {
            const Edge &edge = end.edges[end.edge_of_successor[successor]];
            end.terminator->setSuccessor(successor, edge.target);
            pass_arguments(block, edge);
        }
    }

    static void pass_arguments(BasicBlock &from, const Edge &edge) {
        auto phi = edge.target->begin();
        for (Value *arg : edge.args) cast<PHINode>(*phi++).addIncoming(arg, &from);
    }

    static void erase(Instruction &instruction) {
        if (!instruction.getType()->isVoidTy())
            instruction.replaceAllUsesWith(PoisonValue::get(instruction.getType()));
        instruction.eraseFromParent();
    }

    void remove_old_code() {
        for (auto &[old, replacement] : redefined) {
            old->replaceAllUsesWith(replacement);
            old->eraseFromParent();
        }
        for (u32 op : script.erased_ops) {
            auto [instruction, opcode] = numbered.ops[op];
            if (is_second_half(op)) continue;
            // LLVM takes a local with only some of its markers to be dead in between.
            if (opcode == Opcode::Kill)
                used_locals.insert(as_local(*operands_of(*instruction, opcode)[0]));
            erase(*instruction);
        }
        // The edges of unreachable blocks are no longer in any phi.
        for (size_t block = 0; block < ends.size(); block++)
            if (!ends[block].terminator) empty(*numbered.blocks[block]);
    }

    void empty(BasicBlock &block) {
        while (!block.empty()) erase(block.back());
        new UnreachableInst(function.getContext(), &block);
    }

    void forget_stale_facts() {
        for (Value *slot : used_locals) forget_scope(*slot);
        if (!used_locals.empty()) forget_tail_calls(function);
        if (script.changes_values) forget_hidden_promises(function);
        if (reach != Reach::Nothing) admit_effects(function, reach);
    }
};

} // namespace sidepass
