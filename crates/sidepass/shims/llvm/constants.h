// Makes the constants that a pass describes.
#pragma once

#include "program.h"

namespace sidepass {

class Constants {
  public:
    struct Data {
        Constant *value;
        Align align;
    };

    explicit Constants(Program &program)
        : program(program), module(program.module), context(module.getContext()) {}

    Data constant(const wire::Constant &value) {
        namespace c = wire::constant;
        if (auto number = value.as<c::Int>())
            return scalar(IntegerType::get(context, SourceTypes::storage_bits(number->bits)),
                          number->value);
        if (auto real = value.as<c::Float>())
            return scalar(SourceTypes::float_bits(real->bits) == 32 ? Type::getFloatTy(context)
                                                                    : Type::getDoubleTy(context),
                          real->encoding);
        if (auto array = value.as<c::Bytes>())
            return aligned(ConstantDataArray::getString(context, array->bytes, false));
        if (auto string = value.as<c::String>()) return aligned(new_literal(module, string->bytes));
        if (auto address = value.as<c::Address>()) return aligned(address_constant(*address));
        if (value.is<c::Null>()) return scalar(PointerType::get(context, 0), 0);
        if (auto zeros = value.as<c::Zeros>())
            return {Constant::getNullValue(bytes_type(zeros->size)),
                    SourceTypes::alignment(zeros->align)};
        require(value.is<c::Aggregate>(), "an unknown constant cannot be made");
        return aggregate(*value.as<c::Aggregate>());
    }

    // An integer fits any integer or pointer. Throws `misfit` for what does not fit.
    Constant *scalar_of_type(Type *type, const wire::Constant &wish, const char *misfit) {
        auto number = wish.as<wire::constant::Int>();
        if (number && type->isIntOrPtrTy()) return scalar(type, number->value).value;
        Constant *value = constant(wish).value;
        return require(value->getType() == type, misfit), value;
    }

    Type *bytes_type(u64 size) const {
        require(size < SourceTypes::max_bytes, "an object must be smaller than 2 GiB");
        return ArrayType::get(Type::getInt8Ty(context), size);
    }

  private:
    Program &program;
    Module &module;
    LLVMContext &context;

    Data aligned(Constant *value) const {
        return {value, module.getDataLayout().getABITypeAlign(value->getType())};
    }
    Data scalar(Type *type, u128 bits) const {
        return aligned(scalar_constant(type, bits, module.getDataLayout()));
    }

    Constant *address_constant(const wire::constant::Address &address) const {
        GlobalValue &global = program.find(address.symbol);
        require(!global.isThreadLocal(), "only a function or a global has a constant address");
        program.require_open_to_new_uses(global);
        global.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
        Constant *offset =
            scalar(module.getDataLayout().getIndexType(global.getType()), address.offset).value;
        return ConstantExpr::getGetElementPtr(Type::getInt8Ty(context), &global, offset);
    }

    // LLVM's types carry no alignment of their own, so the padding is spelled out.
    Data aggregate(const wire::constant::Aggregate &whole) {
        std::vector<Constant *> parts;
        u64 size = 0;
        Align align;
        auto pad_to = [&](Align next) {
            if (u64 gap = offsetToAlignment(size, next))
                parts.push_back(Constant::getNullValue(bytes_type(gap)));
            size = alignTo(size, next);
        };
        for (const wire::Constant &member : whole.members) {
            Data data = constant(member);
            pad_to(data.align);
            parts.push_back(data.value);
            size += module.getDataLayout().getTypeAllocSize(data.value->getType());
            align = std::max(align, data.align);
        }
        pad_to(align);
        return {ConstantStruct::getAnon(context, parts, true), align};
    }
};

} // namespace sidepass
