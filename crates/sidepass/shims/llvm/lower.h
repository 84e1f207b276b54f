// Builds the instructions for one new `host` op.
#pragma once

#include "create.h"
#include "statements.h"

namespace sidepass {

class Lowering {
  public:
    Lowering(Program &program, Locals &locals, Function &function, const wire::Script &script)
        : builder(function.getContext()), program(program), layout(program.module.getDataLayout()),
          locals(locals), script(script) {
        builder.setIsFPConstrained(function.hasFnAttribute(Attribute::StrictFP));
    }

    IRBuilder<> builder;

    // Throws a Refusal for an op that `build` or `terminate` could not make.
    void check(const wire::Op &op) const {
        for (const wire::Def &result : op.results) program.value_types.from_wire(result.ty);
        if (op.detail.is<wire::detail::Symbol>() && op.code != Opcode::Undef) symbol(op);
        constexpr u128 longest_range = 1 << 16;
        if (auto all = op.detail.as<wire::detail::Cases>())
            for (const wire::Case &entry : all->cases)
                require(entry.high - entry.low < longest_range,
                        "a case of a switch spans more than 65536 values");
    }

    // Returns the result, if there is one.
    Value *build(const wire::Op &op, const std::vector<Value *> &operands) {
        Type *type = op.results.empty() ? builder.getVoidTy()
                                        : program.value_types.from_wire(op.results[0].ty);
        Value *a = operands.empty() ? nullptr : operands[0],
              *b = operands.size() < 2 ? nullptr : operands[1];
        if (unsigned number = number_in(binary_operators, op.code))
            return binary(Instruction::BinaryOps(number), a, b, op.flags);
        if (unsigned number = number_in(casts, op.code))
            return builder.CreateCast(Instruction::CastOps(number), a, type);
        if (unsigned number = number_in(extremes, op.code))
            return builder.CreateBinaryIntrinsic(number, a, b);
        if (unsigned number = number_in(bit_counts, op.code)) return count_zeros(number, a);
        switch (op.code) {
        case Opcode::Const:
            return scalar_constant(type, op.detail.as<wire::detail::Bits>()->bits, layout);
        case Opcode::Undef: return UndefValue::get(type);
        case Opcode::Address: return symbol(op);
        case Opcode::String:
            return new_literal(program.module, op.detail.as<wire::detail::Bytes>()->bytes);
        case Opcode::Compare:
            return builder.CreateICmp(predicates[size_t(*op.detail.as<wire::Predicate>())], a, b);
        case Opcode::Select: return builder.CreateSelect(a, b, operands[2]);
        case Opcode::Offset: return offset(a, b, op.flags & flag::InBounds);
        case Opcode::Load:
            return access(builder.CreateAlignedLoad(type, a, Align(1)), type, op.flags);
        case Opcode::Store:
            return access(builder.CreateAlignedStore(b, a, Align(1)), b->getType(), op.flags);
        case Opcode::Hide: return hide(a);
        case Opcode::SpeculativeLoad:
            return builder.CreateFreeze(
                builder.CreateAlignedLoad(type, offset(a, b, false), Align(1)));
        case Opcode::VectorEq: return builder.CreateICmpEQ(a, b);
        case Opcode::MaskAll: return all_set(lanes(operands));
        case Opcode::MaskFirstClear:
            return builder.CreateZExtOrTrunc(first_clear(lanes(operands)), type);
        case Opcode::Call:
            if (op.detail.is<wire::detail::Symbol>())
                return build_call(builder, symbol(op), type, operands);
            return build_call(builder, a, type, ArrayRef(operands).drop_front());
        default: return a;
        }
    }

    // Fills in the edge that each of LLVM's successors stands for.
    Instruction *terminate(const wire::Op &op, Value *operand,
                           const std::vector<BasicBlock *> &targets,
                           SmallVectorImpl<u32> &edge_of_successor) {
        if (!targets.empty()) edge_of_successor.push_back(0);
        switch (op.code) {
        case Opcode::Br: return builder.CreateBr(targets[0]);
        case Opcode::CondBr:
            edge_of_successor.push_back(1);
            return builder.CreateCondBr(settled(operand), targets[0], targets[1],
                                        weights(op.flags));
        case Opcode::Switch: {
            SwitchInst *branch = builder.CreateSwitch(settled(operand), targets[0]);
            for (const wire::Case &entry : op.detail.as<wire::detail::Cases>()->cases)
                for (u128 step = 0; step <= entry.high - entry.low; step++) {
                    branch->addCase(builder.getInt(integer(operand->getType()->getIntegerBitWidth(),
                                                           entry.low + step)),
                                    targets[entry.successor]);
                    edge_of_successor.push_back(entry.successor);
                }
            return branch;
        }
        case Opcode::Return: {
            Type *type = builder.getCurrentFunctionReturnType();
            return type->isVoidTy() ? builder.CreateRetVoid()
                                    : builder.CreateRet(operand ? operand : UndefValue::get(type));
        }
        // The Resume of the block for unwinding is made once the exceptions have been led there.
        default: return builder.CreateUnreachable();
        }
    }

  private:
    Program &program;
    const DataLayout &layout;
    Locals &locals;
    const wire::Script &script;
    std::map<std::vector<Value *>, Value *> shared_lanes;

    Value *symbol(const wire::Op &op) const {
        const std::string &name = script.symbols[op.detail.as<wire::detail::Symbol>()->name];
        if (AllocaInst *slot = op.code == Opcode::Address ? locals.slot(name) : nullptr)
            return slot;
        return &program.find(name);
    }

    Value *binary(Instruction::BinaryOps kind, Value *a, Value *b, u32 flags) {
        switch (kind) {
        case Instruction::FAdd: return builder.CreateFAdd(a, b);
        case Instruction::FSub: return builder.CreateFSub(a, b);
        case Instruction::FMul: return builder.CreateFMul(a, b);
        case Instruction::FDiv: return builder.CreateFDiv(a, b);
        default: break;
        }
        // The count of a shift may have any width.
        BinaryOperator *made = builder.Insert(
            BinaryOperator::Create(kind, a, builder.CreateZExtOrTrunc(b, a->getType())));
        if (flags & flag::NoSignedWrap && isa<OverflowingBinaryOperator>(made))
            made->setHasNoSignedWrap();
        if (flags & flag::NoUnsignedWrap && isa<OverflowingBinaryOperator>(made))
            made->setHasNoUnsignedWrap();
        return made;
    }

    Value *offset(Value *base, Value *bytes, bool is_in_bounds) {
        return is_in_bounds ? builder.CreateInBoundsPtrAdd(base, bytes)
                            : builder.CreatePtrAdd(base, bytes);
    }

    Value *count_zeros(Intrinsic::ID kind, Value *bits) {
        return builder.CreateBinaryIntrinsic(kind, bits, builder.getTrue());
    }

    // The lanes of one or two masks as bits. Lane 0 is the lowest, or on a big-endian target the
    // highest. The users of the same compares share the bits: LLVM would rework a private copy
    // for each, which costs registers and instructions.
    Value *lanes(ArrayRef<Value *> masks) {
        auto first = dyn_cast<ICmpInst>(masks.front()), last = dyn_cast<ICmpInst>(masks.back());
        if (!first || !last || first->getParent() != last->getParent() || last->comesBefore(first))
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

    Value *first_clear(Value *bits) {
        return count_zeros(layout.isBigEndian() ? Intrinsic::ctlz : Intrinsic::cttz,
                           builder.CreateNot(bits));
    }

    template <class Access> Value *access(Access *made, Type *type, u32 flags) {
        made->setVolatile(flags & flag::Volatile);
        if (flags & flag::Atomic) {
            made->setAtomic(AtomicOrdering::SequentiallyConsistent);
            made->setAlignment(Align(PowerOf2Ceil(layout.getTypeStoreSize(type))));
        }
        return made;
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

    // A new branch may test a value earlier than the program did, or one that it never tested.
    // In LLVM that value may be poison, on which a branch is undefined.
    Value *settled(Value *condition) {
        return isa<ConstantInt>(condition) ? condition : builder.CreateFreeze(condition);
    }

    MDNode *weights(u32 flags) {
        constexpr u32 often = 20;
        if (!(flags & (flag::Likely | flag::Unlikely))) return nullptr;
        return MDBuilder(builder.getContext())
            .createBranchWeights(flags & flag::Likely ? often : 1,
                                 flags & flag::Likely ? 1 : often);
    }
};

} // namespace sidepass
