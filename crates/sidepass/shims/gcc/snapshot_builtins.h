// Spells a call of one of GCC's builtins as the `host` op that means the same, if there is one.
#pragma once

#include "snapshot_operands.h"

namespace sidepass {

class BuiltinWriter : public OperandWriter {
  public:
    using OperandWriter::OperandWriter;

  protected:
    // The op's operands are the first arguments of the call.
    bool write_builtin(gcall *call, u32 flags) {
        if (version < 2 || !gimple_call_builtin_p(call, BUILT_IN_NORMAL)) return false;
        built_in_function code = DECL_FUNCTION_CODE(gimple_call_fndecl(call));
        if (code == BUILT_IN_TRAP) return add(Opcode::Trap, flags & flag::EndsBlock, 0);
        if (flags & (flag::EndsBlock | flag::MayThrow) || gimple_store_p(call)) return false;
        if (flags & flag::Atomic) return write_atomic(call);
        if (code == BUILT_IN_PREFETCH) {
            auto for_write = constant_arg(1, 0), locality = constant_arg(2, 3);
            return for_write && *for_write <= 1 && locality && *locality <= 3 &&
                   add(Opcode::Prefetch, 0, 1,
                       wire::detail::Prefetch{*for_write != 0, u8(*locality)});
        }
        if (!gimple_call_lhs(call)) return false;
        switch (code) {
        case BUILT_IN_POPCOUNT:
        case BUILT_IN_POPCOUNTL:
        case BUILT_IN_POPCOUNTLL: return count_bits(Opcode::PopCount);
        case BUILT_IN_CTZ:
        case BUILT_IN_CTZL:
        case BUILT_IN_CTZLL: return count_bits(Opcode::TrailingZeros);
        case BUILT_IN_CLZ:
        case BUILT_IN_CLZL:
        case BUILT_IN_CLZLL: return count_bits(Opcode::LeadingZeros);
        case BUILT_IN_BSWAP16:
        case BUILT_IN_BSWAP32:
        case BUILT_IN_BSWAP64: return keeps_type(1) && add(Opcode::ByteSwap, 0, 1);
        case BUILT_IN_FMA:
        case BUILT_IN_FMAF:
            return !gimple_vuse(call) && keeps_type(3) &&
                   add(Opcode::FMulAdd, flag_trapping_math ? flag::MayTrap : 0u, 3);
        case BUILT_IN_EXPECT: return keeps_type(2) && add(Opcode::Expect, 0, 2);
        case BUILT_IN_ALLOCA:
        case BUILT_IN_ALLOCA_WITH_ALIGN: {
            u64 bits = *constant_arg(1, BIGGEST_ALIGNMENT);
            if (gimple_call_alloca_for_var_p(call)) form = "scoped";
            return add(Opcode::Alloca, 0, 1,
                       wire::detail::Memory{std::max<u64>(bits / BITS_PER_UNIT, 1)});
        }
        case BUILT_IN_RETURN_ADDRESS:
            return constant_arg(0, 0) == 0u && add(Opcode::ReturnAddress, 0, 0);
        case BUILT_IN_FRAME_ADDRESS:
            return constant_arg(0, 0) == 0u && add(Opcode::FrameAddress, 0, 0);
        default: return false;
        }
    }

    // What a builtin that stays a call does to memory.
    static std::vector<wire::Touch> touches_of_builtin(gcall *call) {
        if (!gimple_call_builtin_p(call, BUILT_IN_NORMAL)) return {};
        switch (DECL_FUNCTION_CODE(gimple_call_fndecl(call))) {
        case BUILT_IN_MEMCPY:
        case BUILT_IN_MEMMOVE:
        case BUILT_IN_MEMPCPY:
        case BUILT_IN_MEMCPY_CHK:
        case BUILT_IN_MEMMOVE_CHK:
        case BUILT_IN_MEMPCPY_CHK: return {{1, true, false, 0, 2}, {0, false, true, 0, 2}};
        case BUILT_IN_MEMSET:
        case BUILT_IN_MEMSET_CHK: return {{0, false, true, 0, 2}};
        case BUILT_IN_BZERO: return {{0, false, true, 0, 1}};
        case BUILT_IN_ATOMIC_TEST_AND_SET: return {{0, true, true, 1}};
        case BUILT_IN_ATOMIC_CLEAR: return {{0, false, true, 1}};
        case BUILT_IN_ATOMIC_LOAD: return {{1, true, false, 0, 0}, {2, false, true, 0, 0}};
        case BUILT_IN_ATOMIC_STORE: return {{2, true, false, 0, 0}, {1, false, true, 0, 0}};
        case BUILT_IN_ATOMIC_EXCHANGE:
            return {{2, true, false, 0, 0}, {1, true, true, 0, 0}, {3, false, true, 0, 0}};
        case BUILT_IN_ATOMIC_COMPARE_EXCHANGE:
            return {{3, true, false, 0, 0}, {1, true, true, 0, 0}, {2, true, true, 0, 0}};
        default: break;
        }
        auto [name, bytes] = sized_atomic(call);
        if (bytes == 0) return {};
        if (name == "__atomic_compare_exchange")
            return {{0, true, true, bytes}, {1, true, true, bytes}};
        return {{0, name != "__atomic_store" && name != "__sync_lock_release",
                 name != "__atomic_load", bytes}};
    }

  private:
    tree arg(unsigned index) const { return gimple_call_arg(statement, index); }

    std::optional<u64> constant_arg(unsigned index, u64 absent) const {
        return index < gimple_call_num_args(statement) ? constant_size(arg(index)) : absent;
    }

    bool keeps_type(unsigned args) const {
        bool is_kept = gimple_call_num_args(statement) == args;
        for (unsigned index = 0; is_kept && index < args; index++)
            is_kept = same_scalar(TREE_TYPE(arg(index)), TREE_TYPE(gimple_call_lhs(statement)));
        return is_kept;
    }

    bool add(Opcode code, u32 flags, unsigned args, wire::Detail detail = {}) {
        Operands operands;
        for (unsigned index = 0; index < args; index++) operands.push_back(value(arg(index)));
        add_statement(code, flags, std::move(operands), std::move(detail));
        return true;
    }

    // GCC's builtins give an `int`, whatever they take.
    bool count_bits(Opcode code) {
        tree from = TREE_TYPE(arg(0)), to = TREE_TYPE(gimple_call_lhs(statement));
        if (TYPE_PRECISION(to) != 32) return false;
        if (TYPE_PRECISION(from) == 32) return add(code, 0, 1);
        if (TYPE_PRECISION(from) != 64) return false;
        add_statement(Opcode::Truncate, 0, {implicit(code, ty(from), {value(arg(0))})});
        return true;
    }

    // Splits a name such as __atomic_load_4. The size is 0 for any other builtin.
    static std::pair<std::string_view, u64> sized_atomic(gcall *call) {
        std::string_view name = IDENTIFIER_POINTER(DECL_NAME(gimple_call_fndecl(call)));
        size_t cut = name.rfind('_');
        if (!is_atomic_builtin(call) || !ISDIGIT(name[cut + 1])) return {name, 0};
        return {name.substr(0, cut), atoi(&name[cut + 1])};
    }

    std::optional<wire::MemoryOrder> order_at(unsigned index) const {
        using Order = wire::MemoryOrder;
        constexpr Order orders[] = {Order::Relaxed, Order::Acquire,        Order::Acquire,
                                    Order::Release, Order::AcquireRelease, Order::Sequential};
        auto model = constant_arg(index, std::size(orders) - 1);
        return model && *model < std::size(orders) ? std::optional(orders[*model]) : std::nullopt;
    }

    bool write_atomic(gcall *call) {
        using Order = wire::MemoryOrder;
        auto [name, bytes] = sized_atomic(call);
        auto atomic = [&, bytes = bytes](Opcode code, unsigned args,
                                         std::initializer_list<Order> forbidden,
                                         std::optional<wire::Update> update = {}) {
            auto order = order_at(args);
            if (!order || std::count(forbidden.begin(), forbidden.end(), *order)) return false;
            for (unsigned index = 1; index < args; index++)
                if (TYPE_PRECISION(TREE_TYPE(arg(index))) != 8 * bytes) return false;
            // These are full barriers on some targets, which is more than any order says.
            if (gimple_call_num_args(call) == args) form = "sync";
            return add(code, flag::Atomic | flag::MayTrap, args,
                       wire::detail::Memory{std::max<u64>(bytes, 1), order, update});
        };
        if (name == "__atomic_thread_fence" || name == "__sync_synchronize")
            return atomic(Opcode::Fence, 0, {Order::Relaxed});
        if (bytes == 0 || bytes > 8) return false;
        if (name == "__atomic_load")
            return gimple_call_lhs(call) &&
                   atomic(Opcode::Load, 1, {Order::Release, Order::AcquireRelease});
        if (name == "__atomic_store")
            return atomic(Opcode::Store, 2, {Order::Acquire, Order::AcquireRelease});
        if (name == "__sync_val_compare_and_swap") return atomic(Opcode::CompareExchange, 3, {});
        if (name == "__atomic_exchange")
            return atomic(Opcode::AtomicUpdate, 2, {}, wire::Update::Exchange);
        u8 update = u8(wire::Update::Add);
        for (std::string word : {"add", "sub", "and", "or", "xor"}) {
            if (name == "__atomic_fetch_" + word || name == "__sync_fetch_and_" + word)
                return atomic(Opcode::AtomicUpdate, 2, {}, wire::Update(update));
            update++;
        }
        return false;
    }
};

} // namespace sidepass
