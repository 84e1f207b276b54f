// Builds the instructions for the ops on floats, on bits and on memory.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "statements.h"

namespace sidepass {

class BuiltinLowering {
  public:
    BuiltinLowering(IRBuilder<> &builder, const DataLayout &layout)
        : builder(builder), layout(layout) {}

    // Null if the op is of another kind.
    Value *build(const wire::Op &op, const std::vector<Value *> &operands, Type *type) {
        Value *a = operands.empty() ? nullptr : operands[0],
              *b = operands.size() < 2 ? nullptr : operands[1];
        auto memory = op.detail.as<wire::detail::Memory>();
        auto order = memory && memory->order ? orders[size_t(*memory->order)]
                                             : AtomicOrdering::SequentiallyConsistent;
        bool is_volatile = op.flags & flag::Volatile;
        switch (op.code) {
        // These calls of the builder heed the function's rules for floats.
        case Opcode::FAdd: return builder.CreateFAdd(a, b);
        case Opcode::FSub: return builder.CreateFSub(a, b);
        case Opcode::FMul: return builder.CreateFMul(a, b);
        case Opcode::FDiv: return builder.CreateFDiv(a, b);
        case Opcode::FNeg: return builder.CreateFNeg(a);
        case Opcode::FCompare:
            return builder.CreateFCmp(
                float_predicates[size_t(op.detail.as<wire::detail::FloatPredicate>()->predicate)],
                a, b);
        case Opcode::FConvert:
            return type->isDoubleTy() ? builder.CreateFPExt(a, type)
                                      : builder.CreateFPTrunc(a, type);
        case Opcode::SIntToFloat: return builder.CreateSIToFP(a, type);
        case Opcode::UIntToFloat: return builder.CreateUIToFP(a, type);
        case Opcode::FloatToSInt: return builder.CreateFPToSI(a, type);
        case Opcode::FloatToUInt: return builder.CreateFPToUI(a, type);
        case Opcode::FMulAdd: return builder.CreateIntrinsic(type, Intrinsic::fma, operands);

        case Opcode::PopCount: return builder.CreateUnaryIntrinsic(Intrinsic::ctpop, a);
        case Opcode::ByteSwap: return builder.CreateUnaryIntrinsic(Intrinsic::bswap, a);
        case Opcode::RotateLeft:
        case Opcode::RotateRight:
            return builder.CreateIntrinsic(
                type, op.code == Opcode::RotateLeft ? Intrinsic::fshl : Intrinsic::fshr,
                {a, a, builder.CreateZExtOrTrunc(b, type)});
        case Opcode::Overflows: {
            auto operation = op.detail.as<wire::detail::Checked>()->operation;
            return builder.CreateExtractValue(
                builder.CreateBinaryIntrinsic(checked_intrinsics[size_t(operation)], a, b), 1);
        }
        case Opcode::Expect:
            return isa<ConstantInt>(b) ? builder.CreateBinaryIntrinsic(Intrinsic::expect,
                                                                       builder.CreateFreeze(a), b)
                                       : a;

        case Opcode::Load:
            return access(builder.CreateAlignedLoad(type, a, Align(1)), type, op.flags, order);
        case Opcode::Store:
            return access(builder.CreateAlignedStore(b, a, Align(1)), b->getType(), op.flags,
                          order);
        case Opcode::MemCopy: return builder.CreateMemCpy(a, {}, b, {}, operands[2], is_volatile);
        case Opcode::MemMove: return builder.CreateMemMove(a, {}, b, {}, operands[2], is_volatile);
        case Opcode::MemFill: return builder.CreateMemSet(a, b, operands[2], {}, is_volatile);
        case Opcode::Alloca:
            return builder.Insert(new AllocaInst(builder.getInt8Ty(), 0, a, Align(memory->align)));
        case Opcode::AtomicUpdate:
            return builder.CreateAtomicRMW(updates[size_t(*memory->update)], a, b, {}, order);
        case Opcode::CompareExchange:
            return builder.CreateExtractValue(
                builder.CreateAtomicCmpXchg(a, b, operands[2], {}, order,
                                            AtomicCmpXchgInst::getStrongestFailureOrdering(order)),
                0);
        case Opcode::Fence: return builder.CreateFence(order);
        case Opcode::Prefetch: {
            auto hint = op.detail.as<wire::detail::Prefetch>();
            return builder.CreateIntrinsic(type, Intrinsic::prefetch,
                                           {a, builder.getInt32(hint->for_write),
                                            builder.getInt32(hint->locality & 3),
                                            builder.getInt32(1)});
        }
        case Opcode::Trap: return builder.CreateIntrinsic(type, Intrinsic::trap, {});
        case Opcode::ReturnAddress:
            return builder.CreateIntrinsic(type, Intrinsic::returnaddress, {builder.getInt32(0)});
        case Opcode::FrameAddress:
            return builder.CreateIntrinsic(type, Intrinsic::frameaddress, {builder.getInt32(0)});
        default: return nullptr;
        }
    }

  private:
    IRBuilder<> &builder;
    const DataLayout &layout;

    template <class Access>
    Value *access(Access *made, Type *type, u32 flags, AtomicOrdering order) {
        made->setVolatile(flags & flag::Volatile);
        if (flags & flag::Atomic) {
            made->setAtomic(order);
            made->setAlignment(Align(PowerOf2Ceil(layout.getTypeStoreSize(type))));
        }
        return made;
    }
};

} // namespace sidepass
