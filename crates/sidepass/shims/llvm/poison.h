// In LLVM an op that breaks its promise, such as `nsw`, gives poison, which does no harm until it
// is used. In the dialect the op itself is undefined. So a promise is shown only where LLVM means
// that.
#pragma once

#include "llvm.h"

namespace sidepass {

inline bool is_never_poison(const Instruction &instruction) {
    if (programUndefinedIfPoison(&instruction)) return true;
    // LLVM does not follow a counter into the test at the top of its loop.
    const BasicBlock *block = instruction.getParent(), *next = block->getSingleSuccessor();
    auto is_tested = [&](const Use &use) {
        auto phi = dyn_cast<PHINode>(use.getUser());
        return phi && phi->getIncomingBlock(use) == block && programUndefinedIfPoison(phi);
    };
    return next && any_of(instruction.uses(), is_tested) &&
           isGuaranteedToTransferExecutionToSuccessor(instruction.getIterator(), block->end());
}

// A sum of several terms is spelled in another order than LLVM's, and its parts may then be out of
// bounds.
inline bool is_one_term(const GEPOperator &offset) {
    unsigned variables = 0, constants = 0;
    for (const Use &index : offset.indices())
        if (auto known = dyn_cast<ConstantInt>(index))
            constants |= !known->isZero();
        else
            variables++;
    return variables + constants <= 1;
}

// The flags that the dialect shows for an instruction's promises.
inline u32 shown_promises(const Instruction &instruction) {
    u32 flags = 0;
    if (auto offset = dyn_cast<GEPOperator>(&instruction))
        flags = (offset->isInBounds() && is_one_term(*offset)) * flag::InBounds;
    else if (instruction.isBinaryOp() && isa<OverflowingBinaryOperator>(instruction))
        flags = instruction.hasNoSignedWrap() * flag::NoSignedWrap |
                instruction.hasNoUnsignedWrap() * flag::NoUnsignedWrap;
    bool is_scalar = is_plain_int(instruction.getType()) || is_plain_pointer(instruction.getType());
    return flags && is_scalar && is_never_poison(instruction) ? flags : 0;
}

} // namespace sidepass
