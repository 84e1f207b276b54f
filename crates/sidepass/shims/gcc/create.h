// Adds to the program what a pass asks for: types, globals, locals and constructors.
#pragma once

#include "new_calls.h"
#include "constants.h"
#include "edit.h"

namespace sidepass {

class Creator final : public Additions {
  public:
    explicit Creator(Program &program) : program(program) {}

    bool answer(const wire::Query &query, Writer &out) override {
        namespace q = wire::query;
        if (auto wish = query.as<q::DeclareFunction>())
            declare(*wish), out.put(wish->name);
        else if (auto wish = query.as<q::CreateGlobal>())
            out.put(program.symbols.name_of(global(wish->global)));
        else if (auto wish = query.as<q::CreateLocal>())
            out.put(program.symbols.name_of(local(*wish)));
        else if (auto wish = query.as<q::CreateConstructor>())
            constructor(*wish);
        else if (auto wish = query.as<q::CreateType>())
            out.put(program.id_of(type(wish->shape)));
        else if (auto wish = query.as<q::CreateStruct>())
            out.put(program.id_of(record(*wish)));
        else if (auto wish = query.as<q::AppendAssembly>())
            append_assembly(wish->text);
        else
            return false;
        return true;
    }

    void declare(const wire::query::DeclareFunction &wish) {
        wire::Prototype prototype = prototype_of(wish);
        program.symbols.declare(wish.name, type_of(prototype, program), prototype.flags);
    }

    static void append_assembly(const std::string &text) {
        require(is_parsing() && !in_lto_p, "assembly can be added only until the source is parsed");
        symtab->finalize_toplevel_asm(build_string(text.size(), text.data()));
    }

    tree global(const wire::Global &wish) {
        using namespace wire::decl_flags;
        require_plain_name(wish.name);
        if (wish.section) require_plain_name(*wish.section);
        bool is_public = wish.flags & Public || !wish.contents;
        tree existing = is_public ? find_public(wish.name) : nullptr;
        if (existing && VAR_P(existing) && !wish.contents) return existing;
        if (existing) throw Refusal{"the unit already has a symbol '" + wish.name + "'"};

        tree contents = wish.contents ? new_constant(*wish.contents, program) : nullptr;
        tree type = contents ? TREE_TYPE(contents) : build_array_type(char_type_node, nullptr);
        std::string name = is_public ? wish.name : program.symbols.private_name(wish.name);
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
        require(*array->count < max_object_bytes, "the array is too large");
        return build_array_type_nelts(complete(array->element), *array->count);
    }

    tree record(const wire::query::CreateStruct &wish) {
        std::vector<tree> fields;
        for (const wire::Field &member : wish.fields) {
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

    void build_constructors() override {
        constructors_are_built = true;
        for (const auto &wish : constructors) {
            tree callee = program.symbols.find(wish.callee);
            require(TREE_CODE(callee) == FUNCTION_DECL, "a constructor must call a function");
            std::vector<tree> args;
            tree param = TYPE_ARG_TYPES(TREE_TYPE(callee));
            for (const wire::Constant &arg : wish.args) {
                tree value = new_constant(arg, program),
                     type = param ? TREE_VALUE(param) : TREE_TYPE(value);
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
};

} // namespace sidepass
