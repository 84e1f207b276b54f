// Gives the fields of a C struct a new order, at the moment when its definition ends.
//
// The parser matches positional initialisers to the chain of fields, so the chain keeps the order
// of the source while the parser runs, and only offsets change. The rest of GCC expects the chain,
// and every initialiser, in the order of offsets, so both are sorted when the parser is done.
#pragma once

#include "symbols.h"

namespace sidepass {

class Layouts {
  public:
    // The struct whose definition has just ended, if passes are being asked about one.
    tree open = nullptr;

    void note_definition(tree type) {
        if (maximum_field_alignment || flag_pack_struct) packed.insert(TYPE_UID(type));
    }

    // What only the parser's state showed.
    u32 flags_of(tree type) const {
        return packed.count(TYPE_UID(type)) * wire::layout_flags::Packed;
    }

    // The declared position of each field, and the least gap before it.
    using Places = std::vector<std::pair<u64, u32>>;

    bool has_reordered() const { return !reordered.empty(); }

    void reorder(tree type, const Places &order) {
        require(type == open && TREE_CODE(type) == RECORD_TYPE,
                "only a struct whose definition has just ended can be reordered");
        require(constant_size(TYPE_SIZE_UNIT(type)).has_value(),
                "a struct of variable size cannot be reordered");
        std::vector<tree> declared = fields_of(type), placed;
        std::vector<u8> is_placed(declared.size());
        for (auto [position, gap] : order)
            if (position < declared.size() && !std::exchange(is_placed[position], true))
                placed.push_back(declared[position]);
        require(placed.size() == declared.size() && order.size() == declared.size(),
                "an order must name each field once");
        if (placed.empty()) return;
        require(DECL_SIZE(declared.back()) || placed.back() == declared.back(),
                "a flexible array must stay last");
        require(can_rank(), "reordering fields needs a 64-bit target");
        place(type, order);
        // In C23, GCC may keep a copy of the struct to stand for all that are compatible with it.
        tree copy = TYPE_CANONICAL(type);
        if (copy && copy != type && TYPE_FIELDS(copy) && DECL_CONTEXT(TYPE_FIELDS(copy)) == type)
            place(copy, order);
    }

    // Comes after the passes, and after the struct's debug information.
    void close() {
        for (; closed < reordered.size(); closed++) {
            Reordered &entry = reordered[closed];
            unsigned rank = 0;
            for (tree field : fields_of(entry.type)) {
                entry.true_offsets.push_back(rooted(DECL_FIELD_OFFSET(field)));
                entry.true_offsets.push_back(rooted(DECL_FIELD_BIT_OFFSET(field)));
                DECL_FIELD_BIT_OFFSET(field) = bit_position(field);
                DECL_FIELD_OFFSET(field) = ranked_zero(++rank);
            }
        }
    }

    void drop_ranks() {
        for (const Reordered &entry : reordered) {
            auto offset = entry.true_offsets.begin();
            for (tree field = TYPE_FIELDS(entry.type); field; field = DECL_CHAIN(field)) {
                DECL_FIELD_OFFSET(field) = *offset++;
                DECL_FIELD_BIT_OFFSET(field) = *offset++;
            }
        }
    }

    void sort_by_offset() {
        if (reordered.empty()) return;
        for (const Reordered &entry : reordered) chain(entry.type, entry.placed);
        hash_set<tree> seen;
        symtab_node *node;
        FOR_EACH_SYMBOL(node) {
            tree *contents =
                VAR_P(node->decl) ? &DECL_INITIAL(node->decl) : &DECL_SAVED_TREE(node->decl);
            walk_tree(contents, sort_initializer, &seen, &seen);
        }
    }

  private:
    struct Reordered {
        tree type;
        std::vector<tree> placed, true_offsets;
    };
    std::vector<Reordered> reordered;
    // How many of those have their ranks.
    size_t closed = 0;
    std::unordered_set<unsigned> packed;

    static std::vector<tree> fields_of(tree type) {
        std::vector<tree> fields;
        for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
            fields.push_back(field);
        return fields;
    }

    void place(tree type, const Places &order) {
        std::vector<tree> declared = fields_of(type), placed, with_gaps;
        for (auto [position, gap] : order) {
            if (gap) {
                with_gaps.push_back(build_decl(UNKNOWN_LOCATION, FIELD_DECL, nullptr,
                                               build_array_type_nelts(char_type_node, gap)));
                DECL_CONTEXT(with_gaps.back()) = type;
            }
            with_gaps.push_back(placed.emplace_back(declared[position]));
        }
        lay_out(type, with_gaps);
        chain(type, declared);
        // An earlier pass may have given it an order too.
        auto entry = std::find_if(reordered.begin() + closed, reordered.end(),
                                  [&](const Reordered &other) { return other.type == type; });
        if (entry == reordered.end()) entry = reordered.insert(entry, {rooted(type), {}, {}});
        entry->placed = placed;
    }

    static void chain(tree type, const std::vector<tree> &fields) {
        for (size_t index = 0; index < fields.size(); index++)
            DECL_CHAIN(fields[index]) = index + 1 < fields.size() ? fields[index + 1] : nullptr;
        for (tree variant = type; variant; variant = TYPE_NEXT_VARIANT(variant))
            TYPE_FIELDS(variant) = fields.front();
    }

    // Repeats what finish_struct did, in which a bit-field has its declared type until it is
    // placed.
    static void lay_out(tree type, const std::vector<tree> &fields) {
        std::vector<tree> types;
        for (tree field : fields) {
            types.push_back(TREE_TYPE(field));
            if (!DECL_BIT_FIELD_TYPE(field)) continue;
            TREE_TYPE(field) = DECL_BIT_FIELD_TYPE(field);
            DECL_BIT_FIELD(field) = true;
            DECL_BIT_FIELD_REPRESENTATIVE(field) = nullptr;
            SET_DECL_MODE(field, VOIDmode);
            if (!DECL_USER_ALIGN(field)) SET_DECL_ALIGN(field, 1);
        }
        chain(type, fields);
        TYPE_SIZE(type) = nullptr;
        if (!TYPE_USER_ALIGN(type)) SET_TYPE_ALIGN(type, BITS_PER_UNIT);
        int warns = std::exchange(warn_padded, 0);
        layout_type(type);
        warn_padded = warns;
        for (size_t index = 0; index < fields.size(); index++)
            if (std::exchange(TREE_TYPE(fields[index]), types[index]) != types[index])
                SET_DECL_MODE(fields[index], TYPE_MODE(types[index]));
    }

    // The parser puts designated initialisers in order by bit_position, and silently drops some
    // unless that rises along the chain. No hook tells it apart from offsetof, which needs the true
    // offset. But bit_position alone widens the byte offset before it adds to it. So while the
    // parser runs, a field's whole position is in its bit offset, and its byte offset is a zero
    // that holds the field's rank in a word that only widening reads.
    static tree ranked_zero(unsigned rank) {
        tree zero = make_int_cst(1, 2);
        TREE_TYPE(zero) = sizetype;
        TREE_INT_CST_ELT(zero, 1) = rank;
#if GCCPLUGIN_VERSION_MAJOR >= 14
        std::swap(TREE_INT_CST_NUNITS(zero), TREE_INT_CST_EXT_NUNITS(zero));
#else
        TREE_INT_CST_OFFSET_NUNITS(zero) = 1;
#endif
        return zero;
    }

    // Whether this GCC, for this target, reads a ranked zero as described.
    static bool can_rank() {
        if (TYPE_PRECISION(sizetype) != HOST_BITS_PER_WIDE_INT) return false;
        tree zero = ranked_zero(1);
        return tree_int_cst_lt(bitsize_int(HOST_WIDE_INT_MAX),
                               bit_from_pos(zero, bitsize_zero_node)) &&
               wi::to_offset(zero) == 0 &&
               tree_int_cst_equal(size_binop(PLUS_EXPR, zero, size_one_node), size_one_node) &&
               integer_zerop(fold_convert(size_type_node, zero));
    }

    static tree sort_initializer(tree *at, int *, void *seen) {
        tree node = *at;
        if (VAR_P(node))
            walk_tree(&DECL_INITIAL(node), sort_initializer, seen,
                      static_cast<hash_set<tree> *>(seen));
        if (TREE_CODE(node) == DECL_EXPR && VAR_P(DECL_EXPR_DECL(node)))
            walk_tree(&DECL_EXPR_DECL(node), sort_initializer, seen,
                      static_cast<hash_set<tree> *>(seen));
        // One with side effects is never data, and they must happen in the order that they had.
        if (TREE_CODE(node) != CONSTRUCTOR || TREE_CODE(TREE_TYPE(node)) != RECORD_TYPE ||
            TREE_SIDE_EFFECTS(node))
            return nullptr;
        vec<constructor_elt, va_gc> *elements = CONSTRUCTOR_ELTS(node);
        auto is_before = [](tree field, tree other) {
            return TREE_CONSTANT(DECL_FIELD_OFFSET(other)) &&
                   TREE_CONSTANT(DECL_FIELD_OFFSET(field)) &&
                   int_bit_position(field) < int_bit_position(other);
        };
        for (unsigned next = 1; next < vec_safe_length(elements); next++)
            for (unsigned index = next;
                 index > 0 && is_before((*elements)[index].index, (*elements)[index - 1].index);
                 index--)
                std::swap((*elements)[index], (*elements)[index - 1]);
        return nullptr;
    }
};

} // namespace sidepass
