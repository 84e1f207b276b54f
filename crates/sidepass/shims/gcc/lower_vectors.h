// Builds the GIMPLE for the ops of wide searches: speculative loads, vectors and masks.
#pragma once

#include "code.h"

namespace sidepass {

class VectorLowering : public Code {
  protected:
    // Null if the op is of another kind.
    tree vector_op(const wire::Op &op, const std::vector<tree> &operands, tree type) {
        tree a = operands[0], b = operands.size() > 1 ? operands[1] : nullptr;
        switch (op.code) {
        case Opcode::Hide: return hide(a);
        case Opcode::SpeculativeLoad: return load(type, offset(a, b), false);
        case Opcode::VectorSplat: return splat(convert(a, TREE_TYPE(type)), type);
        case Opcode::VectorAdd: return binary(PLUS_EXPR, a, b, type);
        case Opcode::VectorSub: return binary(MINUS_EXPR, a, b, type);
        case Opcode::VectorLShr: return binary(RSHIFT_EXPR, a, b, type);
        case Opcode::VectorAnd: return binary(BIT_AND_EXPR, a, b, type);
        case Opcode::VectorOr: return binary(BIT_IOR_EXPR, a, b, type);
        case Opcode::VectorXor: return binary(BIT_XOR_EXPR, a, b, type);
        case Opcode::VectorEq: return convert(compare_lanes(wire::Predicate::Eq, a, b), type);
        case Opcode::VectorCompare:
            return convert(compare_lanes(op.detail.as<wire::detail::Predicate>()->predicate, a, b),
                           type);
        case Opcode::VectorLookup:
            return look_up(op.detail.as<wire::detail::Bytes>()->bytes, convert(a, type), type);
        case Opcode::MaskNot: return inverse(convert(a, type));
        case Opcode::MaskAll: return mask_all(operands);
        case Opcode::MaskFirstClear:
        case Opcode::MaskLastClear:
            return convert(find_clear(operands, op.code == Opcode::MaskLastClear), type);
        default: return nullptr;
        }
    }

  private:
    // GCC cannot see through an asm, so it cannot tell that a read leaves its object.
    tree hide(tree pointer) {
        tree hidden = make_ssa_name(ptr_type_node);
        auto constraint = [](const char *text, tree value) {
            vec<tree, va_gc> *list = nullptr;
            vec_safe_push(
                list, build_tree_list(
                          build_tree_list(nullptr, build_string(strlen(text) + 1, text)), value));
            return list;
        };
        gasm *statement = gimple_build_asm_vec("", constraint("0", copy(pointer)),
                                               constraint("=r", hidden), nullptr, nullptr);
        SSA_NAME_DEF_STMT(hidden) = statement;
        add(statement);
        return hidden;
    }

    // Null on another target. Not every front end knows a target's builtins by name.
    static tree x86_builtin([[maybe_unused]] const char *name) {
#ifdef TARGET_SSE2
        static std::unordered_map<tree, tree> found;
        tree identifier = get_identifier(name), &builtin = found[identifier];
        for (unsigned code = 0; !builtin; code++) {
            tree decl = targetm.builtin_decl(code, true);
            if (decl == error_mark_node) break;
            if (decl && DECL_NAME(decl) == identifier) builtin = decl;
        }
        return builtin;
#else
        return nullptr;
#endif
    }

    // ---- Lanes.

    tree splat(tree lane, tree type) { return copy(build_vector_from_val(type, lane)); }
    tree inverse(tree vector) { return assign(TREE_TYPE(vector), BIT_NOT_EXPR, vector); }

    // Gives a vector of the operands' shape, with lanes of 0 or -1.
    tree compare_lanes(wire::Predicate predicate, tree a, tree b) {
        unsigned bits = element_precision(TREE_TYPE(a));
        tree lane = int_type(bits, predicate >= wire::Predicate::Slt),
             type = build_vector_type(lane, TYPE_VECTOR_SUBPARTS(TREE_TYPE(a)));
        tree_code code = comparisons[size_t(predicate)];
#ifdef TARGET_SSE4_2
        if (bits == 64 && !TARGET_SSE4_2)
            return compare_by_arithmetic(code, !TYPE_UNSIGNED(lane), a, b);
#endif
        tree holds = assign(truth_type_for(type), code, convert(a, type), convert(b, type));
        return assign(type, VEC_COND_EXPR, holds, build_all_ones_cst(type), build_zero_cst(type));
    }

    // SSE2 can subtract lanes of 64 bits, but GCC would compare them one by one.
    tree compare_by_arithmetic(tree_code code, bool is_signed, tree a, tree b) {
        tree type = build_vector_type(int_type(64), TYPE_VECTOR_SUBPARTS(TREE_TYPE(a)));
        tree zero = build_zero_cst(type), differ = binary(BIT_XOR_EXPR, a, b, type), top_bit;
        if (code == GT_EXPR || code == LE_EXPR) std::swap(a, b);
        if (code == EQ_EXPR || code == NE_EXPR) {
            top_bit = binary(BIT_IOR_EXPR, differ, binary(MINUS_EXPR, zero, differ, type), type);
        } else {
            // Where the top bits differ they decide, and elsewhere the difference does.
            tree by_difference =
                binary(BIT_AND_EXPR, inverse(differ), binary(MINUS_EXPR, a, b, type), type);
            top_bit = binary(BIT_IOR_EXPR, by_difference,
                             binary(BIT_AND_EXPR, differ, is_signed ? a : b, type), type);
        }
        tree holds = assign(type, RSHIFT_EXPR, top_bit, build_int_cst(integer_type_node, 63));
        bool is_opposite = code == EQ_EXPR || code == GE_EXPR || code == LE_EXPR;
        return is_opposite ? binary(PLUS_EXPR, holds, build_all_ones_cst(type), type)
                           : binary(MINUS_EXPR, zero, holds, type);
    }

    tree look_up(std::string table, tree indices, tree type) {
        unsigned lanes = lanes_of(indices);
        table.resize(16);
        tree_vector_builder entries(type, lanes, 1);
        for (unsigned lane = 0; lane < lanes; lane++)
            entries.quick_push(int_constant(TREE_TYPE(type), u8(table[lane % 16])));
        tree all = entries.build();
        // GCC's own permutation would cross the halves of a wide vector, which costs more.
        tree shuffle = has_byte_shuffle() ? x86_builtin(lanes == 32 ? "__builtin_ia32_pshufb256"
                                                                    : "__builtin_ia32_pshufb128")
                                          : nullptr;
        if (shuffle) return convert(call(shuffle, {all, indices}, type), type);
        return assign(type, VEC_PERM_EXPR, all, all, indices);
    }

    // ---- Masks. x86 gathers a bit from each lane at once; elsewhere a mask is read as words.

    static unsigned lanes_of(tree mask) { return int_size_in_bytes(TREE_TYPE(mask)); }

    // What a mask is the inverse of, or null.
    static tree inverted(tree mask) {
        gimple *made = TREE_CODE(mask) == SSA_NAME ? SSA_NAME_DEF_STMT(mask) : nullptr;
        bool is_inverse =
            made && is_gimple_assign(made) && gimple_assign_rhs_code(made) == BIT_NOT_EXPR;
        return is_inverse ? gimple_assign_rhs1(made) : nullptr;
    }

    using Masks = std::vector<tree>;

    // One bit for each clear lane, or null if the target cannot gather them.
    tree clear_bits(const Masks &masks) {
        tree gather = x86_builtin(lanes_of(masks[0]) == 32 ? "__builtin_ia32_pmovmskb256"
                                                           : "__builtin_ia32_pmovmskb128");
        if (!gather) return nullptr;
        // GCC would not move an inversion through the builtin.
        bool are_inverses = inverted(masks.front()) && inverted(masks.back());
        tree type = unsigned_type_node, set = nullptr;
        unsigned lanes = 0;
        for (tree mask : masks) {
            tree bits = call(gather, {are_inverses ? inverted(mask) : mask}, integer_type_node);
            if (set) bits = binary(LSHIFT_EXPR, bits, build_int_cst(type, lanes), type);
            set = set ? binary(BIT_IOR_EXPR, set, bits, type) : convert(bits, type);
            lanes += lanes_of(mask);
        }
        return are_inverses ? set
                            : binary(BIT_XOR_EXPR, set, build_low_bits_mask(type, lanes), type);
    }

    // The masks' inverse as 64-bit words, in memory order.
    std::vector<tree> clear_words(const Masks &masks) {
        std::vector<tree> found;
        for (tree mask : masks) {
            tree word = int_type(64),
                 words = convert(mask, build_vector_type(word, lanes_of(mask) / 8));
            for (unsigned bit = 0; bit < lanes_of(mask) * 8; bit += 64)
                found.push_back(assign(
                    word, BIT_NOT_EXPR,
                    copy(build3(BIT_FIELD_REF, word, words, bitsize_int(64), bitsize_int(bit)))));
        }
        return found;
    }

    tree is_zero(tree value) {
        return compare(wire::Predicate::Eq, value, build_zero_cst(TREE_TYPE(value)));
    }

    tree mask_all(const Masks &masks) {
        tree clear = clear_bits(masks);
        if (!clear)
            for (tree word : clear_words(masks))
                clear = clear ? binary(BIT_IOR_EXPR, clear, word, TREE_TYPE(word)) : word;
        return is_zero(clear);
    }

    tree find_clear(const Masks &masks, bool is_last) {
        tree type = unsigned_type_node;
        auto number = [&](size_t value) { return build_int_cst(type, value); };
        if (tree clear = clear_bits(masks)) {
            tree zeros = count_zeros(clear, is_last);
            return is_last ? binary(BIT_XOR_EXPR, zeros, number(31), type) : zeros;
        }
        // The words are tried from the end at which the search starts, and counted from there.
        std::vector<tree> words = clear_words(masks);
        if (is_last) std::reverse(words.begin(), words.end());
        tree first = words.back(), lane = number(8 * words.size() - 8);
        for (size_t index = words.size() - 1; index-- > 0;) {
            tree is_later = is_zero(words[index]);
            first = assign(TREE_TYPE(first), COND_EXPR, is_later, first, words[index]);
            lane = assign(type, COND_EXPR, is_later, lane, number(8 * index));
        }
        tree zeros = count_zeros(first, (BYTES_BIG_ENDIAN != 0) != is_last);
        lane = binary(PLUS_EXPR, lane, binary(RSHIFT_EXPR, zeros, number(3), type), type);
        return is_last ? binary(MINUS_EXPR, number(8 * words.size() - 1), lane, type) : lane;
    }
};

} // namespace sidepass
