// How C passes a struct by value. Clang has done that before LLVM sees a call, so the shim must
// too. It follows the System V ABI for x86-64, section 3.2.3, and AAPCS64, section 6.8.
#pragma once

#include "program.h"

namespace sidepass {

struct StructPassing {
    u64 size;
    Align align;
    // The values that stand for it, as they would lie in memory. With none it is passed in memory.
    std::vector<Type *> pieces;

    StructPassing(Program &program, wire::TypeId id) {
        constexpr const char *not_plain =
            "only a complete struct or union that C could copy can be passed by value";
        Triple target = target_of(program.module);
        require(target.isOSBinFormatELF() &&
                    program.module.getDataLayout().getPointerSizeInBits() == 64 &&
                    (target.getArch() == Triple::x86_64 || target.getArch() == Triple::aarch64),
                "with Clang, a struct can be passed by value only on x86-64 and AArch64");
        wire::SourceType type = program.types.describe(id);
        require(members_of(type) && type.size.value_or(0) > 0 &&
                    program.types.is_copied_as_bytes(id),
                not_plain);
        size = *type.size, align = Align(type.align);
        require(
            align <= 8,
            "with Clang, a struct that is aligned to more than 8 bytes cannot be passed by value");
        constexpr u64 most_in_registers = 32;
        if (size > most_in_registers) return;
        gather(program.types, type, 0);
        LLVMContext &context = program.module.getContext();
        target.isAArch64() ? split_for_aarch64(context) : split_for_x86_64(context);
    }

  private:
    struct Scalar {
        u64 offset, size;
        bool is_float;
    };
    std::vector<Scalar> scalars;

    static const std::vector<wire::Field> *members_of(const wire::SourceType &type) {
        auto record = type.shape.as<wire::shape::Struct>();
        auto choice = type.shape.as<wire::shape::Union>();
        return record ? &record->fields : choice ? &choice->fields : nullptr;
    }

    void gather(SourceTypes &types, const wire::SourceType &type, u64 offset) {
        namespace s = wire::shape;
        constexpr const char *unknown = "with Clang, a small struct that is passed by value may "
                                        "hold only aligned integers, pointers, floats and doubles";
        if (auto members = members_of(type)) {
            for (const wire::Field &member : *members) {
                require(member.bit_offset && !member.bit_width, unknown);
                gather(types, types.describe(member.ty), offset + *member.bit_offset / 8);
            }
        } else if (auto array = type.shape.as<s::Array>()) {
            wire::SourceType element = types.describe(array->element);
            require(array->count.value_or(0) > 0 && element.size.value_or(0) > 0, unknown);
            for (u64 index = 0; index < *array->count; index++)
                gather(types, element, offset + index * *element.size);
        } else {
            bool is_float = type.shape.is<s::Float>();
            require((is_float || type.shape.is<s::Integer>() || type.shape.is<s::Enum>() ||
                     type.shape.is<s::Pointer>()) &&
                        *type.size <= 8 && *type.size >= (is_float ? 4 : 1) &&
                        offset % *type.size == 0,
                    unknown);
            scalars.push_back({offset, *type.size, is_float});
        }
    }

    // Each eight bytes go in a float register if they hold only floats.
    void split_for_x86_64(LLVMContext &context) {
        for (u64 word = 0; size <= 16 && word * 8 < size; word++) {
            auto lies_here = [&](const Scalar &scalar) { return scalar.offset / 8 == word; };
            require(any_of(scalars, lies_here),
                    "with Clang, a struct with an empty half cannot be passed by value");
            bool has_integer = any_of(scalars, [&](const Scalar &scalar) {
                return lies_here(scalar) && !scalar.is_float;
            });
            pieces.push_back(has_integer ? Type::getInt64Ty(context) : Type::getDoubleTy(context));
        }
    }

    // Up to four floats of one type go in float registers. LLVM keeps an array's registers
    // together.
    void split_for_aarch64(LLVMContext &context) {
        require(!scalars.empty(), "with Clang, an empty struct cannot be passed by value");
        u64 each = scalars[0].size, filled = 0;
        for (const Scalar &scalar : scalars) filled |= u64(1) << scalar.offset / each;
        bool is_uniform = all_of(
            scalars, [&](const Scalar &scalar) { return scalar.is_float && scalar.size == each; });
        if (is_uniform && size <= 4 * each && popcount(filled) * each == size)
            pieces = {ArrayType::get(
                each == 4 ? Type::getFloatTy(context) : Type::getDoubleTy(context), size / each)};
        else if (size <= 16)
            pieces = {ArrayType::get(Type::getInt64Ty(context), divideCeil(size, 8))};
    }
};

} // namespace sidepass
