// Builds the GIMPLE for a new `host` op. Integers are unsigned, unless an op reads them as signed.
#pragma once

#include "opcodes.h"
#include "statements.h"

namespace sidepass {

// Gathers statements, for the caller to place.
class Lowering {
  public:
    std::vector<gimple *> statements;

    // `operands` are GIMPLE values, `type` is that of the result, and `symbol` is what the op
    // names.
    tree op(const wire::Op &op, const std::vector<tree> &operands, tree type, tree symbol) {
        tree a = operands.size() > 0 ? operands[0] : nullptr,
             b = operands.size() > 1 ? operands[1] : nullptr;
        switch (op.code) {
        case Opcode::Const: {
            u128 bits = op.detail.as<wire::detail::Bits>()->bits;
            return is_plain_float(type) ? float_constant(type, bits) : int_constant(type, bits);
        }
        case Opcode::Undef: return build_zero_cst(type);
        case Opcode::Address: return symbol;
        case Opcode::String:
            return compat::string_literal(op.detail.as<wire::detail::Bytes>()->bytes);
        case Opcode::Compare: return compare(*op.detail.as<wire::Predicate>(), a, b);
        case Opcode::Select:
            return assign(type, COND_EXPR, convert(a, boolean_type_node), convert(b, type),
                          convert(operands[2], type));
        case Opcode::ZeroExtend:
        case Opcode::SignExtend: return convert(with_sign(a, op.code == Opcode::SignExtend), type);
        case Opcode::Copy: return a;
        case Opcode::Truncate:
        case Opcode::PtrToInt:
        case Opcode::IntToPtr: return convert(a, type);
        case Opcode::Offset:
            return op.flags & flag::InBounds
                       ? offset(a, b)
                       : convert(binary(PLUS_EXPR, a, b, int_type(POINTER_SIZE)), type);
        case Opcode::TrailingZeros:
        case Opcode::LeadingZeros:
            return convert(count_zeros(a, op.code == Opcode::LeadingZeros), type);
        case Opcode::Load: return load(type, a, op.flags & flag::Volatile);
        case Opcode::SpeculativeLoad: return load(type, offset(a, b), false);
        case Opcode::Store:
            add(gimple_build_assign(memory(TREE_TYPE(b), a, op.flags & flag::Volatile), b));
            return nullptr;
        case Opcode::Hide: return hide(a);
        case Opcode::VectorEq: {
            tree lanes = assign(truth_type_for(type), EQ_EXPR, convert(a, type), convert(b, type));
            return assign(type, VEC_COND_EXPR, lanes, build_all_ones_cst(type),
                          build_zero_cst(type));
        }
        case Opcode::MaskAll: return mask_all(operands);
        case Opcode::MaskFirstClear: return convert(mask_first_clear(operands), type);
        case Opcode::Call: return call(symbol, operands, type);
        default: return arithmetic(op, a, b, type);
        }
    }

    tree convert(tree value, tree type) {
        tree from = TREE_TYPE(value);
        if (useless_type_conversion_p(type, from)) return value;
        auto is_number = [](tree type) { return INTEGRAL_TYPE_P(type) || POINTER_TYPE_P(type); };
        type = TYPE_MAIN_VARIANT(type);
        if (!is_number(from) || !is_number(type))
            return copy(build1(VIEW_CONVERT_EXPR, type, copy(value)));
        return TREE_CODE(value) == INTEGER_CST ? int_constant(type, value_of(value))
                                               : assign(type, NOP_EXPR, value);
    }

    // An SSA name with the value of an expression.
    tree copy(tree value) {
        tree result = make_ssa_name(TYPE_MAIN_VARIANT(TREE_TYPE(value)));
        add(gimple_build_assign(result, value));
        return result;
    }

    // An access that assumes no alignment, and may alias anything.
    tree memory(tree type, tree address, bool is_volatile) {
        tree unaligned = build_aligned_type(type, BITS_PER_UNIT);
        if (is_volatile) unaligned = build_qualified_type(unaligned, TYPE_QUAL_VOLATILE);
        tree any_alias = build_pointer_type_for_mode(char_type_node, ptr_mode, true);
        tree base = is_gimple_mem_ref_addr(address) ? address : copy(address);
        tree reference = build2(MEM_REF, unaligned, base, build_int_cst(any_alias, 0));
        TREE_THIS_VOLATILE(reference) = TREE_SIDE_EFFECTS(reference) = is_volatile;
        return reference;
    }

    tree compare(wire::Predicate predicate, tree a, tree b) {
        bool is_signed = predicate >= wire::Predicate::Slt;
        // Ordering pointers would let GCC assume that they point into one object.
        if (!POINTER_TYPE_P(TREE_TYPE(a)) || predicate > wire::Predicate::Ne)
            a = with_sign(a, is_signed);
        return assign(boolean_type_node, comparisons[size_t(predicate)], a,
                      convert(b, TREE_TYPE(a)));
    }

    tree binary(tree_code code, tree a, tree b, tree type) {
        return assign(type, code, convert(a, type), convert(b, type));
    }

    void add(gimple *statement) { statements.push_back(statement); }

  private:
    tree assign(tree type, tree_code code, tree a, tree b = nullptr, tree c = nullptr) {
        tree result = make_ssa_name(type);
        add(c   ? gimple_build_assign(result, code, a, b, c)
            : b ? gimple_build_assign(result, code, a, b)
                : gimple_build_assign(result, code, a));
        return result;
    }

    tree with_sign(tree value, bool is_signed) {
        return convert(value, int_type(TYPE_PRECISION(TREE_TYPE(value)), is_signed));
    }
    tree offset(tree pointer, tree bytes) {
        return assign(ptr_type_node, POINTER_PLUS_EXPR, pointer, convert(bytes, sizetype));
    }

    tree load(tree type, tree address, bool is_volatile) {
        tree result = make_ssa_name(type);
        add(gimple_build_assign(result, memory(type, address, is_volatile)));
        return result;
    }

    tree arithmetic(const wire::Op &op, tree a, tree b, tree type) {
        const BinaryOperator &entry =
            *std::find_if(std::begin(binary_operators), std::end(binary_operators),
                          [&](const BinaryOperator &entry) { return entry.opcode == op.code; });
        if (entry.kind != BinaryOperator::Float) {
            bool cannot_wrap = op.code <= Opcode::Mul && op.flags & flag::NoSignedWrap;
            type =
                int_type(TYPE_PRECISION(type), entry.kind == BinaryOperator::Signed || cannot_wrap);
        }
        if (entry.code == LSHIFT_EXPR || entry.code == RSHIFT_EXPR)
            return assign(type, entry.code, convert(a, type), with_sign(b, false));
        return binary(entry.code, a, b, type);
    }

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

    // Without `callee`, the first operand is the pointer to call. Gives null if `type` is.
    tree call(tree callee, std::vector<tree> operands, tree type) {
        if (!callee) {
            std::vector<tree> params;
            for (size_t index = 1; index < operands.size(); index++)
                params.push_back(TREE_TYPE(operands[index]));
            tree signature = build_function_type_array(type ? type : void_type_node, params.size(),
                                                       params.data());
            callee = assign(build_pointer_type(signature), NOP_EXPR, operands[0]);
            operands.erase(operands.begin());
        }
        tree signature = DECL_P(callee) ? TREE_TYPE(callee) : TREE_TYPE(TREE_TYPE(callee));
        tree param = TYPE_ARG_TYPES(signature);
        auto_vec<tree> args;
        for (tree operand : operands) {
            args.safe_push(param ? convert(operand, TREE_VALUE(param)) : operand);
            if (param) param = TREE_CHAIN(param);
        }
        gcall *statement = gimple_build_call_vec(callee, args);
        gimple_call_set_nothrow(statement, true);
        tree result = type ? make_ssa_name(TYPE_MAIN_VARIANT(TREE_TYPE(signature))) : nullptr;
        gimple_call_set_lhs(statement, result);
        add(statement);
        return result;
    }

    tree count_zeros(tree value, bool leading) {
        bool is_int = TYPE_PRECISION(TREE_TYPE(value)) == TYPE_PRECISION(unsigned_type_node);
        built_in_function code = leading ? (is_int ? BUILT_IN_CLZ : BUILT_IN_CLZLL)
                                         : (is_int ? BUILT_IN_CTZ : BUILT_IN_CTZLL);
        return with_sign(call(builtin_decl_explicit(code), {value}, integer_type_node), false);
    }

    // ---- Masks. x86 gathers a bit from each lane at once; elsewhere a mask is read as words.

    static unsigned lanes_of(tree mask) { return int_size_in_bytes(TREE_TYPE(mask)); }

    static tree gather_builtin([[maybe_unused]] unsigned lanes) {
#ifdef TARGET_SSE2
        static tree found[2];
        tree &builtin = found[lanes == 32],
             name = get_identifier(lanes == 32 ? "__builtin_ia32_pmovmskb256"
                                               : "__builtin_ia32_pmovmskb128");
        for (unsigned code = 0; !builtin; code++) {
            tree decl = targetm.builtin_decl(code, true);
            if (decl == error_mark_node) break;
            if (decl && DECL_NAME(decl) == name) builtin = decl;
        }
        return builtin;
#else
        return nullptr;
#endif
    }

    using Masks = std::vector<tree>;

    // One bit for each clear lane, or null if the target cannot gather them.
    tree clear_bits(const Masks &masks) {
        tree gather = gather_builtin(lanes_of(masks[0])), type = unsigned_type_node, set = nullptr;
        if (!gather) return nullptr;
        unsigned lanes = 0;
        for (tree mask : masks) {
            tree bits = call(gather, {mask}, integer_type_node);
            if (set) bits = binary(LSHIFT_EXPR, bits, build_int_cst(type, lanes), type);
            set = set ? binary(BIT_IOR_EXPR, set, bits, type) : bits;
            lanes += lanes_of(mask);
        }
        return binary(BIT_XOR_EXPR, set, build_low_bits_mask(type, lanes), type);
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

    tree mask_first_clear(const Masks &masks) {
        if (tree clear = clear_bits(masks)) return count_zeros(clear, false);
        std::vector<tree> words = clear_words(masks);
        auto lane_of = [](size_t word) { return build_int_cst(unsigned_type_node, 8 * word); };
        tree first = words.back(), lane = lane_of(words.size() - 1);
        for (size_t index = words.size() - 1; index-- > 0;) {
            tree is_later = is_zero(words[index]);
            first = assign(TREE_TYPE(first), COND_EXPR, is_later, first, words[index]);
            lane = assign(unsigned_type_node, COND_EXPR, is_later, lane, lane_of(index));
        }
        tree inside = binary(RSHIFT_EXPR, count_zeros(first, BYTES_BIG_ENDIAN),
                             build_int_cst(unsigned_type_node, 3), unsigned_type_node);
        return binary(PLUS_EXPR, lane, inside, unsigned_type_node);
    }
};

} // namespace sidepass
