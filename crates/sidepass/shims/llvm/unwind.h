// Leads every exception that leaves a function through one block.
#pragma once

#include <llvm/IR/IRBuilder.h>
#include <llvm/Transforms/Utils/Local.h>

#include "llvm.h"

namespace sidepass {

// Functions with different personalities cannot be inlined into each other, so the unit's own comes
// first. GCC's personality for C runs cleanups in any language.
inline Constant *personality_for_cleanups(Module &module) {
    if (Function *own = module.getFunction("__gxx_personality_v0")) return own;
    auto type = FunctionType::get(Type::getInt32Ty(module.getContext()), true);
    return cast<Constant>(module.getOrInsertFunction("__gcc_personality_v0", type).getCallee());
}

// `exit` has no predecessors yet, and its terminator is a placeholder.
inline void route_exceptions(Function &function, BasicBlock &exit) {
    std::vector<Instruction *> escapes;
    for (BasicBlock &block : function)
        for (Instruction &instruction : block) {
            auto call = dyn_cast<CallInst>(&instruction);
            bool can_invoke = call && !call->doesNotThrow() && !call->isMustTailCall() &&
                              !call->getIntrinsicID() && !call->isInlineAsm();
            if (can_invoke || isa<ResumeInst>(instruction)) escapes.push_back(&instruction);
        }
    if (escapes.empty() || function.doesNotThrow()) return;
    if (!function.hasPersonalityFn())
        function.setPersonalityFn(personality_for_cleanups(*function.getParent()));

    // Without this, an exception that no clause matches would pass the function by.
    for (BasicBlock &block : function)
        if (LandingPadInst *pad = block.getLandingPadInst()) pad->setCleanup(true);

    IRBuilder<> builder(exit.getTerminator());
    Type *exception_type = StructType::get(builder.getPtrTy(), builder.getInt32Ty());
    PHINode *exception = PHINode::Create(exception_type, 2, "", exit.begin());
    builder.CreateResume(exception);
    exit.back().eraseFromParent();
    auto leave = [&](Value *thrown) {
        exception->addIncoming(thrown, builder.CreateBr(&exit)->getParent());
    };

    BasicBlock *landing = BasicBlock::Create(function.getContext(), "", &function);
    builder.SetInsertPoint(landing);
    LandingPadInst *pad = builder.CreateLandingPad(exception_type, 0);
    pad->setCleanup(true);
    leave(pad);
    // From the back, so that each split moves few instructions.
    for (Instruction *escape : reverse(escapes)) {
        if (auto call = dyn_cast<CallInst>(escape)) {
            changeToInvokeAndSplitBasicBlock(call, landing);
            continue;
        }
        builder.SetInsertPoint(escape);
        leave(escape->getOperand(0));
        escape->eraseFromParent();
    }
}

} // namespace sidepass
