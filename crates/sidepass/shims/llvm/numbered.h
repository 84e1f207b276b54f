// What the numbers of a snapshot stand for.
#pragma once

#include "llvm.h"

namespace sidepass {

// An implicit op, and a value that is only a part of a statement, stand for null.
struct Numbered {
    struct Statement {
        Instruction *instruction;
        Opcode opcode;
        // For the implicit op that stands for a struct in memory: the argument that is its address.
        Use *address = nullptr;
    };
    std::vector<BasicBlock *> blocks;
    std::vector<Statement> ops;
    std::vector<Value *> values;
    // The arithmetic that is shown as its two halves.
    std::vector<Instruction *> checked_pairs;
    u64 version = 0;
};

} // namespace sidepass
