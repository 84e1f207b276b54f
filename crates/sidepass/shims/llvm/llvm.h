// LLVM's headers, and the small conversions that every part of the shim needs.
#pragma once

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/GlobalsModRef.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/AttributeMask.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/DiagnosticInfo.h>
#include <llvm/IR/DiagnosticPrinter.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "../session.h"
#include "compat.h"

namespace sidepass {

using namespace llvm;
using wire::Opcode;
namespace flag = wire::flag;

// Numbers for LLVM's objects. Each kind of map costs the first build time, so there are few kinds.
using Numbers = DenseMap<const void *, u32>;
using Names = std::unordered_map<std::string, u32>;

inline u128 bits_of(const APInt &value) {
    APInt wide = value.zextOrTrunc(128);
    return u128(wide.getRawData()[1]) << 64 | wide.getRawData()[0];
}

inline i128 signed_bits_of(const APInt &value) { return bits_of(value.sextOrTrunc(128)); }

inline APInt integer(unsigned width, u128 bits) {
    uint64_t halves[] = {uint64_t(bits), uint64_t(bits >> 64)};
    return APInt(width, halves);
}

inline bool is_plain_int(const Type *type) {
    return type->isIntegerTy() && type->getIntegerBitWidth() <= 128;
}
inline bool is_plain_pointer(const Type *type) {
    return type->isPointerTy() && type->getPointerAddressSpace() == 0;
}
inline bool is_plain_float(const Type *type) { return type->isFloatTy() || type->isDoubleTy(); }

// An alloca that is one slot of the frame. Passes see it as the address of a local.
inline AllocaInst *as_local(Value *value) {
    auto slot = dyn_cast<AllocaInst>(value);
    return slot && slot->isStaticAlloca() && is_plain_pointer(slot->getType()) ? slot : nullptr;
}

// Whether the dialect shows an address as in bounds. A sum of several terms is spelled in another
// order than LLVM's, and its parts may then be out of bounds.
inline bool is_shown_in_bounds(const GEPOperator &offset) {
    unsigned variables = 0, constants = 0;
    for (const Use &index : offset.indices())
        if (auto known = dyn_cast<ConstantInt>(index))
            constants |= !known->isZero();
        else
            variables++;
    return offset.isInBounds() && variables + constants <= 1;
}

// The name that the linker sees.
inline std::string symbol_of(const GlobalValue &global) {
    return GlobalValue::dropLLVMManglingEscape(global.getName()).str();
}

inline GlobalValue *find_global(Module &module, const std::string &symbol) {
    GlobalValue *global = module.getNamedValue(symbol);
    return global ? global : module.getNamedValue("\1" + symbol);
}

// LLVM names a copy of a function by adding a dot and more.
inline std::string original_symbol(const GlobalValue &global) {
    return StringRef(symbol_of(global)).split('.').first.str();
}

// The contents of a string literal, if this is the address of one.
inline std::optional<std::string> literal_bytes(const Value *value) {
    auto global = dyn_cast<GlobalVariable>(value);
    if (!global || !global->hasPrivateLinkage() || !global->isConstant() ||
        !global->getName().starts_with(".str"))
        return std::nullopt;
    auto type = dyn_cast<ArrayType>(global->getValueType());
    if (!type || !type->getElementType()->isIntegerTy(8)) return std::nullopt;
    auto text = dyn_cast<ConstantDataArray>(global->getInitializer());
    return text ? text->getAsString().str() : std::string(type->getNumElements(), '\0');
}

inline Constant *new_literal(Module &module, const std::string &bytes) {
    Constant *text = ConstantDataArray::getString(module.getContext(), bytes, false);
    auto global = new GlobalVariable(module, text->getType(), true, GlobalValue::PrivateLinkage,
                                     text, ".str.sidepass");
    global->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
    global->setAlignment(Align(1));
    return global;
}

inline Constant *scalar_constant(Type *type, u128 bits, const DataLayout &layout) {
    APInt value = integer(layout.getTypeSizeInBits(type), bits);
    if (type->isFloatingPointTy())
        return ConstantFP::get(type->getContext(), APFloat(type->getFltSemantics(), value));
    Constant *number = ConstantInt::get(type->getContext(), value);
    return type->isPointerTy() ? ConstantExpr::getIntToPtr(number, type) : number;
}

} // namespace sidepass
