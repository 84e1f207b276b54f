// Adds to the program what a pass asks for: types, globals, locals and constructors.
#pragma once

#include "program.h"

namespace sidepass {

class Creator {
  public:
    explicit Creator(Program &program) : program(program) {}

    void declare(const wire::query::DeclareFunction &wish) {
        std::vector<tree> params;
        for (const wire::Ty &param : wish.params)
            params.push_back(program.value_types.from_wire(param));
        tree result = wish.result ? program.value_types.from_wire(*wish.result) : void_type_node;
        program.symbols.declare(wish.name,
                                build_function_type_array(result, params.size(), params.data()));
    }

    tree global(const wire::Global &wish) {
        using namespace wire::decl_flag;
        require_plain_name(wish.name);
        if (wish.section) require_plain_name(*wish.section);
        bool is_public = wish.flags & Public || !wish.contents;
        tree existing = is_public ? find_public(wish.name) : nullptr;
        if (existing && VAR_P(existing) && !wish.contents) return existing;
        if (existing) throw Refusal{"the unit already has a symbol '" + wish.name + "'"};

        tree contents = wish.contents ? constant(*wish.contents) : nullptr;
        tree type = contents ? TREE_TYPE(contents) : build_array_type(char_type_node, nullptr);
        std::string name =
            is_public ? wish.name : wish.name + ".pass" + std::to_string(globals.size());
        tree decl = globals[name] =
            rooted(build_decl(BUILTINS_LOCATION, VAR_DECL, get_identifier(name.c_str()), type));
        SET_DECL_ASSEMBLER_NAME(decl, DECL_NAME(decl));
        TREE_PUBLIC(decl) = is_public;
        TREE_STATIC(decl) = wish.contents.has_value();
        DECL_EXTERNAL(decl) = !wish.contents;
        TREE_READONLY(decl) = (wish.flags & ReadOnly) != 0;
        TREE_ADDRESSABLE(decl) = TREE_USED(decl) = DECL_ARTIFICIAL(decl) = DECL_IGNORED_P(decl) =
            true;
        if (wish.flags & ThreadLocal) set_decl_tls_model(decl, decl_default_tls_model(decl));
        if (contents) define(decl, contents, wish.section);
        return decl;
    }

    // It joins the function when an edit first takes its address.
    tree local(const wire::query::CreateLocal &wish) {
        tree decl = create_tmp_var_raw(bytes_type(wish.size, wish.align), "pass");
        DECL_NAME(decl) = get_identifier(wish.name.c_str());
        TREE_ADDRESSABLE(decl) = true;
        return decl;
    }

    tree type(const wire::Shape &shape) {
        namespace s = wire::shape;
        if (shape.is<s::Void>()) return void_type_node;
        if (auto integer = shape.as<s::Integer>())
            return int_type(storage_bits(integer->bits), integer->is_signed);
        if (auto real = shape.as<s::Float>()) return float_type(real->bits);
        if (auto pointer = shape.as<s::Pointer>())
            return build_pointer_type(program.type_with(pointer->to));
        auto array = shape.as<s::Array>();
        require(array && array->count,
                "only void, integers, floats, pointers and arrays of known length can be made");
        require(*array->count < max_bytes, "the array is too large");
        return build_array_type_nelts(complete(array->element), *array->count);
    }

    tree record(const wire::query::CreateStruct &wish) {
        std::vector<tree> fields;
        for (const wire::Field &member : wish.members) {
            tree type = complete(member.ty),
                 name = member.name.empty() ? nullptr : get_identifier(member.name.c_str());
            if (member.is_volatile)
                type = build_qualified_type(type, TYPE_QUALS(type) | TYPE_QUAL_VOLATILE);
            tree field = fields.emplace_back(
                build_decl(location_from(member.location), FIELD_DECL, name, type));
            TREE_THIS_VOLATILE(field) = member.is_volatile;
            if (member.bit_width) {
                require(INTEGRAL_TYPE_P(type) && *member.bit_width <= TYPE_PRECISION(type),
                        "a bit-field does not fit its type");
                DECL_SIZE(field) = bitsize_int(*member.bit_width);
                DECL_BIT_FIELD(field) = DECL_NONADDRESSABLE_P(field) = true;
            } else if (member.align != 0) {
                SET_DECL_ALIGN(field, alignment_bits(member.align));
                DECL_USER_ALIGN(field) = true;
                DECL_PACKED(field) = member.align < TYPE_ALIGN_UNIT(type);
            }
        }
        return lay_out(fields, get_identifier(wish.name.c_str()));
    }

    void constructor(const wire::query::CreateConstructor &wish) {
        require(!constructors_are_built && !in_lto_p,
                "only early, whole-unit and event passes can add a constructor");
        require(wish.priority <= MAX_INIT_PRIORITY, "the priority is too high");
        constructors.push_back(wish);
    }

    // Building a function changes the current one, so it waits for a moment between functions.
    void build_constructors() {
        constructors_are_built = true;
        for (const auto &wish : constructors) {
            tree callee = program.symbols.find(wish.callee);
            require(TREE_CODE(callee) == FUNCTION_DECL, "a constructor must call a function");
            std::vector<tree> args;
            tree param = TYPE_ARG_TYPES(TREE_TYPE(callee));
            for (const wire::Constant &arg : wish.args) {
                tree value = constant(arg), type = param ? TREE_VALUE(param) : TREE_TYPE(value);
                require(same_scalar(TREE_TYPE(value), type),
                        "a constructor's argument does not fit its callee");
                args.push_back(fold_convert(type, value));
                if (param) param = TREE_CHAIN(param);
            }
            require(!param || VOID_TYPE_P(TREE_VALUE(param)),
                    "a constructor has too few arguments");
            tree call =
                build_call_expr_loc_array(UNKNOWN_LOCATION, callee, args.size(), args.data());
            cgraph_build_static_cdtor('I', call, wish.priority);
        }
    }

  private:
    static constexpr u64 max_bytes = u64(1) << 31;

    Program &program;
    std::unordered_map<std::string, tree> globals;
    std::vector<wire::query::CreateConstructor> constructors;
    bool constructors_are_built = false;

    tree find_public(const std::string &name) const {
        if (auto ours = globals.find(name); ours != globals.end()) return ours->second;
        symtab_node *node = Symbols::defined_as(name);
        return node ? node->decl : nullptr;
    }

    static void define(tree decl, tree contents, const std::optional<std::string> &section) {
        DECL_INITIAL(decl) = contents;
        DECL_PRESERVE_P(decl) = true;
        // Entries of one section must follow each other, so GCC may not align them further.
        DECL_USER_ALIGN(decl) = true;
        if (section) set_decl_section_name(decl, section->c_str());
        varpool_node::add(decl);
        varpool_node *node = varpool_node::get(decl);
        if (symtab->state > CONSTRUCTION && !node->analyzed) node->analyze();
    }

    tree complete(wire::TypeId id) const {
        tree type = program.type_with(id);
        require(constant_size(TYPE_SIZE_UNIT(type)) && !FUNC_OR_METHOD_TYPE_P(type),
                "a member needs a type of constant size");
        return type;
    }

    static unsigned storage_bits(u32 bits) {
        require(bits >= 8 && bits <= 128 && pow2p_hwi(bits),
                "an integer in memory has 8, 16, 32, 64 or 128 bits");
        return bits;
    }

    static unsigned alignment_bits(u64 align) {
        require(align <= 4096 && pow2p_hwi(align),
                "an alignment must be a power of two, up to 4096");
        return align * BITS_PER_UNIT;
    }

    static tree float_type(u32 bits) {
        require(bits == 32 || bits == 64, "a float has 32 or 64 bits");
        return bits == 32 ? float_type_node : double_type_node;
    }

    static tree bytes_type(u64 size, u64 align) {
        require(size < max_bytes, "an object must be smaller than 2 GiB");
        return build_aligned_type(build_array_type_nelts(char_type_node, size),
                                  alignment_bits(align));
    }

    static tree lay_out(const std::vector<tree> &fields, tree name) {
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

    tree constant(const wire::Constant &wish) {
        namespace c = wire::constant;
        const auto &value = wish.value;
        if (auto integer = value.as<c::Int>())
            return int_constant(int_type(storage_bits(integer->bits)), integer->value);
        if (auto real = value.as<c::Float>())
            return float_constant(float_type(real->bits), real->encoding);
        if (auto string = value.as<c::String>()) return string_address(string->bytes);
        if (auto address = value.as<c::Address>()) return address_constant(*address);
        if (auto whole = value.as<c::Aggregate>()) return aggregate(*whole);
        if (value.is<c::Null>()) return null_pointer_node;
        tree made;
        if (auto zeros = value.as<c::Zeros>()) {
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

    static tree string_address(const std::string &bytes) {
        require(!bytes.empty(), "a string needs its final NUL");
        return compat::string_literal(bytes);
    }

    tree address_constant(const wire::constant::Address &address) {
        tree decl = program.symbols.find(address.symbol);
        require(staticp(decl), "only a function or a global has a constant address");
        require_open_to_new_uses(decl);
        TREE_ADDRESSABLE(decl) = true;
        return fold_build_pointer_plus_hwi(build_fold_addr_expr_with_type(decl, ptr_type_node),
                                           address.offset);
    }

    tree aggregate(const wire::constant::Aggregate &whole) {
        std::vector<tree> fields;
        vec<constructor_elt, va_gc> *elements = nullptr;
        for (const wire::Constant &member : whole.members) {
            tree value = constant(member);
            fields.push_back(build_decl(BUILTINS_LOCATION, FIELD_DECL, nullptr, TREE_TYPE(value)));
            CONSTRUCTOR_APPEND_ELT(elements, fields.back(), value);
        }
        tree made = build_constructor(lay_out(fields, nullptr), elements);
        TREE_STATIC(made) = true;
        return made;
    }
};

} // namespace sidepass
