// LLVM's headers, and the small conversions that every part of the shim needs.
#pragma once

#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InlineAsm.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/ProfDataUtils.h>
#include <llvm/TargetParser/Triple.h>

#include "../session.h"
#include "compat.h"

namespace sidepass {

using namespace llvm;
using wire::Opcode;
namespace flag = wire::op_flags;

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
inline bool is_whole_int(const Type *type) {
    return type->isIntegerTy() && is_contained({8u, 16u, 32u, 64u}, type->getIntegerBitWidth());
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

inline Triple target_of(const Module &module) { return Triple(module.getTargetTriple()); }

// Clang lists every feature that is on, also those that others imply.
inline bool has_feature(const Function &function, const std::string &feature) {
    StringRef features = function.getFnAttribute("target-features").getValueAsString();
    return StringRef("," + features.str() + ",").contains(",+" + feature + ",");
}

inline bool has_byte_shuffle(const Function &function) {
    return has_feature(function, "ssse3") ||
           (has_feature(function, "neon") && target_of(*function.getParent()).isAArch64());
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
    Constant *bytes = global->getValueType()->isArrayTy()
                          ? const_cast<Constant *>(global->getInitializer())
                          : nullptr;
    // Wide characters, in the target's byte order.
    if (bytes && !bytes->getType()->getArrayElementType()->isIntegerTy(8))
        bytes = ReadByteArrayFromGlobal(global, 0);
    if (!bytes) return std::nullopt;
    auto text = dyn_cast<ConstantDataArray>(bytes);
    return text ? text->getAsString().str()
                : std::string(bytes->getType()->getArrayNumElements(), 0);
}

inline Constant *new_literal(Module &module, const std::string &bytes) {
    Constant *text = ConstantDataArray::getString(module.getContext(), bytes, false);
    auto global = new GlobalVariable(module, text->getType(), true, GlobalValue::PrivateLinkage,
                                     text, ".str.sidepass");
    global->setUnnamedAddr(GlobalValue::UnnamedAddr::Global);
    // Its zeros may be the last of some wide characters.
    size_t zeros = bytes.size() - (bytes.find_last_not_of('\0') + 1);
    global->setAlignment(Align(zeros >= 4 ? 4 : zeros >= 2 ? 2 : 1));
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
