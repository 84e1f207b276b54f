// What one instruction is in the `host` dialect: its opcode, operands, flags and edges.
#pragma once

#include "poison.h"

namespace sidepass {

// Each opcode that is one LLVM instruction or intrinsic, with that one's number.
struct Counterpart {
    Opcode opcode;
    unsigned number;
};

constexpr Counterpart binary_operators[] = {
    {Opcode::Add, Instruction::Add},   {Opcode::Sub, Instruction::Sub},
    {Opcode::Mul, Instruction::Mul},   {Opcode::SDiv, Instruction::SDiv},
    {Opcode::UDiv, Instruction::UDiv}, {Opcode::SRem, Instruction::SRem},
    {Opcode::URem, Instruction::URem}, {Opcode::And, Instruction::And},
    {Opcode::Or, Instruction::Or},     {Opcode::Xor, Instruction::Xor},
    {Opcode::Shl, Instruction::Shl},   {Opcode::LShr, Instruction::LShr},
    {Opcode::AShr, Instruction::AShr}, {Opcode::FAdd, Instruction::FAdd},
    {Opcode::FSub, Instruction::FSub}, {Opcode::FMul, Instruction::FMul},
    {Opcode::FDiv, Instruction::FDiv},
};
constexpr Counterpart casts[] = {
    {Opcode::ZeroExtend, Instruction::ZExt},    {Opcode::SignExtend, Instruction::SExt},
    {Opcode::Truncate, Instruction::Trunc},     {Opcode::PtrToInt, Instruction::PtrToInt},
    {Opcode::IntToPtr, Instruction::IntToPtr},  {Opcode::FConvert, Instruction::FPExt},
    {Opcode::FConvert, Instruction::FPTrunc},   {Opcode::SIntToFloat, Instruction::SIToFP},
    {Opcode::UIntToFloat, Instruction::UIToFP}, {Opcode::FloatToSInt, Instruction::FPToSI},
    {Opcode::FloatToUInt, Instruction::FPToUI}, {Opcode::BitCast, Instruction::BitCast},
};
constexpr Counterpart extremes[] = {
    {Opcode::SMin, Intrinsic::smin},
    {Opcode::SMax, Intrinsic::smax},
    {Opcode::UMin, Intrinsic::umin},
    {Opcode::UMax, Intrinsic::umax},
};
constexpr Counterpart bit_counts[] = {{Opcode::TrailingZeros, Intrinsic::cttz},
                                      {Opcode::LeadingZeros, Intrinsic::ctlz}};

// In the order of wire::Predicate.
constexpr CmpInst::Predicate predicates[] = {
    CmpInst::ICMP_EQ,  CmpInst::ICMP_NE,  CmpInst::ICMP_ULT, CmpInst::ICMP_UGE, CmpInst::ICMP_UGT,
    CmpInst::ICMP_ULE, CmpInst::ICMP_SLT, CmpInst::ICMP_SGE, CmpInst::ICMP_SGT, CmpInst::ICMP_SLE,
};

// In the order of wire::FloatPredicate.
constexpr CmpInst::Predicate float_predicates[] = {
    CmpInst::FCMP_OEQ, CmpInst::FCMP_UNE, CmpInst::FCMP_OLT, CmpInst::FCMP_UGE, CmpInst::FCMP_OGT,
    CmpInst::FCMP_ULE, CmpInst::FCMP_OLE, CmpInst::FCMP_UGT, CmpInst::FCMP_OGE, CmpInst::FCMP_ULT,
    CmpInst::FCMP_ONE, CmpInst::FCMP_UEQ, CmpInst::FCMP_ORD, CmpInst::FCMP_UNO,
};
// In the order of wire::Checked.
constexpr Intrinsic::ID checked_intrinsics[] = {
    Intrinsic::sadd_with_overflow, Intrinsic::ssub_with_overflow, Intrinsic::smul_with_overflow,
    Intrinsic::uadd_with_overflow, Intrinsic::usub_with_overflow, Intrinsic::umul_with_overflow,
};
// In the order of wire::MemoryOrder.
constexpr AtomicOrdering orders[] = {
    AtomicOrdering::Monotonic,
    AtomicOrdering::Acquire,
    AtomicOrdering::Release,
    AtomicOrdering::AcquireRelease,
    AtomicOrdering::SequentiallyConsistent,
};
// In the order of wire::Update.
constexpr AtomicRMWInst::BinOp updates[] = {AtomicRMWInst::Xchg, AtomicRMWInst::Add,
                                            AtomicRMWInst::Sub,  AtomicRMWInst::And,
                                            AtomicRMWInst::Or,   AtomicRMWInst::Xor};

template <class Word, class Table, class Entry>
std::optional<Word> word_in(const Table &table, Entry entry) {
    auto found = find(table, entry);
    return found == std::end(table) ? std::nullopt : std::optional(Word(found - table));
}

inline Opcode only_if(bool is_modelled, Opcode opcode) {
    return is_modelled ? opcode : Opcode::Opaque;
}

inline Opcode opcode_in(ArrayRef<Counterpart> table, unsigned number) {
    for (const Counterpart &entry : table)
        if (entry.number == number) return entry.opcode;
    return Opcode::Opaque;
}

// 0 if the table lacks it.
inline unsigned number_in(ArrayRef<Counterpart> table, Opcode opcode) {
    for (const Counterpart &entry : table)
        if (entry.opcode == opcode) return entry.number;
    return 0;
}

inline bool fills_bytes(Type *type) {
    if (!is_plain_int(type->getScalarType())) return true;
    auto vector = dyn_cast<FixedVectorType>(type);
    return type->getScalarSizeInBits() >= 8 && isPowerOf2_32(type->getScalarSizeInBits()) &&
           (!vector || isPowerOf2_32(vector->getNumElements()));
}

inline u64 constant_arg(const CallBase &call, unsigned index) {
    return cast<ConstantInt>(call.getArgOperand(index))->getZExtValue();
}

inline Opcode opcode_of_intrinsic(const CallBase &call, const DataLayout &layout) {
    Type *type = call.getType();
    auto arg = [&](unsigned index) { return call.getArgOperand(index); };
    auto points = [&](unsigned index) { return is_plain_pointer(arg(index)->getType()); };
    auto is_sized = [&] { return arg(2)->getType()->isIntegerTy(layout.getPointerSizeInBits()); };
    bool is_countable = type->isIntegerTy(32) || type->isIntegerTy(64);
    switch (Intrinsic::ID id = call.getIntrinsicID()) {
    case Intrinsic::lifetime_start:
    case Intrinsic::lifetime_end: return only_if(as_local(arg(call.arg_size() - 1)), Opcode::Kill);
    case Intrinsic::cttz:
    case Intrinsic::ctlz:
        return only_if(is_countable && constant_arg(call, 1), opcode_in(bit_counts, id));
    case Intrinsic::ctpop: return only_if(is_countable, Opcode::PopCount);
    case Intrinsic::bswap: return only_if(is_whole_int(type), Opcode::ByteSwap);
    case Intrinsic::fshl:
        return only_if(is_whole_int(type) && arg(0) == arg(1), Opcode::RotateLeft);
    case Intrinsic::fshr:
        return only_if(is_whole_int(type) && arg(0) == arg(1), Opcode::RotateRight);
    case Intrinsic::fma: return only_if(is_plain_float(type), Opcode::FMulAdd);
    case Intrinsic::memcpy: return only_if(points(0) && points(1) && is_sized(), Opcode::MemCopy);
    case Intrinsic::memmove: return only_if(points(0) && points(1) && is_sized(), Opcode::MemMove);
    case Intrinsic::memset: return only_if(points(0) && is_sized(), Opcode::MemFill);
    case Intrinsic::prefetch: return only_if(points(0) && constant_arg(call, 3), Opcode::Prefetch);
    case Intrinsic::trap: return Opcode::Trap;
    case Intrinsic::returnaddress: return only_if(!constant_arg(call, 0), Opcode::ReturnAddress);
    case Intrinsic::frameaddress:
        return only_if(is_plain_pointer(type) && !constant_arg(call, 0), Opcode::FrameAddress);
    default: return only_if(is_plain_int(type), opcode_in(extremes, id));
    }
}

// Arithmetic that gives a result and whether that overflowed. Passes see only the two halves, each
// as an op of its own.
inline WithOverflowInst *as_checked_pair(Value *value) {
    auto pair = dyn_cast<WithOverflowInst>(value);
    auto is_half = [](const User *user) { return isa<ExtractValueInst>(user); };
    return pair && is_whole_int(pair->getLHS()->getType()) && all_of(pair->users(), is_half)
               ? pair
               : nullptr;
}

inline Opcode opcode_of_half(const ExtractValueInst &half) {
    WithOverflowInst *pair = as_checked_pair(half.getOperand(0));
    if (!pair) return Opcode::Opaque;
    return half.getIndices()[0] ? Opcode::Overflows
                                : opcode_in(binary_operators, pair->getBinaryOp());
}

inline Opcode opcode_of_call(const CallBase &call, const DataLayout &layout) {
    if (call.getIntrinsicID())
        return only_if(isa<CallInst>(call), opcode_of_intrinsic(call, layout));
    for (unsigned index = call.arg_size(); index < call.data_operands_size(); index++)
        if (!isa<Constant>(call.getOperand(index))) return Opcode::Opaque;
    return call.isInlineAsm() || !is_plain_pointer(call.getCalledOperand()->getType())
               ? Opcode::Opaque
               : Opcode::Call;
}

inline bool is_plain_cast(const Instruction &cast, const DataLayout &layout) {
    Type *from = cast.getOperand(0)->getType(), *to = cast.getType();
    if (to->isPointerTy()) std::swap(from, to);
    if (from->isPointerTy())
        return is_plain_pointer(from) && to->isIntegerTy(layout.getPointerSizeInBits());
    auto is_number = [](Type *type) { return is_plain_int(type) || is_plain_float(type); };
    return is_number(from) && is_number(to) && from != to;
}

inline bool is_plain_offset(const GEPOperator &offset, const DataLayout &layout) {
    auto is_plain_index = [](const Use &index) { return is_plain_int(index->getType()); };
    return is_plain_pointer(offset.getType()) && !offset.getSourceElementType()->isScalableTy() &&
           layout.getIndexSizeInBits(0) == layout.getPointerSizeInBits() &&
           all_of(offset.indices(), is_plain_index);
}

// An invoke is a Call here. A terminator that is not one in the dialect is followed by a Dispatch
// or a Resume.
inline Opcode opcode_of(const Instruction &instruction, const DataLayout &layout) {
    Type *type = instruction.getType();
    auto operand = [&](unsigned index) { return instruction.getOperand(index)->getType(); };
    if (instruction.isBinaryOp())
        return only_if(is_plain_int(type) || is_plain_float(type),
                       opcode_in(binary_operators, instruction.getOpcode()));
    if (instruction.isCast())
        return only_if(is_plain_cast(instruction, layout),
                       opcode_in(casts, instruction.getOpcode()));
    switch (instruction.getOpcode()) {
    case Instruction::ICmp:
        return only_if(is_plain_int(operand(0)) || is_plain_pointer(operand(0)), Opcode::Compare);
    case Instruction::FCmp:
        return only_if(
            is_plain_float(operand(0)) &&
                is_contained(float_predicates, cast<CmpInst>(instruction).getPredicate()),
            Opcode::FCompare);
    case Instruction::FNeg: return only_if(is_plain_float(type), Opcode::FNeg);
    case Instruction::ExtractValue: return opcode_of_half(cast<ExtractValueInst>(instruction));
    case Instruction::Fence: return Opcode::Fence;
    case Instruction::AtomicRMW:
        return only_if(is_plain_pointer(operand(0)) && is_whole_int(type) &&
                           is_contained(updates, cast<AtomicRMWInst>(instruction).getOperation()),
                       Opcode::AtomicUpdate);
    case Instruction::Alloca: {
        auto &slot = cast<AllocaInst>(instruction);
        return only_if(is_plain_pointer(type) && !slot.getAllocatedType()->isScalableTy() &&
                           !slot.isUsedWithInAlloca() &&
                           operand(0)->getIntegerBitWidth() <= layout.getPointerSizeInBits(),
                       Opcode::Alloca);
    }
    case Instruction::Select:
        return only_if(is_plain_int(type) || is_plain_pointer(type) || is_plain_float(type),
                       Opcode::Select);
    case Instruction::GetElementPtr:
        return only_if(is_plain_offset(cast<GEPOperator>(instruction), layout), Opcode::Offset);
    case Instruction::Load:
        return only_if(is_plain_pointer(operand(0)) && fills_bytes(type), Opcode::Load);
    case Instruction::Store:
        return only_if(is_plain_pointer(operand(1)) && fills_bytes(operand(0)), Opcode::Store);
    case Instruction::Call:
    case Instruction::Invoke: return opcode_of_call(cast<CallBase>(instruction), layout);
    case Instruction::Br: return instruction.getNumSuccessors() == 1 ? Opcode::Br : Opcode::CondBr;
    case Instruction::Switch: return only_if(is_plain_int(operand(0)), Opcode::Switch);
    case Instruction::Ret: return Opcode::Return;
    case Instruction::Unreachable: return Opcode::Unreachable;
    default: return Opcode::Opaque;
    }
}

inline GlobalValue *named_callee(const CallBase &call) {
    auto callee = dyn_cast<GlobalValue>(call.getCalledOperand());
    return callee && callee->hasName() ? callee : nullptr;
}

// The op's own operands, in the dialect's order.
inline SmallVector<Use *, 8> operands_of(Instruction &instruction, Opcode opcode) {
    SmallVector<Use *, 8> uses;
    if (auto call = dyn_cast<CallBase>(&instruction)) {
        if (opcode == Opcode::Kill) return {&call->getArgOperandUse(call->arg_size() - 1)};
        if (opcode == Opcode::RotateLeft || opcode == Opcode::RotateRight)
            return {&call->getArgOperandUse(0), &call->getArgOperandUse(2)};
        if (opcode != Opcode::Call && opcode != Opcode::Opaque) {
            for (unsigned index = 0; index < row_of(opcode).operands.most; index++)
                uses.push_back(&call->getArgOperandUse(index));
            return uses;
        }
        if (!named_callee(*call) && !call->isInlineAsm())
            uses.push_back(&call->getCalledOperandUse());
        for (Use &use : opcode == Opcode::Opaque ? call->data_ops() : call->args())
            if (!isa<MetadataAsValue>(use)) uses.push_back(&use);
        return uses;
    }
    if (isa<ExtractValueInst>(instruction) && opcode != Opcode::Opaque)
        return operands_of(*cast<CallBase>(instruction.getOperand(0)), opcode);
    if (opcode == Opcode::Store)
        return {&instruction.getOperandUse(1), &instruction.getOperandUse(0)};
    if (isa<SwitchInst>(instruction)) return {&instruction.getOperandUse(0)};
    if (isa<LandingPadInst>(instruction)) return {};
    for (Use &use : instruction.operands())
        if (!isa<BasicBlock>(use)) uses.push_back(&use);
    return uses;
}

// It looks only at facts that hold everywhere in the function, as a pass may move the access.
inline bool is_always_accessible(const Value *address, Type *type, Align align,
                                 const DataLayout &layout) {
    APInt offset(layout.getIndexTypeSizeInBits(address->getType()), 0);
    const Value *base = address->stripAndAccumulateConstantOffsets(layout, offset, true);
    if (type->isScalableTy() || offset.isNegative() ||
        !(isa<GlobalVariable>(base) || as_local(const_cast<Value *>(base))))
        return false;
    bool may_be_null, may_be_freed;
    u64 size = base->getPointerDereferenceableBytes(layout, may_be_null, may_be_freed),
        start = offset.getZExtValue();
    return !may_be_null && start + layout.getTypeStoreSize(type) <= size &&
           commonAlignment(base->getPointerAlignment(layout), start) >= align;
}

inline bool may_trap(Instruction &instruction, const DataLayout &layout) {
    if (auto load = dyn_cast<LoadInst>(&instruction))
        return !is_always_accessible(load->getPointerOperand(), load->getType(), load->getAlign(),
                                     layout);
    if (auto store = dyn_cast<StoreInst>(&instruction);
        store && as_local(store->getPointerOperand()))
        return !is_always_accessible(store->getPointerOperand(),
                                     store->getValueOperand()->getType(), store->getAlign(),
                                     layout);
    if (auto call = dyn_cast<CallBase>(&instruction))
        return !call->hasFnAttr(Attribute::Speculatable);
    return instruction.isIntDivRem() || instruction.mayReadOrWriteMemory();
}

inline u32 effects_of(Instruction &instruction, const DataLayout &layout) {
    auto call = dyn_cast<CallBase>(&instruction);
    // These touch no memory that LLVM knows of, yet must neither move nor be repeated.
    bool is_anchored =
        isa<AllocaInst>(instruction) || instruction.isEHPad() ||
        (call && (call->isConvergent() || call->cannotDuplicate() || call->getType()->isTokenTy()));
    return instruction.mayReadFromMemory() * flag::Reads |
           (instruction.mayWriteToMemory() || is_anchored) * flag::Writes |
           may_trap(instruction, layout) * flag::MayTrap |
           (call && !call->doesNotThrow()) * flag::MayThrow |
           (call && !call->willReturn()) * flag::MayNotReturn |
           instruction.isVolatile() * flag::Volatile | instruction.isAtomic() * flag::Atomic;
}

inline u32 likelihood_of(const Instruction &branch) {
    constexpr u64 odds = 9;
    uint64_t first, second;
    if (!extractBranchWeights(branch, first, second) || first == second) return 0;
    return (first >= second * odds) * flag::Likely | (second >= first * odds) * flag::Unlikely;
}

inline u32 flags_of(Instruction &instruction, Opcode opcode, const DataLayout &layout) {
    switch (opcode) {
    case Opcode::CondBr: return likelihood_of(instruction);
    case Opcode::MemCopy:
    case Opcode::MemMove:
    case Opcode::MemFill:
    case Opcode::AtomicUpdate:
    case Opcode::Fence:
    case Opcode::Load:
    case Opcode::Store: return effects_of(instruction, layout) & ~(flag::Reads | flag::Writes);
    case Opcode::Call:
    case Opcode::Opaque: {
        auto call = dyn_cast<CallBase>(&instruction);
        bool must_tail = call && call->isMustTailCall();
        return effects_of(instruction, layout) |
               (instruction.isTerminator() || must_tail) * flag::EndsBlock |
               must_tail * flag::MustTail | instruction.isEHPad() * flag::StartsBlock;
    }
    default: return shown_promises(instruction);
    }
}

// A switch has one successor for each case in LLVM, but one edge for each block in the dialect.
struct Edges {
    SmallVector<BasicBlock *, 2> targets;
    // The edge of each of LLVM's successors.
    SmallVector<u32, 2> of_successor;

    explicit Edges(const Instruction &terminator) {
        bool merges = isa<SwitchInst>(terminator) || isa<IndirectBrInst>(terminator);
        Numbers known;
        for (unsigned index = 0; index < terminator.getNumSuccessors(); index++) {
            BasicBlock *target = terminator.getSuccessor(index);
            of_successor.push_back(merges ? known.try_emplace(target, targets.size()).first->second
                                          : index);
            if (of_successor.back() == targets.size()) targets.push_back(target);
        }
    }
};

// What each edge passes to a phi. LLVM's own search would make a block with many edges quadratic.
class IncomingValues {
  public:
    Value *value(const PHINode &phi, const BasicBlock *from) {
        constexpr unsigned few = 16;
        if (phi.getNumIncomingValues() <= few) return phi.getIncomingValueForBlock(from);
        auto [entry, is_new] = tables_of.try_emplace(&phi, tables.size());
        if (is_new) {
            Numbers &table = tables.emplace_back();
            for (unsigned index = 0; index < phi.getNumIncomingValues(); index++)
                table[phi.getIncomingBlock(index)] = index;
        }
        return phi.getIncomingValue(tables[entry->second].lookup(from));
    }

  private:
    // For each phi, the position of each predecessor.
    std::vector<Numbers> tables;
    Numbers tables_of;
};

} // namespace sidepass
