// Builds the instructions for one new `host` op.
#pragma once

#include <llvm/IR/MDBuilder.h>

#include "edit.h"
#include "lower_builtins.h"
#include "lower_vectors.h"

namespace sidepass {

// What a new op's symbol stands for. Throws a Refusal if it is unknown.
inline Value *named_by(const wire::Op &op, const Edit &edit) {
    const std::string &name = edit.script.symbols[op.detail.as<wire::detail::Symbol>()->name];
    if (AllocaInst *slot = op.code == Opcode::Address ? edit.locals.slot(name) : nullptr)
        return slot;
    return &edit.program.find(name);
}

class Lowering {
  public:
    explicit Lowering(const Edit &edit) : builder(edit.function.getContext()), edit(edit) {
        builder.setIsFPConstrained(edit.function.hasFnAttribute(Attribute::StrictFP));
    }

    IRBuilder<> builder;

    // For any op but a call, assembly or a terminator. Returns the result, if there is one.
    Value *build(const wire::Op &op, const std::vector<Value *> &operands) {
        Type *type = op.results.empty() ? builder.getVoidTy()
                                        : program.value_types.from_wire(op.results[0].ty);
        Value *a = operands.empty() ? nullptr : operands[0],
              *b = operands.size() < 2 ? nullptr : operands[1];
        if (Value *made = builtins.build(op, operands, type)) return made;
        if (unsigned number = number_in(binary_operators, op.code))
            return binary(Instruction::BinaryOps(number), a, b, op.flags);
        if (unsigned number = number_in(casts, op.code))
            return builder.CreateCast(Instruction::CastOps(number), a, type);
        if (unsigned number = number_in(extremes, op.code))
            return builder.CreateBinaryIntrinsic(number, a, b);
        if (unsigned number = number_in(bit_counts, op.code)) return count_zeros(number, a);
        if (Value *made = vectors.build(op, operands, type)) return made;
        switch (op.code) {
        case Opcode::Const:
            return scalar_constant(type, op.detail.as<wire::detail::Bits>()->bits, layout);
        case Opcode::Undef: return UndefValue::get(type);
        case Opcode::Address: return named_by(op, edit);
        case Opcode::String:
            return new_literal(program.module, op.detail.as<wire::detail::Bytes>()->bytes);
        case Opcode::Compare:
            return builder.CreateICmp(
                predicates[size_t(op.detail.as<wire::detail::Predicate>()->predicate)], a, b);
        case Opcode::Select: return builder.CreateSelect(a, b, operands[2]);
        case Opcode::Offset: return offset(a, b, op.flags & flag::InBounds);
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
    const Edit &edit;
    Program &program = edit.program;
    const DataLayout &layout = program.module.getDataLayout();
    BuiltinLowering builtins{builder, layout};
    VectorLowering vectors{builder, layout};

    Value *binary(Instruction::BinaryOps kind, Value *a, Value *b, u32 flags) {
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

    // A new branch may test a value earlier than the program did, or one that it never tested.
    // In LLVM that value may be poison, on which a branch is undefined.
    Value *settled(Value *condition) {
        auto compare = dyn_cast<ICmpInst>(condition);
        auto hint = dyn_cast<IntrinsicInst>(compare && isa<ConstantInt>(compare->getOperand(1))
                                                ? compare->getOperand(0)
                                                : condition);
        // An `expect` has frozen its operand, and counts only if it leads straight to the branch.
        bool is_expected = hint && hint->getIntrinsicID() == Intrinsic::expect;
        return isa<ConstantInt>(condition) || is_expected ? condition
                                                          : builder.CreateFreeze(condition);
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
