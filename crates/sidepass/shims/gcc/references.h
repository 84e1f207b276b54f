// GIMPLE's references to memory: which of them the dialect can spell an address for, and their
// sizes.
#pragma once

#include "value_types.h"

namespace sidepass {

inline bool is_bit_field(tree reference) {
    return TREE_CODE(reference) == COMPONENT_REF && DECL_BIT_FIELD_TYPE(TREE_OPERAND(reference, 1));
}

// Whether the dialect can spell the address of a reference; of a bit-field, that of its first byte.
inline bool has_plain_address(tree reference) {
    auto is_word = [](tree index) {
        return !index ||
               (is_plain_int(TREE_TYPE(index)) && TYPE_PRECISION(TREE_TYPE(index)) == POINTER_SIZE);
    };
    auto is_base = [](tree pointer) {
        return is_plain_pointer(TREE_TYPE(pointer)) &&
               (TREE_CODE(pointer) != ADDR_EXPR || has_plain_address(TREE_OPERAND(pointer, 0)));
    };
    if (!ADDR_SPACE_GENERIC_P(TYPE_ADDR_SPACE(TREE_TYPE(reference)))) return false;
    switch (TREE_CODE(reference)) {
    case VAR_DECL: return !DECL_HARD_REGISTER(reference);
    case RESULT_DECL: return aggregate_value_p(reference, DECL_CONTEXT(reference));
    case PARM_DECL:
    case FUNCTION_DECL:
    case STRING_CST: return true;
    case MEM_REF:
        return !REF_REVERSE_STORAGE_ORDER(reference) && is_base(TREE_OPERAND(reference, 0));
    case TARGET_MEM_REF:
        return is_base(TMR_BASE(reference)) && is_word(TMR_INDEX(reference)) &&
               is_word(TMR_INDEX2(reference));
    case COMPONENT_REF: {
        tree variable = TREE_OPERAND(reference, 2);
        if (variable ? !is_word(variable) || is_bit_field(reference)
                     : !constant_size(DECL_FIELD_OFFSET(TREE_OPERAND(reference, 1))))
            return false;
        break;
    }
    case ARRAY_REF: {
        tree domain = TYPE_DOMAIN(TREE_TYPE(TREE_OPERAND(reference, 0)));
        tree low = TREE_OPERAND(reference, 2) ? TREE_OPERAND(reference, 2)
                   : domain                   ? TYPE_MIN_VALUE(domain)
                                              : nullptr;
        tree stride = TREE_OPERAND(reference, 3);
        bool has_stride = stride ? is_word(stride)
                                 : constant_size(TYPE_SIZE_UNIT(TREE_TYPE(reference))).has_value();
        if ((low && !integer_zerop(low)) || !has_stride ||
            !is_plain_int(TREE_TYPE(TREE_OPERAND(reference, 1))))
            return false;
        break;
    }
    case BIT_FIELD_REF: {
        auto size = constant_size(TREE_OPERAND(reference, 1)),
             start = constant_size(TREE_OPERAND(reference, 2));
        if (!start || *start % BITS_PER_UNIT != 0 ||
            size != constant_size(TYPE_SIZE(TREE_TYPE(reference))))
            return false;
        break;
    }
    case REALPART_EXPR:
    case IMAGPART_EXPR:
    case VIEW_CONVERT_EXPR: break;
    default: return false;
    }
    // A field keeps its byte order when it is given another address, and nothing else does.
    tree outer = TREE_OPERAND(reference, 0);
    return (TREE_CODE(reference) == COMPONENT_REF ||
            !reverse_storage_order_for_component_p(reference)) &&
           !is_bit_field(outer) && has_plain_address(outer);
}

// Where a bit-field starts in its first byte.
inline u32 bit_offset_of(tree reference) {
    return is_bit_field(reference) ? int_bit_position(TREE_OPERAND(reference, 1)) % BITS_PER_UNIT
                                   : 0;
}

// A field may be smaller than its type, whose padding then holds other fields.
inline std::optional<u64> bits_of(tree reference) {
    bool is_field = TREE_CODE(reference) == COMPONENT_REF;
    return constant_size(is_field ? DECL_SIZE(TREE_OPERAND(reference, 1))
                                  : TYPE_SIZE(TREE_TYPE(reference)));
}

// Whether reading its bytes as its type is all there is to a reference.
inline bool is_ordinary_access(tree reference) {
    return !is_bit_field(reference) && !reverse_storage_order_for_component_p(reference) &&
           bits_of(reference) == constant_size(TYPE_SIZE(TREE_TYPE(reference)));
}

// A place is an operand in memory, with an address and a size that the dialect can give.
inline bool is_place(tree node) {
    bool is_reference = REFERENCE_CLASS_P(node) || TREE_CODE(node) == VIEW_CONVERT_EXPR ||
                        VAR_P(node) || TREE_CODE(node) == PARM_DECL ||
                        TREE_CODE(node) == RESULT_DECL || TREE_CODE(node) == STRING_CST;
    return is_reference && TREE_TYPE(node) && has_plain_address(node) &&
           bits_of(node).value_or(0) > 0;
}

inline u64 bytes_of_place(tree place) {
    return CEIL(bit_offset_of(place) + *bits_of(place), BITS_PER_UNIT);
}

// GCC's own test for traps trusts promises that hold only where an access stands, looks only at the
// first byte of the outermost object, and takes a weak reference for a definition.
inline bool may_leave_its_object(tree reference) {
    if (is_bit_field(reference)) reference = TREE_OPERAND(reference, 0);
    poly_int64 offset;
    tree base = get_addr_base_and_unit_offset(reference, &offset);
    if (!base || (!DECL_P(base) && TREE_CODE(base) != STRING_CST)) return true;
    if (VAR_P(base) && is_global_var(base) &&
        ((DECL_WEAK(base) && !DECL_COMDAT(base)) ||
         lookup_attribute("weakref", DECL_ATTRIBUTES(base))))
        return true;
    auto whole =
        constant_size(DECL_P(base) ? DECL_SIZE_UNIT(base) : TYPE_SIZE_UNIT(TREE_TYPE(base)));
    auto part = constant_size(TYPE_SIZE_UNIT(TREE_TYPE(reference)));
    return !whole || !part ||
           !known_subrange_p(offset, HOST_WIDE_INT(*part), 0, HOST_WIDE_INT(*whole));
}

} // namespace sidepass
