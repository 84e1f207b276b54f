// LLVM's types as the `host` dialect's, and back.
#pragma once

#include "llvm.h"

namespace sidepass {

class ValueTypes {
  public:
    explicit ValueTypes(LLVMContext &context) : context(context) {}

    wire::Ty to_wire(Type *type, Strings &strings) {
        if (is_plain_int(type)) return wire::ty::Int{type->getIntegerBitWidth()};
        if (is_plain_pointer(type)) return wire::ty::Ptr{};
        if (type->isFloatTy()) return wire::ty::F32{};
        if (type->isDoubleTy()) return wire::ty::F64{};
        if (auto vector = dyn_cast<FixedVectorType>(type);
            vector && is_plain_int(vector->getElementType()))
            return wire::ty::Vector{vector->getNumElements(), vector->getScalarSizeInBits()};
        auto [entry, is_new] = opaque_names.try_emplace(type);
        if (is_new) entry->second = strings.id(name_of(type));
        return wire::ty::Opaque{entry->second};
    }

    Type *from_wire(const wire::Ty &ty) const {
        if (auto integer = ty.as<wire::ty::Int>()) return int_type(integer->bits);
        if (ty.is<wire::ty::Ptr>()) return PointerType::get(context, 0);
        if (ty.is<wire::ty::F32>()) return Type::getFloatTy(context);
        if (ty.is<wire::ty::F64>()) return Type::getDoubleTy(context);
        if (auto vector = ty.as<wire::ty::Vector>()) {
            require(vector->lanes >= 1 && vector->lanes <= max_lanes,
                    "a vector has an impossible length");
            return FixedVectorType::get(int_type(vector->bits), vector->lanes);
        }
        for (const auto &[type, name] : opaque_names)
            if (name == ty.as<wire::ty::Opaque>()->name)
                return static_cast<Type *>(const_cast<void *>(type));
        throw Refusal{"it names a type that the compiler has not sent"};
    }

  private:
    static constexpr u32 max_lanes = 1 << 16;
    LLVMContext &context;
    Numbers opaque_names;

    Type *int_type(u32 bits) const {
        require(bits >= 1 && bits <= 128, "an integer has an impossible width");
        return IntegerType::get(context, bits);
    }

    // A name keeps only its letters and digits in the dialect, so the brackets become words.
    static std::string name_of(Type *type) {
        std::string spelling, name;
        raw_string_ostream out(spelling);
        type->print(out, false, true);
        for (char letter : spelling)
            if (const char *word = letter == '<'   ? "vector "
                                   : letter == '[' ? "array "
                                   : letter == '{' ? "struct"
                                   : letter == '}' ? "end"
                                                   : nullptr)
                name += word;
            else if (!strchr(">],%", letter))
                name += letter;
        return name;
    }
};

} // namespace sidepass
