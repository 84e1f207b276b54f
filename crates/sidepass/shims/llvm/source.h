// What debug info says about the source: places, names and types.
#pragma once

#include "llvm.h"

namespace sidepass {

// Clang splits a path at the part that it shares with the folder of the compile.
inline std::string path_of(const DIFile *file, const Module &module) {
    if (!file) return "";
    auto units = module.getNamedMetadata("llvm.dbg.cu");
    bool is_here =
        units && units->getNumOperands() > 0 &&
        cast<DICompileUnit>(units->getOperand(0))->getDirectory() == file->getDirectory();
    if (is_here || file->getDirectory().empty() || file->getFilename().starts_with("/"))
        return file->getFilename().str();
    return file->getDirectory().str() + "/" + file->getFilename().str();
}

template <class Node> wire::Location location_of(const Node *node, const Module &module) {
    if (!node || node->getLine() == 0) return {};
    wire::Location place{path_of(node->getFile(), module), node->getLine()};
    if constexpr (std::is_same_v<Node, DILocation>) place.column = node->getColumn();
    return place;
}

// It comes from the symbol where it can, so that it is the same with and without -g.
inline std::string source_name(const GlobalValue &global) {
    std::string symbol = original_symbol(global);
    ItaniumPartialDemangler demangler;
    if (symbol.rfind("_Z", 0) != 0 || demangler.partialDemangle(symbol.c_str())) return symbol;
    char *text = demangler.isFunction() ? demangler.getFunctionBaseName(nullptr, nullptr)
                                        : demangler.finishDemangle(nullptr, nullptr);
    if (text) symbol = text;
    free(text);
    return symbol;
}

// The unit's source types: those of its debug info, and those that passes make.
class SourceTypes {
  public:
    explicit SourceTypes(const Module &module) : module(module), layout(module.getDataLayout()) {}

    // Null is `void`.
    wire::TypeId id_of(const DIType *type) {
        auto [entry, is_new] = ids.try_emplace(type, entries.size());
        if (is_new) entries.push_back({type, std::nullopt});
        return entry->second;
    }

    wire::SourceType describe(wire::TypeId id) {
        require(id < entries.size(), "there is no such type");
        if (!entries[id].described) {
            wire::SourceType described = read(entries[id].type);
            entries[id].described = described;
        }
        return *entries[id].described;
    }

    // C++ passes a class by its address if copying it runs code.
    bool is_copied_as_bytes(wire::TypeId id) const {
        const DIType *type = entries[id].type;
        while (auto alias = dyn_cast_or_null<DIDerivedType>(type)) type = alias->getBaseType();
        return !type || !type->isTypePassByReference();
    }

    wire::TypeId create(const wire::Shape &shape) {
        namespace s = wire::shape;
        if (shape.is<s::Void>()) return id_of(nullptr);
        if (auto integer = shape.as<s::Integer>())
            return add(scalar(shape, storage_bits(integer->bits)));
        if (auto real = shape.as<s::Float>()) return add(scalar(shape, float_bits(real->bits)));
        if (auto pointer = shape.as<s::Pointer>())
            return describe(pointer->to), add(scalar(shape, layout.getPointerSizeInBits()));
        auto array = shape.as<s::Array>();
        require(array && array->count,
                "only void, integers, floats, pointers and arrays of known length can be made");
        require(*array->count < max_bytes && *complete(array->element).size < max_bytes,
                "the array is too large");
        return add(array_of(array->element, array->count));
    }

    // The System V rules: a bit-field starts a new unit of its type only if it would straddle two.
    wire::TypeId create_struct(const std::string &name, std::vector<wire::Field> members) {
        u64 end = 0, align = 1;
        for (wire::Field &member : members) {
            wire::SourceType type = complete(member.ty);
            if (member.is_volatile) {
                type.qualifiers |= wire::qualifiers::Volatile;
                member.ty = add(type);
            }
            member.align = member.align == 0 || member.bit_width ? type.align
                                                                 : alignment(member.align).value();
            u64 unit = member.align * 8, width = member.bit_width.value_or(*type.size * 8);
            require(!member.bit_width ||
                        (type.shape.is<wire::shape::Integer>() && width <= *type.size * 8),
                    "a bit-field does not fit its type");
            bool fits = member.bit_width && width != 0 && end % unit + width <= *type.size * 8;
            member.bit_offset = fits ? end : alignTo(end, unit);
            end = *member.bit_offset + width;
            if (!member.bit_width || !member.name.empty()) align = std::max(align, member.align);
        }
        return add({name, wire::shape::Struct{members}, alignTo(end, align * 8) / 8, align, 0, {}});
    }

    static constexpr u64 max_bytes = u64(1) << 31;

    static u32 storage_bits(u32 bits) {
        require(bits >= 8 && bits <= 128 && isPowerOf2_32(bits),
                "an integer in memory has 8, 16, 32, 64 or 128 bits");
        return bits;
    }
    static u32 float_bits(u32 bits) {
        return require(bits == 32 || bits == 64, "a float has 32 or 64 bits"), bits;
    }
    static Align alignment(u64 align) {
        require(align <= 4096 && isPowerOf2_64(align),
                "an alignment must be a power of two, up to 4096");
        return Align(align);
    }

  private:
    struct Entry {
        const DIType *type;
        std::optional<wire::SourceType> described;
    };
    const Module &module;
    const DataLayout &layout;
    std::vector<Entry> entries;
    Numbers ids;

    wire::TypeId add(wire::SourceType type) {
        entries.push_back({nullptr, std::move(type)});
        return entries.size() - 1;
    }

    wire::SourceType complete(wire::TypeId id) {
        wire::SourceType type = describe(id);
        require(type.size.has_value(), "a member needs a type of constant size");
        return type;
    }

    wire::SourceType scalar(wire::Shape shape, u64 bits) const {
        u64 align = layout.getABIIntegerTypeAlignment(std::max<u64>(bits, 8)).value();
        return {"", std::move(shape), bits / 8, align, 0, {}};
    }

    wire::SourceType array_of(wire::TypeId id, std::optional<u64> count) {
        wire::SourceType element = describe(id);
        auto size = count && element.size ? std::optional(*count * *element.size) : std::nullopt;
        return {"", wire::shape::Array{id, count}, size, element.align, 0, {}};
    }

    wire::SourceType read(const DIType *type) {
        if (!type) return {"void", wire::shape::Void{}, std::nullopt, 1, 0, {}};
        wire::SourceType found{"", wire::shape::Other{}, std::nullopt, 1, 0, {}};
        if (auto basic = dyn_cast<DIBasicType>(type)) found = read_basic(*basic);
        if (auto derived = dyn_cast<DIDerivedType>(type)) found = read_derived(*derived);
        if (auto composite = dyn_cast<DICompositeType>(type)) found = read_composite(*composite);
        if (auto function = dyn_cast<DISubroutineType>(type))
            found.shape = read_function(*function);
        if (!type->getName().empty()) found.name = type->getName().str();
        if (type->getLine() != 0) found.location = location_of(type, module);
        if (type->getAlignInBits() != 0) found.align = type->getAlignInBytes();
        return found;
    }

    wire::SourceType read_basic(const DIBasicType &type) const {
        u32 bits = type.getSizeInBits();
        if (type.getEncoding() == dwarf::DW_ATE_boolean)
            return scalar(wire::shape::Integer{1, false}, bits);
        if (type.getEncoding() == dwarf::DW_ATE_float)
            return scalar(wire::shape::Float{bits}, bits);
        if (type.getEncoding() == dwarf::DW_ATE_UTF)
            return scalar(wire::shape::Integer{bits, false}, bits);
        auto sign = type.getSignedness();
        return sign ? scalar(wire::shape::Integer{bits, *sign == DIBasicType::Signedness::Signed},
                             bits)
                    : scalar(wire::shape::Other{}, bits);
    }

    wire::SourceType read_derived(const DIDerivedType &type) {
        wire::TypeId base = id_of(type.getBaseType());
        auto qualified = [&](u32 qualifier) {
            wire::SourceType found = describe(base);
            found.qualifiers |= qualifier;
            return found;
        };
        switch (type.getTag()) {
        case dwarf::DW_TAG_pointer_type:
        case dwarf::DW_TAG_reference_type:
        case dwarf::DW_TAG_rvalue_reference_type:
            return scalar(wire::shape::Pointer{base}, layout.getPointerSizeInBits());
        case dwarf::DW_TAG_const_type: return qualified(wire::qualifiers::Const);
        case dwarf::DW_TAG_volatile_type: return qualified(wire::qualifiers::Volatile);
        case dwarf::DW_TAG_restrict_type: return qualified(wire::qualifiers::Restrict);
        case dwarf::DW_TAG_atomic_type: return qualified(wire::qualifiers::Atomic);
        case dwarf::DW_TAG_ptr_to_member_type:
            return scalar(wire::shape::Other{}, type.getSizeInBits());
        default: return qualified(0);
        }
    }

    wire::shape::Function read_function(const DISubroutineType &type) {
        auto types = type.getTypeArray();
        wire::shape::Function shape{id_of(types.size() > 0 ? types[0] : nullptr), {}, false};
        for (unsigned index = 1; index < types.size(); index++)
            if (types[index])
                shape.params.push_back(id_of(types[index]));
            else
                shape.variadic = true;
        return shape;
    }

    wire::SourceType read_composite(const DICompositeType &type) {
        if (type.getTag() == dwarf::DW_TAG_array_type) return read_array(type);
        if (type.getTag() != dwarf::DW_TAG_enumeration_type) return read_record(type);
        wire::shape::Enum shape;
        for (const DINode *element : type.getElements())
            if (auto name = dyn_cast<DIEnumerator>(element))
                shape.values.emplace_back(name->getName().str(),
                                          name->isUnsigned() ? i128(bits_of(name->getValue()))
                                                             : signed_bits_of(name->getValue()));
        return scalar(shape, type.getSizeInBits());
    }

    // One node holds all the dimensions of an array of arrays.
    wire::SourceType read_array(const DICompositeType &type) {
        wire::TypeId id = id_of(type.getBaseType());
        for (unsigned dimension = type.getElements().size(); dimension-- > 0;) {
            auto range = dyn_cast<DISubrange>(type.getElements()[dimension]);
            auto count = range ? mdconst::dyn_extract_or_null<ConstantInt>(range->getRawCountNode())
                               : nullptr;
            bool is_known = count && !count->isNegative();
            if (type.isVector() && is_known)
                return {"",
                        wire::shape::Vector{id, count->getZExtValue()},
                        type.getSizeInBits() / 8,
                        type.getSizeInBits() / 8,
                        0,
                        {}};
            id = add(array_of(id, is_known ? std::optional(count->getZExtValue()) : std::nullopt));
        }
        return describe(id);
    }

    wire::SourceType read_record(const DICompositeType &type) {
        std::vector<wire::Field> members;
        u64 align = 1;
        for (const DINode *element : type.getElements()) {
            auto member = dyn_cast<DIDerivedType>(element);
            if (!member || member->isStaticMember() ||
                (member->getTag() != dwarf::DW_TAG_member &&
                 member->getTag() != dwarf::DW_TAG_inheritance))
                continue;
            members.push_back(read_field(*member, type.getSizeInBits()));
            align = std::max(align, members.back().align);
        }
        auto size = type.isForwardDecl() ? std::nullopt : std::optional(type.getSizeInBits() / 8);
        if (type.getTag() == dwarf::DW_TAG_union_type)
            return {"", wire::shape::Union{members}, size, align, 0, {}};
        return {"", wire::shape::Struct{members}, size, align, 0, {}};
    }

    wire::Field read_field(const DIDerivedType &member, u64 record_bits) {
        wire::Field field;
        field.name = member.getName().str();
        field.ty = id_of(member.getBaseType());
        wire::SourceType type = describe(field.ty);
        if (!member.isVirtual()) field.bit_offset = member.getOffsetInBits();
        if (member.isBitField()) field.bit_width = member.getSizeInBits();
        // Debug info does not say `packed`, but no field is more aligned than its place allows.
        u64 place = record_bits | (member.isBitField() ? 0 : field.bit_offset.value_or(0));
        field.align = member.getAlignInBits() != 0 ? member.getAlignInBytes()
                                                   : MinAlign(type.align, place / 8);
        field.is_volatile = type.qualifiers & wire::qualifiers::Volatile;
        field.location = location_of(&member, module);
        return field;
    }
};

} // namespace sidepass
