// Builds the initial contents that a pass gives new data.
#pragma once

#include "program.h"

namespace sidepass {

constexpr u64 max_object_bytes = u64(1) << 31;

inline unsigned storage_bits(u32 bits) {
    require(bits >= 8 && bits <= 128 && pow2p_hwi(bits),
            "an integer in memory has 8, 16, 32, 64 or 128 bits");
    return bits;
}

inline unsigned alignment_bits(u64 align) {
    require(align <= 4096 && pow2p_hwi(align), "an alignment must be a power of two, up to 4096");
    return align * BITS_PER_UNIT;
}

inline tree float_type(u32 bits) {
    require(bits == 32 || bits == 64, "a float has 32 or 64 bits");
    return bits == 32 ? float_type_node : double_type_node;
}

inline tree bytes_type(u64 size, u64 align) {
    require(size < max_object_bytes, "an object must be smaller than 2 GiB");
    return build_aligned_type(build_array_type_nelts(char_type_node, size), alignment_bits(align));
}

inline tree lay_out(const std::vector<tree> &fields, tree name) {
    tree type = make_node(RECORD_TYPE), *link = &TYPE_FIELDS(type);
    for (tree field : fields) {
        DECL_CONTEXT(field) = type;
        *link = field;
        link = &DECL_CHAIN(field);
    }
    TYPE_NAME(type) = name;
    layout_type(type);
    return type;
}

inline tree address_constant(const wire::constant::Address &address, Program &program) {
    tree decl = program.symbols.find(address.symbol);
    require(staticp(decl), "only a function or a global has a constant address");
    require_open_to_new_uses(decl);
    TREE_ADDRESSABLE(decl) = true;
    return fold_build_pointer_plus_hwi(build_fold_addr_expr_with_type(decl, ptr_type_node),
                                       address.offset);
}

// It gets a type of its own, as a C struct of its members would have.
inline tree new_constant(const wire::Constant &value, Program &program) {
    namespace c = wire::constant;
    if (auto integer = value.as<c::Int>())
        return int_constant(int_type(storage_bits(integer->bits)), integer->value);
    if (auto real = value.as<c::Float>())
        return float_constant(float_type(real->bits), real->encoding);
    if (auto string = value.as<c::String>()) {
        require(!string->bytes.empty(), "a string needs its final NUL");
        return compat::string_literal(string->bytes);
    }
    if (auto address = value.as<c::Address>()) return address_constant(*address, program);
    if (value.is<c::Null>()) return null_pointer_node;
    tree made;
    if (auto whole = value.as<c::Aggregate>()) {
        std::vector<tree> fields;
        vec<constructor_elt, va_gc> *elements = nullptr;
        for (const wire::Constant &member : whole->members) {
            tree part = new_constant(member, program);
            fields.push_back(build_decl(BUILTINS_LOCATION, FIELD_DECL, nullptr, TREE_TYPE(part)));
            CONSTRUCTOR_APPEND_ELT(elements, fields.back(), part);
        }
        made = build_constructor(lay_out(fields, nullptr), elements);
    } else if (auto zeros = value.as<c::Zeros>()) {
        made = build_constructor(bytes_type(zeros->size, zeros->align), nullptr);
    } else {
        auto array = value.as<c::Bytes>();
        require(array, "an unknown constant cannot be made");
        made = build_string(array->bytes.size(), array->bytes.data());
        TREE_TYPE(made) = bytes_type(array->bytes.size(), 1);
    }
    TREE_STATIC(made) = true;
    return made;
}

} // namespace sidepass
