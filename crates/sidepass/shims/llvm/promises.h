// Takes back what LLVM believes about edited code, where an edit may have made it false.
#pragma once

#include "llvm.h"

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

// For an operand that is about to be replaced. An atomic access must stay aligned.
inline void forget_alignment(Use &use) {
    if (auto load = dyn_cast<LoadInst>(use.getUser()); load && !load->isAtomic())
        load->setAlignment(Align(1));
    if (auto store = dyn_cast<StoreInst>(use.getUser());
        store && !store->isAtomic() && use.getOperandNo() == store->getPointerOperandIndex())
        store->setAlignment(Align(1));
    if (auto call = dyn_cast<CallBase>(use.getUser());
        call && call->isArgOperand(&use) && !call->isByValArgument(use.getOperandNo()))
        call->removeParamAttr(use.getOperandNo(), Attribute::Alignment);
}

// For a function whose values or conditions have changed. The promises that the dialect shows were
// the pass's to keep. It could not see the others, such as `exact`, `disjoint` and `!range`.
inline void forget_hidden_promises(Function &function) {
    for (BasicBlock &block : function)
        for (Instruction &instruction : block) {
            instruction.dropPoisonGeneratingMetadata();
            if (auto call = dyn_cast<CallBase>(&instruction)) forget_argument_facts(*call);
            if (auto offset = dyn_cast<GetElementPtrInst>(&instruction))
                offset->setNoWrapFlags(is_shown_in_bounds(*cast<GEPOperator>(offset))
                                           ? GEPNoWrapFlags::inBounds()
                                           : GEPNoWrapFlags::none());
            else if (!isa<FPMathOperator>(instruction) &&
                     !(instruction.isBinaryOp() && isa<OverflowingBinaryOperator>(instruction)))
                instruction.dropPoisonGeneratingFlags();
        }
    function.removeRetAttrs(facts_about_values());
    for (Argument &parameter : function.args()) parameter.removeAttr(Attribute::Returned);
}

// For a local that new code names. That code may lie outside its scope, and may hand it to a
// callee.
inline void forget_scope(Value &slot) {
    for (User *user : make_early_inc_range(slot.users()))
        if (auto marker = cast<Instruction>(user); marker->isLifetimeStartOrEnd())
            marker->eraseFromParent();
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
