// Builds the GIMPLE for the ops that are builtins of GCC: on bits, on memory, atomics and assembly.
#pragma once

#include "lower_vectors.h"

namespace sidepass {

class BuiltinLowering : public VectorLowering {
  protected:
    // Gives nothing if the op is of another kind, and null if it has no result.
    std::optional<tree> builtin_op(const wire::Op &op, const std::vector<tree> &operands,
                                   tree type) {
        tree a = operands.empty() ? nullptr : operands[0],
             b = operands.size() < 2 ? nullptr : operands[1];
        if (auto memory = op.detail.as<wire::detail::Memory>(); memory && memory->order)
            return atomic(op.code, *memory, operands, type);
        switch (op.code) {
        case Opcode::TrailingZeros:
        case Opcode::LeadingZeros:
            return convert(count_zeros(a, op.code == Opcode::LeadingZeros), type);
        case Opcode::PopCount: return convert(count_ones(a), type);
        case Opcode::ByteSwap: {
            unsigned bits = TYPE_PRECISION(type);
            return builtin(bits == 16   ? BUILT_IN_BSWAP16
                           : bits == 32 ? BUILT_IN_BSWAP32
                                        : BUILT_IN_BSWAP64,
                           {a}, type);
        }
        case Opcode::FMulAdd:
            return builtin(type == float_type_node ? BUILT_IN_FMAF : BUILT_IN_FMA, operands, type);
        case Opcode::Overflows:
            return overflows(op.detail.as<wire::detail::Checked>()->operation, a, b);
        case Opcode::Expect:
            // GCC reads the hint once, when it guesses how often each block runs. It never does for
            // a function that it makes after inlining, as from a parallelized loop.
            if (profile_status_for_fn(cfun) != PROFILE_ABSENT || symtab->state > IPA_SSA ||
                TYPE_PRECISION(type) > TYPE_PRECISION(long_integer_type_node))
                return a;
            return builtin(BUILT_IN_EXPECT, {with_sign(a, false), with_sign(b, false)}, type);
        case Opcode::MemCopy: return builtin(BUILT_IN_MEMCPY, operands);
        case Opcode::MemMove: return builtin(BUILT_IN_MEMMOVE, operands);
        case Opcode::MemFill: return builtin(BUILT_IN_MEMSET, operands);
        case Opcode::Alloca:
            return cfun->calls_alloca = true,
                   alloca_of(a, op.detail.as<wire::detail::Memory>()->align);
        case Opcode::Prefetch: {
            auto hint = op.detail.as<wire::detail::Prefetch>();
            return builtin(BUILT_IN_PREFETCH,
                           {a, number(hint->for_write), number(hint->locality & 3)});
        }
        case Opcode::Trap: return builtin(BUILT_IN_TRAP, {});
        case Opcode::ReturnAddress: return builtin(BUILT_IN_RETURN_ADDRESS, {number(0)}, type);
        case Opcode::FrameAddress: return builtin(BUILT_IN_FRAME_ADDRESS, {number(0)}, type);
        default: return std::nullopt;
        }
    }

  public:
    std::vector<tree> assembly(const wire::detail::Asm &wish, const std::vector<tree> &operands,
                               const std::vector<tree> &types) {
        auto text = [](const std::string &words) {
            return build_string(words.size() + 1, words.c_str());
        };
        vec<tree, va_gc> *outputs = nullptr, *inputs = nullptr, *clobbers = nullptr;
        std::vector<tree> results;
        for (size_t index = 0; index < wish.constraints.size(); index++) {
            bool is_output = index < types.size();
            tree value = is_output ? results.emplace_back(make_ssa_name(types[index]))
                                   : operands[index - types.size()];
            vec_safe_push(
                is_output ? outputs : inputs,
                build_tree_list(build_tree_list(nullptr, text(wish.constraints[index])), value));
        }
        for (const std::string &clobber : wish.clobbers)
            vec_safe_push(clobbers, build_tree_list(nullptr, text(clobber)));
        gasm *statement =
            gimple_build_asm_vec(wish.text.c_str(), inputs, outputs, clobbers, nullptr);
        gimple_asm_set_volatile(statement, true);
        for (tree result : results) SSA_NAME_DEF_STMT(result) = statement;
        add(statement);
        return results;
    }

  private:
    static tree number(int value) { return build_int_cst(integer_type_node, value); }

    // Plain alloca gives the alignment of any of C's types. GCC would turn its aligned kin into a
    // variable.
    tree alloca_of(tree bytes, u64 align) {
        if (align * BITS_PER_UNIT <= BIGGEST_ALIGNMENT)
            return builtin(BUILT_IN_ALLOCA, {bytes}, ptr_type_node);
        tree start = builtin(BUILT_IN_ALLOCA, {binary(PLUS_EXPR, bytes, size_int(align), sizetype)},
                             ptr_type_node);
        return offset(start,
                      binary(BIT_AND_EXPR, assign(sizetype, NEGATE_EXPR, convert(start, sizetype)),
                             size_int(align - 1), sizetype));
    }

    tree overflows(wire::Checked operation, tree a, tree b) {
        bool is_signed = operation < wire::Checked::UAdd;
        a = with_sign(a, is_signed), b = with_sign(b, is_signed);
        gcall *call = gimple_build_call_internal(
            checked_functions[size_t(operation) % std::size(checked_functions)], 2, a, b);
        gimple_call_set_lhs(call, make_ssa_name(build_complex_type(TREE_TYPE(a))));
        add(call);
        tree overflow = copy(build1(IMAGPART_EXPR, TREE_TYPE(a), gimple_call_lhs(call)));
        return compare(wire::Predicate::Ne, overflow, build_zero_cst(TREE_TYPE(a)));
    }

    tree atomic(Opcode code, const wire::detail::Memory &memory, std::vector<tree> operands,
                tree type) {
        constexpr memmodel models[] = {MEMMODEL_RELAXED, MEMMODEL_ACQUIRE, MEMMODEL_RELEASE,
                                       MEMMODEL_ACQ_REL, MEMMODEL_SEQ_CST};
        constexpr built_in_function updates[] = {
            BUILT_IN_ATOMIC_EXCHANGE_1,  BUILT_IN_ATOMIC_FETCH_ADD_1, BUILT_IN_ATOMIC_FETCH_SUB_1,
            BUILT_IN_ATOMIC_FETCH_AND_1, BUILT_IN_ATOMIC_FETCH_OR_1,  BUILT_IN_ATOMIC_FETCH_XOR_1};
        tree value_type = operands.size() > 1 ? TREE_TYPE(operands[1]) : type;
        if (code != Opcode::CompareExchange)
            operands.push_back(number(models[size_t(*memory.order)]));
        if (code == Opcode::Fence) return builtin(BUILT_IN_ATOMIC_THREAD_FENCE, operands);
        require(value_type && is_whole_int(value_type),
                "an atomic op needs an integer of 1, 2, 4 or 8 bytes");
        built_in_function for_bytes = code == Opcode::Load    ? BUILT_IN_ATOMIC_LOAD_1
                                      : code == Opcode::Store ? BUILT_IN_ATOMIC_STORE_1
                                      : code == Opcode::AtomicUpdate
                                          ? updates[size_t(*memory.update)]
                                          : BUILT_IN_SYNC_VAL_COMPARE_AND_SWAP_1;
        return builtin(built_in_function(for_bytes + exact_log2(TYPE_PRECISION(value_type) / 8)),
                       operands, type);
    }
};

} // namespace sidepass
