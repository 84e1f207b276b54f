// Gives a global other contents, of the type that it has.
#pragma once

#include "constants.h"

namespace sidepass {

// The front ends share some constants among all who need those bytes. This one is to change.
inline void leave_constant_pool(tree decl) {
    if (!DECL_IN_CONSTANT_POOL(decl)) return;
    DECL_IN_CONSTANT_POOL(decl) = false;
    SET_DECL_RTL(decl, nullptr);
    symtab->change_decl_assembler_name(
        decl, get_identifier(("constant.pass" + std::to_string(DECL_UID(decl))).c_str()));
}

class InitializerChange {
  public:
    explicit InitializerChange(Program &program) : program(program) {}

    // `old` is null where the type's bytes are zeros, and so is the result.
    tree changed(tree type, tree old, const wire::Constant &wish) {
        namespace c = wire::constant;
        if (wish.is<c::Unknown>() || (old && encoded(program.constant(old)) == encoded(wish)))
            return old;
        if (wish.is<c::Zeros>()) return nullptr;
        if (auto whole = wish.as<c::Aggregate>()) return aggregate(type, old, whole->members);
        if (auto array = wish.as<c::Bytes>()) {
            u64 size = old && TREE_CODE(old) == STRING_CST ? TREE_STRING_LENGTH(old) : 0;
            size = std::max(size, constant_size(TYPE_SIZE_UNIT(type)).value_or(0));
            require(TREE_CODE(type) == ARRAY_TYPE && INTEGRAL_TYPE_P(TREE_TYPE(type)) &&
                        array->bytes.size() <= size,
                    misfit_contents);
            tree made = build_string(array->bytes.size(), array->bytes.data());
            TREE_TYPE(made) = old ? TREE_TYPE(old) : type;
            TREE_STATIC(made) = true;
            return made;
        }
        if (auto integer = wish.as<c::Int>();
            integer && (is_plain_int(type) || is_plain_pointer(type)))
            return int_constant(type, integer->value);
        tree value = new_constant(wish, program);
        require(same_scalar(TREE_TYPE(value), type), misfit_contents);
        return fold_convert(type, value);
    }

    // `described` is what Program::constant made of `old`.
    static void add_parts(tree type, tree old, const wire::Constant &described, u64 start,
                          InitializerParts &parts) {
        auto whole = described.as<wire::constant::Aggregate>();
        std::string before;
        if (described.is<wire::constant::String>()) {
            auto [literal, offset] = Program::target_of(old);
            before = bytes_of(literal).substr(0, offset);
        }
        if (!whole) return parts.push_back({start, before});
        for_each_member(type, old, whole->members.size(),
                        [&](size_t position, tree field, tree member) {
                            u64 offset = field ? int_byte_position(field)
                                               : position * int_size_in_bytes(TREE_TYPE(type));
                            add_parts(TREE_TYPE(field ? field : type), member,
                                      whole->members[position], start + offset, parts);
                        });
    }

  private:
    Program &program;

    static std::string encoded(const wire::Constant &constant) {
        Writer out(wire::protocol_version);
        out.put(constant);
        return std::move(out.bytes);
    }

    // The old members by their fields, or by their positions. It follows Program::aggregate.
    static std::map<u64, tree> members_of(tree old) {
        std::map<u64, tree> found;
        if (!old || TREE_CODE(old) != CONSTRUCTOR) return found;
        unsigned count;
        tree index, value;
        u64 next = 0;
        FOR_EACH_CONSTRUCTOR_ELT (CONSTRUCTOR_ELTS(old), count, index, value) {
            bool is_range = index && TREE_CODE(index) == RANGE_EXPR;
            if (index)
                next = DECL_P(index) ? DECL_UID(index)
                                     : tree_to_uhwi(is_range ? TREE_OPERAND(index, 0) : index);
            for (u64 last = is_range ? tree_to_uhwi(TREE_OPERAND(index, 1)) : next; next <= last;
                 next++)
                found[next] = value;
            if (!compat::packed_elements(value).empty()) found.erase(next - 1);
        }
        return found;
    }

    // Calls `visit` with the position, the field if there is one, and the old value of each member.
    template <class Visit>
    static void for_each_member(tree type, tree old, size_t count, Visit visit) {
        std::map<u64, tree> olds = members_of(old);
        bool is_array = TREE_CODE(type) == ARRAY_TYPE;
        require(is_array || RECORD_OR_UNION_TYPE_P(type), misfit_contents);
        u64 most =
            is_array
                ? Program::element_count(type).value_or(olds.empty() ? 0 : olds.rbegin()->first + 1)
                : 0;
        tree field = is_array ? nullptr : first_field(type);
        // A union is described as the one member that it was given.
        if (TREE_CODE(type) == UNION_TYPE && !olds.empty()) field = CONSTRUCTOR_ELT(old, 0)->index;
        for (size_t position = 0; position < count; position++) {
            while (field && TREE_CODE(field) != FIELD_DECL) field = DECL_CHAIN(field);
            require(is_array ? position < most
                             : field && (position == 0 || TREE_CODE(type) == RECORD_TYPE),
                    misfit_contents);
            visit(position, field, olds[is_array ? position : DECL_UID(field)]);
            if (field) field = DECL_CHAIN(field);
        }
    }

    tree aggregate(tree type, tree old, const std::vector<wire::Constant> &members) {
        vec<constructor_elt, va_gc> *elements = nullptr;
        for_each_member(type, old, members.size(), [&](size_t position, tree field, tree before) {
            if (tree value = changed(TREE_TYPE(field ? field : type), before, members[position]))
                CONSTRUCTOR_APPEND_ELT(elements, field ? field : size_int(position), value);
        });
        tree made = build_constructor(old ? TREE_TYPE(old) : type, elements);
        TREE_STATIC(made) = true;
        return made;
    }
};

inline varpool_node *own_variable(tree decl) {
    varpool_node *node = VAR_P(decl) && is_global_var(decl) ? varpool_node::get(decl) : nullptr;
    return node && node->definition && !node->alias && !DECL_EXTERNAL(decl) ? node : nullptr;
}

inline InitializerParts initializer_parts(tree decl, Program &program) {
    InitializerParts parts;
    if (auto described = own_variable(decl) ? program.initializer(decl) : std::nullopt)
        InitializerChange::add_parts(TREE_TYPE(decl), DECL_INITIAL(decl), *described, 0, parts);
    return parts;
}

inline void set_initializer(tree decl, const wire::Constant &contents, Program &program) {
    varpool_node *node = own_variable(decl);
    require(node, "only a global that the unit defines has contents to change");
    tree initial =
        InitializerChange(program).changed(TREE_TYPE(decl), DECL_INITIAL(decl), contents);
    if (initial == DECL_INITIAL(decl)) return;
    leave_constant_pool(decl);
    DECL_INITIAL(decl) = initial;
    DECL_COMMON(decl) = false;
    node->remove_all_references();
    if (initial) record_references_in_initializer(decl, false);
}

} // namespace sidepass
