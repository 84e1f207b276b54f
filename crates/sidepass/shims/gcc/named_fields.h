// The fields that the statements of a snapshot name, and what each statement does with them.
#pragma once

#include "numbered.h"
#include "program.h"

namespace sidepass {

inline wire::UseKind use_of(const Numbered::Field &named) {
    for (unsigned index = 0; index < gimple_num_ops(named.statement); index++) {
        tree operand = gimple_op(named.statement, index);
        for (tree part = operand; part && handled_component_p(part); part = TREE_OPERAND(part, 0))
            if (part == named.reference)
                return operand == gimple_get_lhs(named.statement) ? wire::UseKind::Write
                                                                  : wire::UseKind::Read;
    }
    return wire::UseKind::Address;
}

inline std::vector<wire::NamedField> named_fields(Program &program, const Numbered &numbered) {
    // The op of a statement comes after those of its parts.
    std::unordered_map<gimple *, u32> ops;
    for (u32 op = 0; op < numbered.ops.size(); op++)
        if (numbered.ops[op].statement) ops[numbered.ops[op].statement] = op;
    std::vector<wire::NamedField> all;
    for (const Numbered::Field &named : numbered.fields) {
        tree field = TREE_OPERAND(named.reference, 1), type = DECL_CONTEXT(field);
        auto op = ops.find(named.statement);
        if (op == ops.end() || gimple_clobber_p(named.statement)) continue;
        u32 position = 0;
        tree other = TYPE_FIELDS(type);
        for (; other && other != field; other = DECL_CHAIN(other))
            position += TREE_CODE(other) == FIELD_DECL;
        if (other)
            all.push_back({op->second, named.object, program.id_of(TYPE_MAIN_VARIANT(type)),
                           position, use_of(named)});
    }
    return all;
}

} // namespace sidepass
