// Applies a script to a function.
//
// While the steps run, the phis are empty and each block's edges are kept aside with their
// arguments, as in the dialect. Old instructions are replaced and erased only at the end, so that
// every number of the snapshot stays good until then.
#pragma once

#include <llvm/Transforms/Scalar/LowerExpectIntrinsic.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "applicable.h"
#include "promises.h"
#include "scopes.h"
#include "unwind.h"

namespace sidepass {

class Applier : Edit {
  public:
    explicit Applier(const Edit &edit) : Edit(edit) {}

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

    Lowering lowering{*this};

    std::vector<End> ends;
    Numbers block_numbers;
    // The End of each terminator that is on its way to another block.
    std::vector<End> lifted;
    Numbers lifted_positions;
    size_t next_copy = 0;
    std::vector<std::pair<Instruction *, WeakTrackingVH>> redefined;
    Scopes scopes;
    Reach reach = Reach::Nothing;
    bool has_expect = false;

    // The old values that new ops use.
    std::vector<Value *> newly_used() const {
        std::vector<u32> numbers;
        auto add = [&](const std::vector<u32> &more) {
            numbers.insert(numbers.end(), more.begin(), more.end());
        };
        for (const wire::Step &step : script.steps) {
            if (auto insert = step.as<wire::step::Insert>()) add(insert->op.operands);
            if (auto end = step.as<wire::step::Terminate>()) add(end->op.operands);
        }
        std::vector<Value *> values;
        for (u32 number : numbers)
            if (number < numbered.values.size()) values.push_back(numbered.values[number]);
        return values;
    }

    void prepare() {
        script.changes_values ? forget_hidden_promises(function) : keep_from_poison(newly_used());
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
        auto [instruction, opcode, _] = numbered.ops[op];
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
        if (value->getType()->isPointerTy()) scopes.note_use(value);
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
        const wire::Op &op = step.op;
        std::vector<Value *> operands = use(op.operands);
        Value *made = op.code == Opcode::Call  ? call(step, operands)
                      : op.code == Opcode::Asm ? assembly(op, operands)
                                               : lowering.build(op, operands);
        for (unsigned index = 0; index < op.results.size(); index++)
            numbered.values[op.results[index].value] =
                op.results.size() == 1 ? made : lowering.builder.CreateExtractValue(made, index);
        has_expect |= op.code == Opcode::Expect;
        if (op.code == Opcode::Hide) reach = std::max(reach, Reach::Reads);
        if (is_arithmetic(op.code) || row_of(op.code).traits & wire::op_traits::Free) return;
        bool only_reads = !(row_of(op.code).traits & wire::op_traits::Writes) &&
                          op.code != Opcode::Call && op.code != Opcode::Asm &&
                          !(op.flags & (flag::Volatile | flag::Atomic));
        if (op.code != Opcode::SpeculativeLoad)
            reach = std::max(reach, only_reads ? Reach::Reads : Reach::Anything);
        if (op.code != Opcode::Call)
            scopes.note_access(isa<ExtractValueInst>(made) ? cast<User>(made)->getOperand(0)
                                                           : made);
    }

    static std::vector<Type *> types_of(const std::vector<Value *> &values) {
        std::vector<Type *> types;
        for (Value *value : values) types.push_back(value->getType());
        return types;
    }

    Value *call(const wire::step::Insert &step, const std::vector<Value *> &operands) {
        bool is_direct = step.op.detail.is<wire::detail::Symbol>();
        u32 promises = (step.prototype ? step.prototype->flags : 0) |
                       (step.op.flags & flag::MayThrow ? u32(wire::callee_flags::MayThrow) : 0);
        return plan_call(step, types_of(operands), *this)
            .build(lowering.builder, is_direct ? named_by(step.op, *this) : operands[0],
                   ArrayRef(operands).drop_front(!is_direct), promises,
                   step.op.flags & flag::EndsBlock);
    }

    Value *assembly(const wire::Op &op, const std::vector<Value *> &operands) {
        InlineAsm *code = new_assembly(*op.detail.as<wire::detail::Asm>(), types_of(operands),
                                       result_types(op, program), program.module);
        CallInst *made = lowering.builder.CreateCall(code, operands);
        made->setDoesNotThrow();
        return made;
    }

    void apply(const wire::step::SetCallee &step) {
        auto &call = *cast<CallBase>(numbered.ops[step.op].instruction);
        forget_place(call);
        set_callee(step, call, program);
        reach = Reach::Anything;
    }

    void apply(const wire::step::Move &step) {
        auto [instruction, opcode, _] = numbered.ops[step.op];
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
        auto [copy, opcode, _] = numbered.ops[next_copy++];
        copy->insertInto(numbered.blocks[step.spot.block], position(step.spot));
        relocated(*copy, opcode);
        if (!step.results.empty()) numbered.values[step.results[0].value] = copy;
    }

    void relocated(Instruction &instruction, Opcode opcode) {
        forget_place(instruction);
        if (opcode == Opcode::Kill)
            scopes.note_moved_marker(*operands_of(instruction, opcode)[0]);
        else if (instruction.mayReadOrWriteMemory())
            for (Value *operand : instruction.operands())
                if (operand->getType()->isPointerTy()) scopes.note_use(operand);
    }

    void apply(const wire::step::Redefine &step) {
        go_to(step.spot);
        redefined.emplace_back(numbered.ops[step.op].instruction, use(step.value));
    }

    void apply(const wire::step::SetOperand &step) {
        auto [instruction, opcode, address] = numbered.ops[step.op];
        require(address || (instruction && step.index < operands_of(*instruction, opcode).size()),
                "it sets an operand that is not there");
        Use &operand = address ? *address : *operands_of(*instruction, opcode)[step.index];
        instruction = cast<Instruction>(operand.getUser());
        if (!isa<CallBase>(instruction) || isa<MemIntrinsic>(instruction))
            scopes.note_access(instruction);
        lowering.builder.SetInsertPoint(instruction);
        forget_place(*instruction);
        forget_operand(operand);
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
        if (step.op.code == Opcode::Dispatch) {
            end.terminator = &numbered.blocks[step.spot.block]->back();
            end.edge_of_successor = {0, 1};
            return;
        }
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
            auto [instruction, opcode, _] = numbered.ops[op];
            if (is_terminator(opcode) && other_half(numbered, op)) continue;
            if (opcode == Opcode::Kill)
                scopes.note_moved_marker(*operands_of(*instruction, opcode)[0]);
            erase(*instruction);
        }
        for (Instruction *pair : numbered.checked_pairs) join_halves(*pair);
        // The edges of unreachable blocks are no longer in any phi.
        for (size_t block = 0; block < ends.size(); block++)
            if (!ends[block].terminator) empty(*numbered.blocks[block]);
    }

    // A half of checked arithmetic may now stand anywhere, so each gets the whole in front of it.
    static void join_halves(Instruction &pair) {
        for (Use &use : make_early_inc_range(pair.uses())) {
            auto half = cast<Instruction>(use.getUser());
            Instruction *before = half->getPrevNode();
            while (before && is_contained(pair.users(), before)) before = before->getPrevNode();
            if (before == &pair) continue;
            Instruction *own = pair.clone();
            own->insertInto(half->getParent(), half->getIterator());
            use.set(own);
        }
        if (pair.use_empty()) pair.eraseFromParent();
    }

    void empty(BasicBlock &block) {
        while (!block.empty()) erase(block.back());
        new UnreachableInst(function.getContext(), &block);
    }

    void forget_stale_facts() {
        if (scopes.settle(function, program.is_sanitized)) forget_tail_calls(function);
        // LLVM's own pass for this has run already.
        if (FunctionAnalysisManager unused; has_expect)
            LowerExpectIntrinsicPass().run(function, unused);
        if (reach != Reach::Nothing) admit_effects(function, reach);
    }
};

} // namespace sidepass
