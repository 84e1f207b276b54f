// What each number in a snapshot stands for. It is good only until GCC's next pass.
#pragma once

#include "gcc.h"

namespace sidepass {

struct Numbered {
    struct Op {
        Opcode code;
        // Null for a constant or an address, and for a terminator that is only an edge.
        gimple *statement;
        // For an implicit opaque op, the part of the statement that it stands for.
        tree *part;
    };
    struct Block {
        basic_block bb;
        // The results of its phis. The phis themselves move in memory as edges are added.
        std::vector<tree> args;
        // The successors in order, and then the edges to the exit.
        std::vector<edge> edges;
        gimple *terminator = nullptr;
        // A needed tail call, behind which the snapshot shows a return of `returned`.
        gimple *tail_call = nullptr;
        tree returned = nullptr;
    };
    struct Field {
        // A COMPONENT_REF, in this statement.
        tree reference;
        gimple *statement;
        // The value that is the address of its struct.
        u32 object;
    };
    // The version of the protocol, which decides what an op's operands are.
    u64 version = 0;
    u32 vector_bytes = 0;
    std::vector<Op> ops;
    // The statements that is_checked_pair has kept out of the snapshot.
    std::vector<gimple *> checked_pairs;
    std::vector<u32> block_of_op;
    std::vector<Block> blocks;
    std::vector<Field> fields;
    // An SSA name or a constant; a declaration or a string, for its address; or null if implicit.
    std::vector<tree> values;
    // The first values are these parameters.
    std::vector<tree> params;
};

} // namespace sidepass
