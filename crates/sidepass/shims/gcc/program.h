// Describes the program around a function: types, declarations, constants and the call graph.
#pragma once

#include "forms.h"
#include "reach.h"
#include "references.h"
#include "symbols.h"

namespace sidepass {

class Program {
  public:
    Symbols symbols;
    ValueTypes value_types;
    Forms forms;
    // An ifunc resolver, and all that it calls, may run before the program is relocated.
    Reach before_relocation{resolver_of};
    Reach in_transactions{if_transactional};
    // Whether an edit has made some function less pure than the statements that call it say.
    bool has_demoted_a_function = false;

    wire::TypeId id_of(tree type) {
        auto [entry, is_new] = type_ids.try_emplace(type, types.size());
        if (is_new) types.push_back(rooted(type));
        return entry->second;
    }

    tree type_with(wire::TypeId id) const {
        require(id < types.size(), "there is no such type");
        return types[id];
    }

    wire::SourceType describe_type(tree type) {
        wire::SourceType described;
        tree name = TYPE_NAME(type), place = name && DECL_P(name) ? name : nullptr;
        if (!place && (RECORD_OR_UNION_TYPE_P(type) || TREE_CODE(type) == ENUMERAL_TYPE))
            place = TYPE_STUB_DECL(type);
        described.name = name ? text_of(TYPE_IDENTIFIER(type)) : "";
        described.shape = shape_of(type);
        described.size = constant_size(TYPE_SIZE_UNIT(type));
        described.align = TYPE_ALIGN_UNIT(type);
        using namespace wire::qualifiers;
        described.qualifiers = TYPE_READONLY(type) * Const | TYPE_VOLATILE(type) * Volatile |
                               TYPE_RESTRICT(type) * Restrict | TYPE_ATOMIC(type) * Atomic;
        if (place) described.location = location_of(DECL_SOURCE_LOCATION(place));
        return described;
    }

    wire::Definition definition_of(tree type) {
        using namespace wire::layout_flags;
        type = TYPE_MAIN_VARIANT(type);
        require(RECORD_OR_UNION_TYPE_P(type), "only a struct or a union has a definition");
        tree stub = TYPE_STUB_DECL(type);
        bool is_packed = TYPE_PACKED(type);
        for (tree field = TYPE_FIELDS(type); field; field = DECL_CHAIN(field))
            is_packed |= TREE_CODE(field) == FIELD_DECL && DECL_PACKED(field);
        bool is_foreign = TYPE_REVERSE_STORAGE_ORDER(type) || targetm.ms_bitfield_layout_p(type);
        return {id_of(type), TYPE_NAME(type) ? text_of(TYPE_IDENTIFIER(type)) : "",
                (!stub || is_from_system(stub)) * System | is_packed * Packed |
                    TYPE_USER_ALIGN(type) * Aligned | is_foreign * ForeignAbi};
    }

    std::pair<std::vector<wire::Ty>, std::optional<wire::Ty>> signature_of(tree decl) {
        require(TREE_CODE(decl) == FUNCTION_DECL && prototype_p(TREE_TYPE(decl)),
                "that is no function with a prototype");
        auto scalar = [&](tree type) {
            Strings unused;
            require(is_plain_scalar(type), more_than_scalars);
            return value_types.to_wire(type, unused);
        };
        std::vector<wire::Ty> params;
        for (tree param = TYPE_ARG_TYPES(TREE_TYPE(decl)); param && !VOID_TYPE_P(TREE_VALUE(param));
             param = TREE_CHAIN(param))
            params.push_back(scalar(TREE_VALUE(param)));
        tree result = TREE_TYPE(TREE_TYPE(decl));
        return {params, VOID_TYPE_P(result) ? std::nullopt : std::optional(scalar(result))};
    }

    wire::Declaration describe(tree decl) {
        wire::Declaration described;
        described.symbol = symbols.name_of(decl);
        described.name = source_name(decl);
        described.kind = kind_of(decl);
        if (TREE_TYPE(decl) && TREE_TYPE(decl) != error_mark_node)
            described.ty = id_of(TREE_TYPE(decl));
        if (VAR_P(decl) || is_in_frame(decl)) described.size = constant_size(DECL_SIZE_UNIT(decl));
        described.flags = flags_of(decl);
        for (tree attribute = DECL_ATTRIBUTES(decl); attribute; attribute = TREE_CHAIN(attribute))
            described.attributes.emplace_back(text_of(get_attribute_name(attribute)),
                                              arguments(TREE_VALUE(attribute)));
        described.location = location_of(DECL_SOURCE_LOCATION(decl));
        if (VAR_OR_FUNCTION_DECL_P(decl) && !is_in_frame(decl)) add_linker_facts(decl, described);
        return described;
    }

    std::vector<wire::Constant> arguments(tree list) {
        std::vector<wire::Constant> constants;
        for (; list && TREE_CODE(list) == TREE_LIST; list = TREE_CHAIN(list))
            constants.push_back(constant(TREE_VALUE(list)));
        return constants;
    }

    wire::Constant constant(tree value, int depth = 0) {
        namespace c = wire::constant;
        if (!value || value == error_mark_node || depth > wire::max_constant_depth)
            return {c::Unknown{}};
        if (TREE_CODE(value) == IDENTIFIER_NODE) return {c::Bytes{text_of(value)}};
        STRIP_ANY_LOCATION_WRAPPER(value);
        if (!TREE_TYPE(value) && TREE_CODE(value) != STRING_CST) return {c::Unknown{}};
        switch (TREE_CODE(value)) {
        case INTEGER_CST:
            if (POINTER_TYPE_P(TREE_TYPE(value)) && integer_zerop(value)) return {c::Null{}};
            if (TYPE_PRECISION(TREE_TYPE(value)) > 128) break;
            return {c::Int{TYPE_PRECISION(TREE_TYPE(value)), value_of(value)}};
        case REAL_CST:
            if (!is_plain_float(TREE_TYPE(value))) break;
            return {c::Float{TYPE_PRECISION(TREE_TYPE(value)), encoding_of(value)}};
        case STRING_CST: return {c::Bytes{bytes_of(value)}};
        case CONSTRUCTOR: return aggregate(value, depth);
        default:
            if (POINTER_TYPE_P(TREE_TYPE(value))) return pointer(value);
        }
        return {c::Unknown{}};
    }

    // What a constant pointer points into, if that is known, and how far.
    static std::pair<tree, i128> target_of(tree value, i128 offset = 0) {
        STRIP_ANY_LOCATION_WRAPPER(value);
        STRIP_NOPS(value);
        if (TREE_CODE(value) == POINTER_PLUS_EXPR &&
            TREE_CODE(TREE_OPERAND(value, 1)) == INTEGER_CST)
            return target_of(TREE_OPERAND(value, 0),
                             offset + int_cst_value(TREE_OPERAND(value, 1)));
        poly_int64 inside = 0;
        tree base = TREE_CODE(value) == ADDR_EXPR
                        ? get_addr_base_and_unit_offset(TREE_OPERAND(value, 0), &inside)
                        : nullptr;
        return {base, offset + constant_lower_bound(inside)};
    }

    std::vector<wire::Declaration> locals(function *fun) {
        std::vector<wire::Declaration> found;
        for (tree param = DECL_ARGUMENTS(fun->decl); param; param = DECL_CHAIN(param))
            found.push_back(describe(param));
        // A variable that lives in SSA names alone may be listed in its scope only.
        std::vector<tree> decls, scopes = {DECL_INITIAL(fun->decl)};
        for (unsigned index = 0; index < vec_safe_length(fun->local_decls); index++)
            decls.push_back((*fun->local_decls)[index]);
        for (size_t next = 0; next < scopes.size(); next++) {
            if (!scopes[next] || TREE_CODE(scopes[next]) != BLOCK) continue;
            for (tree decl = BLOCK_VARS(scopes[next]); decl; decl = DECL_CHAIN(decl))
                decls.push_back(decl);
            for (tree inner = BLOCK_SUBBLOCKS(scopes[next]); inner; inner = BLOCK_CHAIN(inner))
                scopes.push_back(inner);
        }
        std::sort(decls.begin(), decls.end(),
                  [](tree a, tree b) { return DECL_UID(a) < DECL_UID(b); });
        decls.erase(std::unique(decls.begin(), decls.end()), decls.end());
        for (tree decl : decls)
            if (VAR_P(decl) && !is_global_var(decl) && DECL_NAME(decl))
                found.push_back(describe(decl));
        return found;
    }

    std::vector<wire::Declaration> globals() {
        std::vector<wire::Declaration> found;
        varpool_node *node;
        FOR_EACH_VARIABLE (node) found.push_back(describe(node->decl));
        std::reverse(found.begin(), found.end());
        return found;
    }

    std::optional<wire::Constant> initializer(tree decl) {
        require(VAR_P(decl) && is_global_var(decl), "only a global has an initialiser");
        varpool_node *node = varpool_node::get(decl);
        tree initial = node && in_lto_p ? node->get_constructor() : DECL_INITIAL(decl);
        if (!initial) return std::nullopt;
        return constant(initial);
    }

    static std::optional<std::string> constant_bytes(tree decl) {
        if (!VAR_P(decl) || !is_global_var(decl) || !TREE_READONLY(decl) ||
            DECL_WEAK(decl) > DECL_COMDAT(decl))
            return std::nullopt;
        int size = std::min<u64>(constant_size(DECL_SIZE_UNIT(decl)).value_or(0), 1 << 16);
        tree initial = size > 0 && size < 1 << 16 ? ctor_for_folding(decl) : nullptr;
        if (!initial || initial == error_mark_node) return std::nullopt;
        std::string bytes(size, 0);
        auto start = reinterpret_cast<unsigned char *>(bytes.data());
        if (native_encode_initializer(initial, start, size) != size) return std::nullopt;
        return bytes;
    }

    std::vector<wire::CallNode> call_graph() {
        std::vector<wire::CallNode> graph;
        cgraph_node *node;
        FOR_EACH_FUNCTION (node) {
            if (node->inlined_to) continue;
            wire::CallNode &described = graph.emplace_back();
            described.function = describe(node->decl);
            for (cgraph_edge *first : {node->indirect_calls, node->callees})
                for (cgraph_edge *call = first; call; call = call->next_callee) {
                    auto &[callee, place] = described.calls.emplace_back();
                    if (call->callee) callee = symbols.name_of(call->callee->decl);
                    if (call->call_stmt) place = location_of(gimple_location(call->call_stmt));
                }
            std::reverse(described.calls.begin(), described.calls.end());
        }
        std::reverse(graph.begin(), graph.end());
        return graph;
    }

    // Whether a variable has an address that new code can take.
    static bool is_in_memory(tree decl) {
        if (!VAR_P(decl) && !is_in_frame(decl)) return false;
        return !is_gimple_reg(decl) && !DECL_HAS_VALUE_EXPR_P(decl) && has_plain_address(decl);
    }

    static std::optional<u64> element_count(tree array) {
        tree last = TYPE_DOMAIN(array) ? TYPE_MAX_VALUE(TYPE_DOMAIN(array)) : nullptr;
        if (last && TREE_CODE(last) == INTEGER_CST)
            return integer_all_onesp(last) ? 0 : TREE_INT_CST_LOW(last) + 1;
        return constant_size(TYPE_SIZE_UNIT(array));
    }

  private:
    // An initialiser with a range such as [0 ... 1 << 30] is small, and its description is not.
    static constexpr u64 max_members = 1 << 24;

    std::vector<tree> types;
    std::unordered_map<tree, wire::TypeId> type_ids;

    static wire::DeclKind kind_of(tree decl) {
        using Kind = wire::DeclKind;
        if (TREE_CODE(decl) == FUNCTION_DECL) return Kind::Function;
        if (TREE_CODE(decl) == PARM_DECL) return Kind::Parameter;
        return is_in_frame(decl) ? Kind::Local : VAR_P(decl) ? Kind::Global : Kind::Other;
    }

    static void add_linker_facts(tree decl, wire::Declaration &described) {
        using Linkage = wire::Linkage;
        described.linkage = !TREE_PUBLIC(decl)                           ? Linkage::Private
                            : DECL_COMDAT(decl) || DECL_ONE_ONLY(decl)   ? Linkage::Shared
                            : DECL_WEAK(decl)                            ? Linkage::Weak
                            : DECL_VISIBILITY(decl) >= VISIBILITY_HIDDEN ? Linkage::Hidden
                                                                         : Linkage::Public;
        if (symtab_node *node = symtab_node::get(decl);
            node && node->get_section() && !node->implicit_section)
            described.section = node->get_section();
    }

    static u32 flags_of(tree decl) {
        using namespace wire::decl_flags;
        bool is_function = TREE_CODE(decl) == FUNCTION_DECL;
        bool is_defined =
            is_function ? TREE_STATIC(decl) || DECL_INITIAL(decl) : !DECL_EXTERNAL(decl);
        symtab_node *node = is_function ? cgraph_node::get(decl) : nullptr;
        return is_defined * Defined | TREE_PUBLIC(decl) * Public |
               (!is_function && TREE_READONLY(decl)) * ReadOnly |
               (VAR_P(decl) && DECL_THREAD_LOCAL_P(decl)) * ThreadLocal |
               DECL_ARTIFICIAL(decl) * Artificial | (DECL_IN_SYSTEM_HEADER(decl) != 0) * System |
               is_in_memory(decl) * InMemory |
               (node ? node->address_taken : TREE_ADDRESSABLE(decl)) * AddressTaken |
               (is_function && DECL_DECLARED_INLINE_P(decl)) * DeclaredInline;
    }

    wire::Shape shape_of(tree type) {
        namespace s = wire::shape;
        switch (TREE_CODE(type)) {
        case VOID_TYPE: return s::Void{};
        case BOOLEAN_TYPE:
        case INTEGER_TYPE: return s::Integer{TYPE_PRECISION(type), !TYPE_UNSIGNED(type)};
        case REAL_TYPE: return s::Float{TYPE_PRECISION(type)};
        case POINTER_TYPE:
        case REFERENCE_TYPE: return s::Pointer{id_of(TREE_TYPE(type))};
        case ARRAY_TYPE: return s::Array{id_of(TREE_TYPE(type)), element_count(type)};
        case VECTOR_TYPE:
            return s::Vector{id_of(TREE_TYPE(type)),
                             constant_lower_bound(TYPE_VECTOR_SUBPARTS(type))};
        case RECORD_TYPE: return s::Struct{fields_of(type)};
        case UNION_TYPE: return s::Union{fields_of(type)};
        case FUNCTION_TYPE:
        case METHOD_TYPE: {
            s::Function function{id_of(TREE_TYPE(type)), {}, stdarg_p(type)};
            for (tree param = TYPE_ARG_TYPES(type); param && !VOID_TYPE_P(TREE_VALUE(param));
                 param = TREE_CHAIN(param))
                function.params.push_back(id_of(TREE_VALUE(param)));
            return function;
        }
        case ENUMERAL_TYPE: {
            s::Enum enumeration;
            for (tree entry = TYPE_VALUES(type); entry; entry = TREE_CHAIN(entry)) {
                tree value =
                    DECL_P(TREE_VALUE(entry)) ? DECL_INITIAL(TREE_VALUE(entry)) : TREE_VALUE(entry);
                if (value && TREE_CODE(value) == INTEGER_CST)
                    enumeration.values.emplace_back(text_of(TREE_PURPOSE(entry)), value_of(value));
            }
            return enumeration;
        }
        default: return s::Other{};
        }
    }

    std::vector<wire::Field> fields_of(tree type) {
        std::vector<wire::Field> fields;
        for (tree decl = TYPE_FIELDS(type); decl; decl = DECL_CHAIN(decl)) {
            if (TREE_CODE(decl) != FIELD_DECL) continue;
            wire::Field &field = fields.emplace_back();
            field.name = text_of(DECL_NAME(decl));
            field.ty =
                id_of(DECL_BIT_FIELD_TYPE(decl) ? DECL_BIT_FIELD_TYPE(decl) : TREE_TYPE(decl));
            if (DECL_FIELD_OFFSET(decl) && TREE_CODE(DECL_FIELD_OFFSET(decl)) == INTEGER_CST)
                field.bit_offset = int_bit_position(decl);
            if (DECL_BIT_FIELD_TYPE(decl)) field.bit_width = constant_size(DECL_SIZE(decl));
            field.align = DECL_ALIGN_UNIT(decl);
            field.is_volatile = TREE_THIS_VOLATILE(decl);
            field.location = location_of(DECL_SOURCE_LOCATION(decl));
        }
        return fields;
    }

    wire::Constant pointer(tree value) {
        auto [base, offset] = target_of(value);
        if (base && VAR_OR_FUNCTION_DECL_P(base))
            return {wire::constant::Address{symbols.name_of(base), offset}};
        if (base && TREE_CODE(base) == STRING_CST && offset >= 0 &&
            offset < TREE_STRING_LENGTH(base))
            return {wire::constant::String{bytes_of(base).substr(offset)}};
        return {wire::constant::Unknown{}};
    }

    // GCC lists only the members that were given, so the gaps are filled with zeros.
    wire::Constant aggregate(tree constructor, int depth) {
        tree type = TREE_TYPE(constructor), index, value;
        tree field = TREE_CODE(type) == RECORD_TYPE ? first_field(type) : nullptr;
        wire::constant::Aggregate whole;
        auto skip = [&](tree skipped) {
            whole.members.push_back({wire::constant::Zeros{
                constant_size(TYPE_SIZE_UNIT(skipped)).value_or(0), TYPE_ALIGN_UNIT(skipped)}});
        };
        unsigned position;
        FOR_EACH_CONSTRUCTOR_ELT (CONSTRUCTOR_ELTS(constructor), position, index, value) {
            u64 first = whole.members.size(), last = first;
            if (index && TREE_CODE(index) == FIELD_DECL) {
                for (; field && field != index; field = DECL_CHAIN(field))
                    if (TREE_CODE(field) == FIELD_DECL) skip(TREE_TYPE(field));
                if (field) field = DECL_CHAIN(field);
                first = last = whole.members.size();
            } else if (index) {
                bool is_range = TREE_CODE(index) == RANGE_EXPR;
                first =
                    constant_size(is_range ? TREE_OPERAND(index, 0) : index).value_or(max_members);
                last =
                    constant_size(is_range ? TREE_OPERAND(index, 1) : index).value_or(max_members);
            }
            if (last >= max_members) return {wire::constant::Unknown{}};
            while (whole.members.size() < first) skip(TREE_TYPE(type));
            for (char byte : compat::packed_elements(value))
                whole.members.push_back(constant(int_constant(TREE_TYPE(type), u8(byte))));
            for (wire::Constant member = constant(value, depth + 1); whole.members.size() <= last;)
                whole.members.push_back(member);
        }
        return {std::move(whole)};
    }
};

} // namespace sidepass
