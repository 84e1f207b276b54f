// Writes a function's body in the `host` dialect. It changes nothing in LLVM.
#pragma once

#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "details.h"
#include "forms.h"
#include "locals.h"
#include "numbered.h"

namespace sidepass {

class SnapshotWriter {
  public:
    SnapshotWriter(Program &program, Locals &locals, Strings &strings, wire::Snapshot &snapshot,
                   Numbered &numbered)
        : program(program), layout(program.module.getDataLayout()), locals(locals),
          strings(strings), snapshot(snapshot), numbered(numbered) {}

    void write_body(Function &function) {
        if (!function.getReturnType()->isVoidTy())
            snapshot.result = type_of(function.getReturnType());
        if (const DISubprogram *source = function.getSubprogram())
            snapshot.site = site_at(source->getFile(), source->getLine(), 0);
        number_blocks(function);
        snapshot.blocks.resize(numbered.blocks.size());
        snapshot.ops.reserve(function.getInstructionCount() * 2);
        for (Argument &parameter : function.args()) snapshot.blocks[0].push_back(define(parameter));
        for (block = 0; block < numbered.blocks.size(); block++)
            for (Instruction &instruction : *numbered.blocks[block]) {
                if (isa<PHINode>(instruction))
                    snapshot.blocks[block].push_back(define(instruction));
                else if (numbered.version >= 2 && as_checked_pair(&instruction))
                    numbered.checked_pairs.push_back(&instruction);
                else if (!as_local(&instruction) && !instruction.isDebugOrPseudoInst())
                    write_statement(instruction);
            }
    }

  private:
    Program &program;
    const DataLayout &layout;
    Locals &locals;
    Strings &strings;
    wire::Snapshot &snapshot;
    Numbered &numbered;
    // The numbers of blocks and of values.
    Numbers numbers;
    IncomingValues incoming;
    Forms forms;
    u32 block = 0;
    wire::Site site;
    const DIFile *last_file = nullptr;
    u32 last_file_id = 0;

    // Code that cannot be reached may use a value before defining it, so passes do not see it.
    void number_blocks(Function &function) {
        std::vector<BasicBlock *> pending{&function.getEntryBlock()};
        while (!pending.empty()) {
            BasicBlock *next = pending.back();
            pending.pop_back();
            if (!numbers.try_emplace(next).second) continue;
            for (BasicBlock *successor : successors(next)) pending.push_back(successor);
        }
        for (BasicBlock &candidate : function)
            if (auto entry = numbers.find(&candidate); entry != numbers.end()) {
                entry->second = numbered.blocks.size();
                numbered.blocks.push_back(&candidate);
            }
    }

    wire::Site site_at(const DIFile *file, u32 line, u32 column) {
        if (line == 0 || !file) return {};
        if (std::exchange(last_file, file) != file)
            last_file_id = strings.id(path_of(file, program.module));
        return {last_file_id, line, column, 0};
    }

    wire::Ty type_of(Type *type) { return program.value_types.to_wire(type, strings); }

    u32 new_value(Value *value) {
        numbered.values.push_back(value);
        return numbered.values.size() - 1;
    }

    wire::Def define(Value &value) {
        u32 number = use(&value);
        if (value.getType()->isTokenTy()) snapshot.pinned.push_back(number);
        return {number, type_of(value.getType())};
    }

    u32 use(Value *value) {
        auto [entry, is_new] = numbers.try_emplace(value, numbered.values.size());
        u32 number = entry->second;
        if (is_new) new_value(value);
        if (is_new && (isa<Constant>(value) || as_local(value))) write_leaf(*value, number);
        return number;
    }

    // The reference lasts until the next op is added.
    wire::Op &add(Opcode opcode, u32 flags, std::vector<u32> operands,
                  Instruction *statement = nullptr) {
        numbered.ops.push_back({statement, opcode});
        wire::Op &op = snapshot.ops.emplace_back();
        op.code = opcode;
        op.flags = flags | (statement ? 0 : u32(flag::Implicit));
        op.block = block;
        op.operands = std::move(operands);
        op.site = site;
        return op;
    }

    void set_form(wire::Op &op, const std::string &form) {
        if (numbered.version >= 2 && !form.empty()) op.form = strings.id(form);
    }

    void write_leaf(Value &value, u32 number) {
        auto [opcode, detail] = describe_leaf(value);
        wire::Op &op = add(opcode, 0, {});
        op.block = 0;
        op.site = {};
        op.detail = std::move(detail);
        if (opcode == Opcode::Opaque) set_form(op, Forms::form_of_constant(value, number));
        op.results.push_back({number, type_of(value.getType())});
    }

    std::pair<Opcode, wire::Detail> describe_leaf(Value &value) {
        Type *type = value.getType();
        if (auto number = dyn_cast<ConstantInt>(&value); number && is_plain_int(type))
            return {Opcode::Const, wire::detail::Bits{bits_of(number->getValue())}};
        if (auto real = dyn_cast<ConstantFP>(&value); real && is_plain_float(type))
            return {Opcode::Const,
                    wire::detail::Bits{bits_of(real->getValueAPF().bitcastToAPInt())}};
        if (isa<UndefValue>(value)) return {Opcode::Undef, {}};
        if (is_plain_pointer(type)) {
            if (isa<ConstantPointerNull>(value)) return {Opcode::Const, wire::detail::Bits{0}};
            if (auto cast = dyn_cast<ConstantExpr>(&value);
                cast && cast->getOpcode() == Instruction::IntToPtr)
                if (auto fixed = dyn_cast<ConstantInt>(cast->getOperand(0)))
                    return {Opcode::Const, wire::detail::Bits{bits_of(fixed->getValue().zextOrTrunc(
                                               layout.getPointerSizeInBits()))}};
            if (AllocaInst *slot = as_local(&value))
                return {Opcode::Address, wire::detail::Symbol{strings.id(locals.symbol(slot))}};
            if (auto bytes = literal_bytes(&value))
                return {Opcode::String, wire::detail::Bytes{*bytes}};
            if (auto global = dyn_cast<GlobalValue>(&value); global && global->hasName())
                return {Opcode::Address, wire::detail::Symbol{strings.id(symbol_of(*global))}};
        }
        return {Opcode::Opaque, wire::detail::What{strings.id("constant")}};
    }

    u32 add_part(Opcode opcode, u32 flags, std::vector<u32> operands, Type *type) {
        u32 number = new_value(nullptr);
        add(opcode, flags, std::move(operands)).results.push_back({number, type_of(type)});
        return number;
    }

    // The numbers of bytes that a getelementptr adds: one for each variable index, then the rest.
    std::vector<u32> terms_of(GEPOperator &offset) {
        IntegerType *word = layout.getIntPtrType(offset.getContext());
        auto constant = [&](const APInt &value) {
            return use(ConstantInt::get(offset.getContext(), value));
        };
        std::vector<u32> terms;
        APInt fixed(word->getBitWidth(), 0);
        for (auto step = gep_type_begin(offset); step != gep_type_end(offset); ++step) {
            auto known = dyn_cast<ConstantInt>(step.getOperand());
            if (StructType *record = step.getStructTypeOrNull()) {
                fixed += layout.getStructLayout(record)
                             ->getElementOffset(known->getZExtValue())
                             .getFixedValue();
                continue;
            }
            APInt stride = integer(word->getBitWidth(),
                                   step.getSequentialElementStride(layout).getFixedValue());
            if (known) {
                fixed += known->getValue().sextOrTrunc(word->getBitWidth()) * stride;
                continue;
            }
            u32 term = use(step.getOperand()),
                bits = step.getOperand()->getType()->getIntegerBitWidth();
            if (bits != word->getBitWidth())
                term = add_part(bits < word->getBitWidth() ? Opcode::SignExtend : Opcode::Truncate,
                                0, {term}, word);
            terms.push_back(
                stride.isOne() ? term : add_part(Opcode::Mul, 0, {term, constant(stride)}, word));
        }
        if (!fixed.isZero() || terms.empty()) terms.push_back(constant(fixed));
        return terms;
    }

    // Adds all terms but the last to the base. Only the whole sum is known to stay in bounds.
    std::vector<u32> offset_operands(GEPOperator &offset) {
        u32 base = spell(offset.getPointerOperand());
        std::vector<u32> terms = terms_of(offset);
        for (size_t index = 0; index + 1 < terms.size(); index++)
            base = add_part(Opcode::Offset, 0, {base, terms[index]}, offset.getType());
        return {base, terms.back()};
    }

    // An address inside a global is one constant in LLVM, but passes want to see the global.
    u32 spell(Value *value) {
        auto offset = isa<ConstantExpr>(value) ? dyn_cast<GEPOperator>(value) : nullptr;
        if (!offset || !is_plain_offset(*offset, layout)) return use(value);
        return add_part(Opcode::Offset, 0, offset_operands(*offset), value->getType());
    }

    // The address of a struct that is passed or returned in memory is no ordinary argument.
    u32 struct_part(Use &address, Type *type) {
        bool is_read = cast<CallBase>(address.getUser())->isByValArgument(address.getOperandNo());
        u32 part = add_part(Opcode::Opaque, flag::Reads | flag::MayTrap, {spell(address)}, type);
        numbered.ops.back().address = &address;
        wire::Op &op = snapshot.ops.back();
        op.detail = wire::detail::What{strings.id(is_read ? "byval" : "sret")};
        op.touches = {{0, is_read, !is_read, layout.getTypeStoreSize(type).getKnownMinValue()}};
        return part;
    }

    u32 bytes_of(AllocaInst &slot) {
        IntegerType *word = layout.getIntPtrType(slot.getContext());
        u64 each = layout.getTypeAllocSize(slot.getAllocatedType());
        u32 count = use(slot.getArraySize());
        if (slot.getArraySize()->getType() != word)
            count = add_part(Opcode::ZeroExtend, 0, {count}, word);
        return each == 1
                   ? count
                   : add_part(Opcode::Mul, 0, {count, use(ConstantInt::get(word, each))}, word);
    }

    Opcode opcode_for_version(const Instruction &instruction) const {
        Opcode opcode = opcode_of(instruction, layout);
        return only_if(numbered.version >=
                           (isa<ExtractValueInst>(instruction) ? 2 : row_of(opcode).since),
                       opcode);
    }

    void write_statement(Instruction &instruction) {
        const DILocation *place = instruction.getDebugLoc().get();
        site =
            place ? site_at(place->getFile(), place->getLine(), place->getColumn()) : wire::Site{};
        Opcode opcode = opcode_for_version(instruction);
        u32 flags = flags_of(instruction, opcode, layout);
        SmallVector<Use *, 8> uses = operands_of(instruction, opcode);
        std::vector<wire::Touch> touches;
        if (numbered.version >= 2 && (opcode == Opcode::Call || opcode == Opcode::Opaque ||
                                      accesses_unmodelled_type(instruction)))
            touches = touches_of(instruction, uses, layout);
        std::vector<u32> operands, fixed;
        if (opcode == Opcode::Offset)
            operands = offset_operands(cast<GEPOperator>(instruction));
        else if (opcode == Opcode::Alloca)
            operands = {bytes_of(cast<AllocaInst>(instruction))};
        else
            for (Use *operand : uses) {
                bool is_touched = any_of(touches, [&](const wire::Touch &touch) {
                    return touch.operand == operands.size();
                });
                if (!is_touched && must_stay_constant(*operand)) fixed.push_back(operands.size());
                Type *passed = opcode == Opcode::Call ? struct_behind(*operand) : nullptr;
                operands.push_back(passed ? struct_part(*operand, passed)
                                   : opcode == Opcode::Opaque && !is_touched ? use(*operand)
                                                                             : spell(*operand));
            }
        if (is_terminator(opcode))
            return write_terminator(instruction, opcode, flags, std::move(operands));

        std::vector<wire::Def> results;
        if (!instruction.getType()->isVoidTy()) results.push_back(define(instruction));
        wire::Op &op = add(opcode, flags, std::move(operands), &instruction);
        op.results = std::move(results);
        op.detail = opcode == Opcode::Call || opcode == Opcode::Opaque
                        ? name_of(instruction, opcode)
                        : detail_of(instruction, opcode);
        op.fixed = std::move(fixed), op.touches = std::move(touches);
        if (numbered.version >= 2) set_form(op, forms.form_of(instruction, opcode, uses));
        if (!instruction.isTerminator()) return;
        Opcode end = isa<ResumeInst>(instruction)          ? Opcode::Resume
                     : instruction.getNumSuccessors() == 0 ? Opcode::Unreachable
                                                           : Opcode::Dispatch;
        write_terminator(instruction, end, 0, {});
    }

    wire::Detail name_of(const Instruction &instruction, Opcode opcode) {
        auto call = dyn_cast<CallBase>(&instruction);
        if (opcode == Opcode::Call && named_callee(*call))
            return wire::detail::Symbol{strings.id(symbol_of(*named_callee(*call)))};
        if (opcode != Opcode::Opaque) return {};
        if (call && named_callee(*call))
            return wire::detail::What{strings.id(symbol_of(*named_callee(*call)))};
        return wire::detail::What{
            strings.id(call && call->isInlineAsm() ? "asm" : instruction.getOpcodeName())};
    }

    void write_terminator(Instruction &instruction, Opcode opcode, u32 flags,
                          std::vector<u32> operands) {
        Edges edges(instruction);
        std::vector<u32> targets;
        for (BasicBlock *target : edges.targets) {
            targets.push_back(numbers.lookup(target));
            for (PHINode &phi : target->phis())
                operands.push_back(use(incoming.value(phi, instruction.getParent())));
        }
        wire::Op &op = add(opcode, flags, std::move(operands), &instruction);
        op.successors = std::move(targets);
        if (opcode == Opcode::Switch) op.detail = cases_of(cast<SwitchInst>(instruction), edges);
        if (opcode == Opcode::Dispatch) op.detail = kinds_of(instruction, edges);
    }

    static wire::detail::Cases cases_of(SwitchInst &branch, const Edges &edges) {
        wire::detail::Cases all;
        for (const auto &entry : branch.cases()) {
            u128 value = signed_bits_of(entry.getCaseValue()->getValue());
            all.cases.push_back({value, value, edges.of_successor[entry.getSuccessorIndex()]});
        }
        return all;
    }

    static wire::detail::Edges kinds_of(const Instruction &instruction, const Edges &edges) {
        std::vector kinds(edges.targets.size(), isa<IndirectBrInst>(instruction)
                                                    ? wire::EdgeKind::Abnormal
                                                    : wire::EdgeKind::Fixed);
        if (isa<CallBase>(instruction)) kinds[0] = wire::EdgeKind::Normal;
        return {kinds};
    }
};

} // namespace sidepass
