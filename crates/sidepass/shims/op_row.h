// What the table of ops says about one kind. wire.h has a row for each.
#pragma once

#include "codec.h"

namespace sidepass::wire {

struct OpRow {
    struct Count {
        u32 least, most;
        bool admits(size_t count) const { return least <= count && count <= most; }
    };
    // The first version of the protocol that has it.
    u64 since;
    bool is_terminator, is_arithmetic;
    // Its op_traits.
    u32 traits;
    Count operands, results, successors;
    // The tag of the Detail that it needs, or 0.
    size_t detail;
};

} // namespace sidepass::wire
