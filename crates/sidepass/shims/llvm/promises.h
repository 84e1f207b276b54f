// Takes back what LLVM believes about edited code, where an edit may have made it false.
#pragma once

#include <llvm/IR/AttributeMask.h>

#include "poison.h"

namespace sidepass {

inline AttributeMask mask_of(std::initializer_list<Attribute::AttrKind> kinds) {
    AttributeMask mask;
    for (Attribute::AttrKind kind : kinds) mask.addAttribute(kind);
    return mask;
}

inline AttributeMask facts_about_values() {
    return mask_of({Attribute::NonNull, Attribute::Range, Attribute::NoUndef, Attribute::NoFPClass,
                    Attribute::Returned, Attribute::Dereferenceable,
                    Attribute::DereferenceableOrNull});
}

inline void forget_argument_facts(CallBase &call) {
    for (unsigned index = 0; index < call.arg_size(); index++)
        call.removeParamAttrs(index, facts_about_values());
    call.removeRetAttrs(facts_about_values());
}

// For an instruction that now stands elsewhere, or has other operands.
inline void forget_place(Instruction &instruction) {
    instruction.dropUnknownNonDebugMetadata({LLVMContext::MD_prof, LLVMContext::MD_loop});
    instruction.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
    instruction.dropPoisonGeneratingFlags();
    if (auto call = dyn_cast<CallBase>(&instruction)) forget_argument_facts(*call);
}

// For an operand that is about to be replaced. An atomic access must stay aligned, and the dialect
// counts an alloca in bytes.
inline void forget_operand(Use &use) {
    if (auto load = dyn_cast<LoadInst>(use.getUser()); load && !load->isAtomic())
        load->setAlignment(Align(1));
    if (auto store = dyn_cast<StoreInst>(use.getUser());
        store && !store->isAtomic() && use.getOperandNo() == store->getPointerOperandIndex())
        store->setAlignment(Align(1));
    if (auto slot = dyn_cast<AllocaInst>(use.getUser()))
        slot->setAllocatedType(Type::getInt8Ty(slot->getContext()));
    if (auto call = dyn_cast<CallBase>(use.getUser());
        call && call->isArgOperand(&use) && !call->isByValArgument(use.getOperandNo()))
        call->removeParamAttr(use.getOperandNo(), Attribute::Alignment);
}

// Keeps only the flags that the dialect showed. A constant that is poison was shown as `undef`.
inline void keep_only_promises(Instruction &instruction, u32 shown) {
    instruction.dropPoisonGeneratingMetadata();
    if (!isa<FPMathOperator>(instruction)) instruction.dropPoisonGeneratingFlags();
    if (shown & flag::InBounds)
        cast<GetElementPtrInst>(instruction).setNoWrapFlags(GEPNoWrapFlags::inBounds());
    if (shown & flag::NoSignedWrap) instruction.setHasNoSignedWrap();
    if (shown & flag::NoUnsignedWrap) instruction.setHasNoUnsignedWrap();
    if (isa<PHINode, SelectInst>(instruction))
        for (Use &operand : instruction.operands())
            if (isa<PoisonValue>(operand)) operand.set(UndefValue::get(operand->getType()));
}

// For old values that new code uses. Where the program did not rely on them, they may be poison,
// and the pass has been told that they wrap around.
inline void keep_from_poison(std::vector<Value *> pending) {
    Numbers seen;
    while (!pending.empty()) {
        auto instruction = dyn_cast_or_null<Instruction>(pending.back());
        pending.pop_back();
        if (!instruction || !seen.try_emplace(instruction).second || is_never_poison(*instruction))
            continue;
        keep_only_promises(*instruction, 0);
        if (!instruction->mayReadOrWriteMemory())
            pending.insert(pending.end(), instruction->op_begin(), instruction->op_end());
    }
}

// For a function whose values or conditions are to change. The promises that the dialect shows are
// the pass's to keep. It could not see the others, such as `exact`, `disjoint` and `!range`.
inline void forget_hidden_promises(Function &function) {
    std::vector<std::pair<Instruction *, u32>> shown;
    for (BasicBlock &block : function)
        for (Instruction &instruction : block)
            shown.emplace_back(&instruction, shown_promises(instruction));
    for (auto [instruction, flags] : shown) {
        keep_only_promises(*instruction, flags);
        for (unsigned kind : {LLVMContext::MD_noundef, LLVMContext::MD_dereferenceable,
                              LLVMContext::MD_dereferenceable_or_null})
            instruction->setMetadata(kind, nullptr);
        if (auto call = dyn_cast<CallBase>(instruction)) forget_argument_facts(*call);
    }
    function.removeRetAttrs(facts_about_values());
    for (Argument &parameter : function.args()) parameter.removeAttr(Attribute::Returned);
}

// `tail` promises that the callee touches none of the caller's locals.
inline void forget_tail_calls(Function &function) {
    for (BasicBlock &block : function)
        for (Instruction &instruction : block)
            if (auto call = dyn_cast<CallInst>(&instruction);
                call && call->getTailCallKind() == CallInst::TCK_Tail)
                call->setTailCall(false);
}

// What new code may do.
enum class Reach { Nothing, Reads, Anything };

// `holder` is a function or a call. Returns whether it had promised less.
template <class Holder> bool admit(Holder &holder, Reach reach) {
    AttributeList before = holder.getAttributes();
    AttributeMask on_parameters = mask_of(
        {compat::no_capture, Attribute::ReadNone, Attribute::WriteOnly, Attribute::Initializes});
    holder.removeFnAttr(Attribute::Speculatable);
    if (reach == Reach::Anything) {
        holder.removeFnAttrs(
            mask_of({Attribute::Memory, Attribute::WillReturn, Attribute::NoSync, Attribute::NoFree,
                     Attribute::NoRecurse, Attribute::NoCallback}));
        on_parameters.addAttribute(Attribute::ReadOnly).addAttribute(Attribute::NoFree);
    } else if (before.hasFnAttr(Attribute::Memory)) {
        holder.setMemoryEffects(before.getMemoryEffects() | MemoryEffects::readOnly());
    }
    for (unsigned index = 0; index < holder.arg_size(); index++)
        holder.removeParamAttrs(index, on_parameters);
    return holder.getAttributes() != before;
}

// The callers' attributes may have been inferred from this function's.
inline void admit_effects(Function &edited, Reach reach) {
    admit(edited, reach);
    std::vector<Function *> pending{&edited};
    while (!pending.empty()) {
        Function *callee = pending.back();
        pending.pop_back();
        for (Use &use : callee->uses())
            if (auto call = dyn_cast<CallBase>(use.getUser()); call && call->isCallee(&use)) {
                admit(*call, reach);
                if (admit(*call->getFunction(), reach)) pending.push_back(call->getFunction());
            }
    }
}

} // namespace sidepass
