// Puts into words what an op's opcode, flags and operands do not say. Two instructions of one
// function that have the same words mean the same.
#pragma once

#include "statements.h"

namespace sidepass {

class Forms {
  public:
    // `shown` are the operands that the dialect has. Where the words for two instructions are alike
    // and their meanings are not, the later one gets a number.
    std::string form_of(const Instruction &instruction, Opcode opcode, ArrayRef<Use *> shown) {
        std::string words = words_for(instruction, opcode);
        if (opcode != Opcode::Opaque && !isa<CallBase>(instruction) &&
            !instruction.mayReadOrWriteMemory())
            return words;
        std::vector<const void *> hidden = hidden_parts(instruction, shown);
        std::vector<Sample> &kin = samples[words + shown_state(instruction, opcode)];
        // Looking further back would be quadratic, and finding none is safe.
        constexpr size_t recent = 16;
        size_t found = kin.size() - std::min(kin.size(), recent);
        while (found < kin.size() &&
               !(kin[found].hidden == hidden && is_like(*kin[found].instruction, instruction)))
            found++;
        if (found == kin.size()) kin.push_back({&instruction, std::move(hidden)});
        return found == 0 ? words : words + "#" + std::to_string(found + 1);
    }

    static std::string form_of_constant(const Value &constant, u32 number) {
        std::string words;
        raw_string_ostream out(words);
        if (isa<ConstantData>(constant))
            constant.printAsOperand(out, false);
        else
            out << "#" << number;
        return words;
    }

  private:
    struct Sample {
        const Instruction *instruction;
        std::vector<const void *> hidden;
    };
    std::unordered_map<std::string, std::vector<Sample>> samples;

    static bool is_like(const Instruction &a, const Instruction &b) {
        return a.getOpcode() == b.getOpcode() && a.hasSameSpecialState(&b);
    }

    // What the op shows in other ways, so that it needs no number for that.
    static std::string shown_state(const Instruction &instruction, Opcode opcode) {
        std::string state{char(opcode), char(instruction.getOpcode()), instruction.isVolatile(),
                          instruction.isAtomic()};
        if (isa<LoadInst, StoreInst>(instruction))
            state += char(Log2(getLoadStoreAlignment(const_cast<Instruction *>(&instruction))));
        if (auto call = dyn_cast<CallBase>(&instruction); call && named_callee(*call))
            state += named_callee(*call)->getName();
        return state;
    }

    static std::vector<const void *> hidden_parts(const Instruction &instruction,
                                                  ArrayRef<Use *> shown) {
        std::vector<const void *> parts;
        auto call = dyn_cast<CallBase>(&instruction);
        if (call) parts.push_back(call->getFunctionType());
        if (shown.size() < instruction.getNumOperands() && !instruction.isLifetimeStartOrEnd())
            for (const Use &use : instruction.operands())
                if (!isa<BasicBlock>(use) && isa<Constant, InlineAsm, MetadataAsValue>(use) &&
                    !is_contained(shown, &use))
                    parts.push_back(use.get());
        if (auto pad = dyn_cast<LandingPadInst>(&instruction); pad && pad->isCleanup())
            parts.push_back(nullptr);
        // The other kinds are hints, or go when an edit could make them false.
        for (unsigned kind :
             {LLVMContext::MD_tbaa, LLVMContext::MD_tbaa_struct, LLVMContext::MD_alias_scope,
              LLVMContext::MD_noalias, LLVMContext::MD_invariant_load,
              LLVMContext::MD_invariant_group, LLVMContext::MD_access_group,
              LLVMContext::MD_nontemporal, LLVMContext::MD_callees, LLVMContext::MD_fpmath,
              LLVMContext::MD_nosanitize})
            if (instruction.hasMetadataOtherThanDebugLoc())
                if (MDNode *node = instruction.getMetadata(kind))
                    parts.insert(parts.end(), {reinterpret_cast<void *>(uintptr_t(kind)), node});
        return parts;
    }

    static std::string words_for(const Instruction &instruction, Opcode opcode) {
        std::string words;
        raw_string_ostream out(words);
        if (MDNode *tag = instruction.getMetadata(LLVMContext::MD_tbaa))
            write_alias_type(*tag, out);
        if (isa<FPMathOperator>(instruction)) out << instruction.getFastMathFlags();
        if (opcode == Opcode::Kill)
            out << (cast<CallBase>(instruction).getIntrinsicID() == Intrinsic::lifetime_start
                        ? "start"
                        : "end");
        if (opcode == Opcode::Opaque) write_state(instruction, out);
        return StringRef(words).trim().str();
    }

    // A tag holds the struct, the scalar and its offset. A type's name is its first operand.
    static void write_alias_type(const MDNode &tag, raw_ostream &out) {
        auto type = tag.getNumOperands() >= 3 ? dyn_cast<MDNode>(tag.getOperand(0)) : nullptr;
        auto name =
            type && type->getNumOperands() ? dyn_cast<MDString>(type->getOperand(0)) : nullptr;
        if (!name) return;
        out << name->getString();
        if (auto offset = mdconst::dyn_extract<ConstantInt>(tag.getOperand(2));
            offset && type != tag.getOperand(1))
            out << "+" << offset->getZExtValue();
    }

    static void write_state(const Instruction &instruction, raw_ostream &out) {
        if (auto compare = dyn_cast<CmpInst>(&instruction))
            out << " " << CmpInst::getPredicateName(compare->getPredicate());
        if (auto part = dyn_cast<ExtractValueInst>(&instruction))
            for (unsigned index : part->indices()) out << " " << index;
        if (auto part = dyn_cast<InsertValueInst>(&instruction))
            for (unsigned index : part->indices()) out << " " << index;
        if (auto shuffle = dyn_cast<ShuffleVectorInst>(&instruction))
            for (int lane : shuffle->getShuffleMask()) out << " " << lane;
        if (auto update = dyn_cast<AtomicRMWInst>(&instruction))
            out << " " << AtomicRMWInst::getOperationName(update->getOperation()) << " "
                << toIRString(update->getOrdering());
        if (auto exchange = dyn_cast<AtomicCmpXchgInst>(&instruction))
            out << (exchange->isWeak() ? " weak " : " ")
                << toIRString(exchange->getSuccessOrdering()) << " "
                << toIRString(exchange->getFailureOrdering());
        if (auto call = dyn_cast<CallBase>(&instruction); call && call->isInlineAsm()) {
            auto assembly = cast<InlineAsm>(call->getCalledOperand());
            out << " " << assembly->getAsmString() << " : " << assembly->getConstraintString();
        }
    }
};

} // namespace sidepass
