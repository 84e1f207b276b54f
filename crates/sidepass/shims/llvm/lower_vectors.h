// Builds the instructions for the ops of wide searches: speculative loads, vectors and masks.
#pragma once

#include <llvm/IR/IRBuilder.h>

#include "statements.h"

namespace sidepass {

class VectorLowering {
  public:
    VectorLowering(IRBuilder<> &builder, const DataLayout &layout)
        : builder(builder), layout(layout) {}

    // Null if the op is of another kind.
    Value *build(const wire::Op &op, const std::vector<Value *> &operands, Type *type) {
        Value *a = operands.empty() ? nullptr : operands[0],
              *b = operands.size() < 2 ? nullptr : operands[1];
        switch (op.code) {
        case Opcode::Hide: return hide(a);
        case Opcode::SpeculativeLoad:
            return builder.CreateFreeze(
                builder.CreateAlignedLoad(type, builder.CreatePtrAdd(a, b), Align(1)));
        case Opcode::VectorEq: return builder.CreateICmpEQ(a, b);
        // The program may never have relied on the operand, which can then be poison.
        case Opcode::VectorSplat:
            return builder.CreateVectorSplat(cast<VectorType>(type)->getElementCount(),
                                             isa<ConstantInt>(a) ? a : builder.CreateFreeze(a));
        case Opcode::VectorAdd: return builder.CreateAdd(a, b);
        case Opcode::VectorSub: return builder.CreateSub(a, b);
        case Opcode::VectorLShr: return builder.CreateLShr(a, b);
        case Opcode::VectorAnd: return builder.CreateAnd(a, b);
        case Opcode::VectorOr: return builder.CreateOr(a, b);
        case Opcode::VectorXor: return builder.CreateXor(a, b);
        case Opcode::VectorCompare: {
            auto predicate = op.detail.as<wire::detail::Predicate>()->predicate;
            Value *mask = builder.CreateICmp(predicates[size_t(predicate)], a, b);
            if (mask->getType() == type) return mask;
            Value *filled = builder.CreateSExt(mask, a->getType());
            return builder.CreateIsNeg(builder.CreateBitCast(filled, type->getWithNewBitWidth(8)));
        }
        case Opcode::VectorLookup: return look_up(op.detail.as<wire::detail::Bytes>()->bytes, a);
        case Opcode::MaskNot: return builder.CreateNot(a);
        case Opcode::MaskLastClear: {
            Value *bits = lanes(operands), *after = count_set(bits, !layout.isBigEndian());
            Value *last = ConstantInt::get(type, bits->getType()->getIntegerBitWidth() - 1);
            return builder.CreateSub(last, builder.CreateZExtOrTrunc(after, type));
        }
        case Opcode::MaskAll: return all_set(lanes(operands));
        case Opcode::MaskFirstClear:
            return builder.CreateZExtOrTrunc(count_set(lanes(operands), layout.isBigEndian()),
                                             type);
        default: return nullptr;
        }
    }

  private:
    IRBuilder<> &builder;
    const DataLayout &layout;
    std::map<std::vector<Value *>, Value *> shared_lanes;

    // The lanes of one or two masks as bits. Lane 0 is the lowest, or on a big-endian target the
    // highest. The users of the same masks share the bits: LLVM would rework a private copy
    // for each, which costs registers and instructions.
    Value *lanes(ArrayRef<Value *> masks) {
        auto first = dyn_cast<Instruction>(masks.front()),
             last = dyn_cast<Instruction>(masks.back());
        if (!first || !last || isa<PHINode>(last) || last->isTerminator() ||
            first->getParent() != last->getParent() || last->comesBefore(first))
            return gather(masks);
        Value *&shared = shared_lanes[masks.vec()];
        IRBuilder<>::InsertPointGuard guard(builder);
        builder.SetInsertPoint(last->getParent(), std::next(last->getIterator()));
        return shared = shared ? shared : gather(masks);
    }

    Value *gather(ArrayRef<Value *> masks) {
        unsigned count = masks[0]->getType()->getPrimitiveSizeInBits();
        auto bits = [&](Value *mask) {
            return builder.CreateZExt(builder.CreateBitCast(mask, builder.getIntNTy(count)),
                                      builder.getIntNTy(count * masks.size()));
        };
        if (masks.size() == 1) return bits(masks[0]);
        Value *low = bits(masks[layout.isBigEndian()]), *high = bits(masks[!layout.isBigEndian()]);
        return builder.CreateOr(builder.CreateShl(high, count), low);
    }

    Value *all_set(Value *bits) {
        return builder.CreateICmpEQ(bits, Constant::getAllOnesValue(bits->getType()));
    }

    // How many set bits come before the first clear one, from the top or from the bottom.
    Value *count_set(Value *bits, bool from_top) {
        return builder.CreateBinaryIntrinsic(from_top ? Intrinsic::ctlz : Intrinsic::cttz,
                                             builder.CreateNot(bits), builder.getTrue());
    }

    // Each target's shuffle is called by its name, which needs none of the targets' headers.
    Value *look_up(std::string table, Value *indices) {
        Function &function = *builder.GetInsertBlock()->getParent();
        auto type = cast<FixedVectorType>(indices->getType());
        unsigned count = type->getNumElements();
        table.resize(16);
        while (table.size() < count) table += table;
        Value *entries = ConstantDataVector::getRaw(table, table.size(), builder.getInt8Ty());
        const char *name = nullptr;
        if (count == 32 && has_feature(function, "avx2")) name = "llvm.x86.avx2.pshuf.b";
        if (count == 16 && has_byte_shuffle(function))
            name = has_feature(function, "neon") ? "llvm.aarch64.neon.tbl1.v16i8"
                                                 : "llvm.x86.ssse3.pshuf.b.128";
        if (name) {
            FunctionCallee shuffle = function.getParent()->getOrInsertFunction(
                name, FunctionType::get(type, {type, type}, false));
            return builder.CreateCall(shuffle, {entries, indices});
        }
        Value *found = indices;
        for (unsigned lane = 0; lane < count; lane++) {
            Value *index = builder.CreateExtractElement(indices, lane);
            found = builder.CreateInsertElement(found, builder.CreateExtractElement(entries, index),
                                                lane);
        }
        return found;
    }

    Value *hide(Value *pointer) {
        FunctionType *type = FunctionType::get(pointer->getType(), {pointer->getType()}, false);
        CallInst *call =
            builder.CreateCall(type, InlineAsm::get(type, "", "=r,0", false), {pointer});
        call->setDoesNotAccessMemory();
        call->setDoesNotThrow();
        call->addFnAttr(Attribute::WillReturn);
        return call;
    }
};

} // namespace sidepass
