// What an op says besides its opcode and flags: its attribute, the operands that must stay
// constant, and the memory that it touches.
#pragma once

#include "statements.h"

namespace sidepass {

template <class Access> wire::detail::Memory memory_of(const Access &access) {
    return {access.getAlign().value(), word_in<wire::MemoryOrder>(orders, access.getOrdering())};
}

// For the ops that name nothing.
inline wire::Detail detail_of(const Instruction &instruction, Opcode opcode) {
    namespace d = wire::detail;
    switch (opcode) {
    case Opcode::Compare:
        return d::Predicate{
            *word_in<wire::Predicate>(predicates, cast<CmpInst>(instruction).getPredicate())};
    case Opcode::FCompare:
        return d::FloatPredicate{*word_in<wire::FloatPredicate>(
            float_predicates, cast<CmpInst>(instruction).getPredicate())};
    case Opcode::Overflows:
        return d::Checked{*word_in<wire::Checked>(
            checked_intrinsics, cast<CallBase>(instruction.getOperand(0))->getIntrinsicID())};
    case Opcode::Load: return memory_of(cast<LoadInst>(instruction));
    case Opcode::Store: return memory_of(cast<StoreInst>(instruction));
    case Opcode::AtomicUpdate: {
        d::Memory memory = memory_of(cast<AtomicRMWInst>(instruction));
        memory.update =
            word_in<wire::Update>(updates, cast<AtomicRMWInst>(instruction).getOperation());
        return memory;
    }
    case Opcode::Fence:
        return d::Memory{
            1, word_in<wire::MemoryOrder>(orders, cast<FenceInst>(instruction).getOrdering())};
    case Opcode::Alloca: return d::Memory{cast<AllocaInst>(instruction).getAlign().value()};
    case Opcode::MemCopy:
    case Opcode::MemMove:
    case Opcode::MemFill:
        return d::Memory{cast<MemIntrinsic>(instruction).getDestAlign().valueOrOne().value()};
    case Opcode::Prefetch: {
        auto &call = cast<CallBase>(instruction);
        return d::Prefetch{constant_arg(call, 1) != 0, u8(constant_arg(call, 2))};
    }
    default: return {};
    }
}

// Whether a value is a constant, or may be one once LLVM has inlined and folded.
inline bool may_fold_to_constant(const Value *value, int depth = 8) {
    if (auto parameter = dyn_cast<Argument>(value))
        return parameter->getParent()->hasFnAttribute(Attribute::AlwaysInline);
    if (!isa<BinaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst>(value) || depth == 0)
        return isa<Constant>(value);
    return all_of(cast<User>(value)->operands(),
                  [&](const Use &operand) { return may_fold_to_constant(operand, depth - 1); });
}

// A function that must be inlined may hand its argument on to an `asm`.
inline bool must_stay_constant(const Use &use) {
    auto call = dyn_cast<CallBase>(use.getUser());
    if (!call || !call->isArgOperand(&use)) return false;
    if (call->getIntrinsicID()) return call->paramHasAttr(use.getOperandNo(), Attribute::ImmArg);
    return (call->isInlineAsm() ||
            (call->hasFnAttr(Attribute::AlwaysInline) && use->getType()->isIntegerTy())) &&
           may_fold_to_constant(use);
}

// The type of the struct that an argument stands for, or null if it is an ordinary value.
inline Type *struct_behind(const Use &use) {
    auto call = dyn_cast<CallBase>(use.getUser());
    if (!call || !use->getType()->isPointerTy() || !call->isArgOperand(&use)) return nullptr;
    Type *type = call->getParamByValType(use.getOperandNo());
    return type ? type : call->getParamStructRetType(use.getOperandNo());
}

inline std::vector<wire::Touch> touches_of_assembly(const CallBase &call,
                                                    const DataLayout &layout) {
    std::vector<wire::Touch> touches;
    u32 arg = 0;
    for (const auto &constraint : cast<InlineAsm>(call.getCalledOperand())->ParseConstraints()) {
        bool reads = constraint.Type == InlineAsm::isInput;
        if (Type *type = constraint.isIndirect ? call.getParamElementType(arg) : nullptr;
            type && type->isSized())
            touches.push_back(
                {arg, reads, !reads, layout.getTypeStoreSize(type).getKnownMinValue()});
        arg += constraint.hasArg();
    }
    return touches;
}

inline std::vector<wire::Touch> touches_of_library(StringRef name) {
    if (name.consume_front("__") && !name.consume_back("_chk")) {
        if (name == "atomic_load") return {{1, true, false, 0, 0}, {2, false, true, 0, 0}};
        if (name == "atomic_store") return {{2, true, false, 0, 0}, {1, false, true, 0, 0}};
        if (name == "atomic_exchange")
            return {{2, true, false, 0, 0}, {1, true, true, 0, 0}, {3, false, true, 0, 0}};
        if (name == "atomic_compare_exchange")
            return {{3, true, false, 0, 0}, {1, true, true, 0, 0}, {2, true, true, 0, 0}};
    }
    if (name == "memcpy" || name == "memmove" || name == "mempcpy")
        return {{1, true, false, 0, 2}, {0, false, true, 0, 2}};
    if (name == "memset") return {{0, false, true, 0, 2}};
    return {};
}

// The dialect has no size for such a load or store.
inline bool accesses_unmodelled_type(Instruction &instruction) {
    Type *type = isa<LoadInst, StoreInst>(instruction) ? getLoadStoreType(&instruction) : nullptr;
    return type && !is_plain_int(type) && !is_plain_float(type) && !is_plain_pointer(type);
}

// For a call or an opaque op, whose operands in the dialect are `operands`.
inline std::vector<wire::Touch> touches_of(const Instruction &instruction, ArrayRef<Use *> operands,
                                           const DataLayout &layout) {
    std::vector<wire::Touch> touches;
    auto of_value = [&](const Value *value, bool reads, bool writes, u32 address = 0) {
        touches = {
            {address, reads, writes, layout.getTypeStoreSize(value->getType()).getKnownMinValue()}};
    };
    auto call = dyn_cast<CallBase>(&instruction);
    Intrinsic::ID id = call ? call->getIntrinsicID() : Intrinsic::not_intrinsic;
    if (isa<LoadInst>(instruction) || id == Intrinsic::masked_load)
        of_value(&instruction, true, false);
    else if (isa<StoreInst>(instruction) || id == Intrinsic::masked_store)
        of_value(instruction.getOperand(0), false, true, operands[0]->getOperandNo() == 0);
    else if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction))
        of_value(instruction.getOperand(1), true, true);
    else if (isa<MemIntrinsic>(instruction))
        touches = touches_of_library(isa<MemTransferInst>(instruction) ? "memcpy" : "memset");
    else if (call && call->isInlineAsm())
        touches = touches_of_assembly(*call, layout);
    else if (Function *callee = call ? call->getCalledFunction() : nullptr;
             callee && callee->isDeclarationForLinker())
        touches = touches_of_library(callee->getName());
    auto is = [&](u32 index, Type *type) {
        return index < operands.size() && operands[index]->get()->getType() == type;
    };
    LLVMContext &context = instruction.getContext();
    erase_if(touches, [&](const wire::Touch &touch) {
        return !is(touch.operand, PointerType::get(context, 0)) ||
               (touch.size_operand && !is(*touch.size_operand, layout.getIntPtrType(context)));
    });
    return touches;
}

} // namespace sidepass
