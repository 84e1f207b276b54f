// GCC's types as the types of `host` values, and back.
#pragma once

#include "gcc.h"

namespace sidepass {

inline bool is_plain_pointer(tree type) {
    return POINTER_TYPE_P(type) && ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(type))) &&
           TYPE_MODE(type) == ptr_mode;
}

inline bool is_plain_int(tree type) {
    return INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) - 1u < 128;
}

inline bool is_whole_int(tree type) {
    return INTEGRAL_TYPE_P(type) && TYPE_PRECISION(type) >= 8 && TYPE_PRECISION(type) <= 64 &&
           pow2p_hwi(TYPE_PRECISION(type));
}

inline bool is_plain_float(tree type) {
    return SCALAR_FLOAT_TYPE_P(type) && (TYPE_MODE(type) == SFmode || TYPE_MODE(type) == DFmode);
}

inline bool is_plain_scalar(tree type) {
    return is_plain_int(type) || is_plain_pointer(type) || is_plain_float(type);
}

// Whether two types are one type of scalar to the dialect.
inline bool same_scalar(tree a, tree b) {
    if (is_plain_int(a)) return is_plain_int(b) && TYPE_PRECISION(a) == TYPE_PRECISION(b);
    if (is_plain_pointer(a)) return is_plain_pointer(b);
    return is_plain_float(a) && is_plain_float(b) && TYPE_MODE(a) == TYPE_MODE(b);
}

// False for a boolean or a bit-field's type, whose storage has bits that are not in its value.
inline bool fills_its_bytes(tree type) {
    return !INTEGRAL_TYPE_P(type) || (constant_size(TYPE_SIZE(type)) == u64(TYPE_PRECISION(type)) &&
                                      pow2p_hwi(TYPE_PRECISION(type)));
}

inline tree int_type(unsigned bits, bool is_signed = false) {
    return build_nonstandard_integer_type(bits, !is_signed);
}

class ValueTypes {
  public:
    wire::Ty to_wire(tree type, Strings &strings) {
        if (is_plain_int(type)) return wire::ty::Int{TYPE_PRECISION(type)};
        if (is_plain_pointer(type)) return wire::ty::Ptr{};
        if (is_plain_float(type))
            return TYPE_MODE(type) == SFmode ? wire::Ty(wire::ty::F32{}) : wire::ty::F64{};
        u32 name = strings.id(opaque_name(type));
        if (opaque.emplace(name, type).second) rooted(type);
        return wire::ty::Opaque{name};
    }

    // The type that a new value gets. A mask is a vector of bytes that are 0 or -1.
    tree from_wire(const wire::Ty &ty) const {
        if (auto integer = ty.as<wire::ty::Int>()) {
            bool fits = integer->bits <= 64 ||
                        (integer->bits <= 128 && targetm.scalar_mode_supported_p(TImode));
            require(integer->bits > 0 && fits, "the target has no integer of that width");
            return integer->bits == 1 ? boolean_type_node : int_type(integer->bits);
        }
        if (auto vector = ty.as<wire::ty::Vector>()) {
            u64 bits = vector->bits == 1 ? 8 : vector->bits, size = bits * vector->lanes;
            require((size == 128 || size == 256) && bits >= 8 && bits <= 64,
                    "a new vector must have 16 or 32 bytes");
            return build_vector_type(int_type(bits), vector->lanes);
        }
        if (auto named = ty.as<wire::ty::Opaque>()) {
            auto known = opaque.find(named->name);
            require(known != opaque.end() && is_gimple_reg_type(known->second),
                    "a new value cannot have that type");
            return TYPE_MAIN_VARIANT(known->second);
        }
        return ty.is<wire::ty::Ptr>()   ? ptr_type_node
               : ty.is<wire::ty::F32>() ? float_type_node
                                        : double_type_node;
    }

  private:
    std::unordered_map<u32, tree> opaque;

    // Types that GIMPLE treats as one must get one name, and types of different sizes two.
    static std::string opaque_name(tree type) {
        if (AGGREGATE_TYPE_P(type)) return "aggregate";
        if (POINTER_TYPE_P(type))
            return "pointer in space " + std::to_string(TYPE_ADDR_SPACE(TREE_TYPE(type)));
        if (INTEGRAL_TYPE_P(type)) return "i" + std::to_string(TYPE_PRECISION(type));
        if (SCALAR_FLOAT_TYPE_P(type))
            return std::string("float ") + GET_MODE_NAME(TYPE_MODE(type));
        if (TREE_CODE(type) == COMPLEX_TYPE) return "complex " + opaque_name(TREE_TYPE(type));
        if (VECTOR_TYPE_P(type))
            return "vector of " + std::to_string(constant_lower_bound(TYPE_VECTOR_SUBPARTS(type))) +
                   " " + opaque_name(TREE_TYPE(type));
        return std::string(get_tree_code_name(TREE_CODE(type))) + " " +
               GET_MODE_NAME(TYPE_MODE(type));
    }
};

// The widest vector of bytes that the current function can compare, or 0. It looks at machine
// modes, because building a type would change what GCC does later.
inline u32 widest_vector() {
    machine_mode mode;
    if (!mode_for_vector(QImode, 16).exists(&mode) || !VECTOR_MODE_P(mode) ||
        !targetm.vector_mode_supported_p(mode))
        return 0;
#ifdef TARGET_AVX2
    // The preferred mode follows -mprefer-vector-width.
    if (TARGET_AVX2 && known_ge(GET_MODE_SIZE(targetm.vectorize.preferred_simd_mode(QImode)), 32u))
        return 32;
#endif
    return 16;
}

inline bool has_byte_shuffle() {
#if defined TARGET_SSSE3
    return TARGET_SSSE3;
#elif defined GCC_AARCH64_H
    return TARGET_SIMD;
#elif defined TARGET_ALTIVEC
    return TARGET_ALTIVEC;
#else
    return false;
#endif
}

} // namespace sidepass
