// Puts into words what an op's opcode, flags and operands do not say. Two statements with the same
// words mean the same. It asks GCC for no alias set, as numbering those could change the code.
#pragma once

#include "references.h"

namespace sidepass {

class Forms {
  public:
    // Types that are alike in words get a number.
    const std::string &name_of(tree type) {
        type = TYPE_MAIN_VARIANT(type);
        if (auto known = names.find(TYPE_UID(type)); known != names.end()) return known->second;
        std::string name = words_for(type);
        if (u32 earlier = uses[name]++) name += "#" + std::to_string(earlier + 1);
        return names[TYPE_UID(type)] = name;
    }

    // The types through which a reference goes, on which GCC's alias analysis rests.
    std::string path_of(tree reference) {
        switch (TREE_CODE(reference)) {
        case COMPONENT_REF: {
            tree field = TREE_OPERAND(reference, 1);
            std::string name = DECL_NAME(field) ? text_of(DECL_NAME(field))
                                                : "(" + name_of(TREE_TYPE(field)) + ")";
            return path_of(TREE_OPERAND(reference, 0)) + "." + name;
        }
        case ARRAY_REF: return path_of(TREE_OPERAND(reference, 0)) + "[]";
        case MEM_REF:
        case TARGET_MEM_REF: {
            std::string path = name_of(TREE_TYPE(reference));
            tree pointer = TREE_TYPE(TREE_OPERAND(reference, 1));
            if (TYPE_REF_CAN_ALIAS_ALL(pointer))
                path += " as anything";
            else if (TYPE_MAIN_VARIANT(TREE_TYPE(pointer)) !=
                     TYPE_MAIN_VARIANT(TREE_TYPE(reference)))
                path += " as " + name_of(TREE_TYPE(pointer));
            if (MR_DEPENDENCE_CLIQUE(reference))
                path += " restrict " + std::to_string(MR_DEPENDENCE_CLIQUE(reference)) + "/" +
                        std::to_string(MR_DEPENDENCE_BASE(reference));
            return path;
        }
        default:
            if (!handled_component_p(reference)) return "the " + name_of(TREE_TYPE(reference));
            return path_of(TREE_OPERAND(reference, 0)) + " " +
                   get_tree_code_name(TREE_CODE(reference)) + " " + name_of(TREE_TYPE(reference));
        }
    }

    // All of an operand but its leaves. Gives nothing if some part is not understood.
    std::optional<std::string> shape_of(tree node) {
        if (!node) return "_";
        if (is_place(node)) return path_of(node) + " align " + std::to_string(align_of(node));
        if (TREE_CODE(node) == FIELD_DECL)
            return text_of(DECL_NAME(node)) + "@" + std::to_string(DECL_UID(node));
        if (TREE_CODE(node) == SSA_NAME || CONSTANT_CLASS_P(node) || VAR_OR_FUNCTION_DECL_P(node) ||
            TREE_CODE(node) == PARM_DECL || TREE_CODE(node) == RESULT_DECL)
            return name_of(TREE_TYPE(node));
        std::vector<tree> parts;
        if (TREE_CODE(node) == CONSTRUCTOR && !TREE_CLOBBER_P(node)) {
            for (unsigned index = 0; index < CONSTRUCTOR_NELTS(node); index++)
                parts.push_back(CONSTRUCTOR_ELT(node, index)->value);
        } else if (EXPR_P(node) && !REFERENCE_CLASS_P(node)) {
            parts.assign(&TREE_OPERAND(node, 0),
                         &TREE_OPERAND(node, 0) + TREE_OPERAND_LENGTH(node));
        } else if (handled_component_p(node) && TREE_CODE(TREE_OPERAND(node, 0)) == SSA_NAME) {
            parts = {TREE_OPERAND(node, 0)};
        } else {
            return std::nullopt;
        }
        auto inner = shape_of(parts);
        if (!inner) return std::nullopt;
        return std::string(get_tree_code_name(TREE_CODE(node))) + " " + name_of(TREE_TYPE(node)) +
               *inner;
    }

    std::optional<std::string> shape_of(const std::vector<tree> &nodes) {
        std::string list;
        for (tree node : nodes) {
            auto shape = shape_of(node);
            if (!shape) return std::nullopt;
            list += (list.empty() ? "" : ", ") + *shape;
        }
        return "(" + list + ")";
    }

    // The same for a statement that is opaque.
    std::optional<std::string> shape_of(gimple *statement) {
        if (gasm *assembly = dyn_cast<gasm *>(statement)) return shape_of_asm(assembly);
        if (!is_gimple_assign(statement) && !is_gimple_call(statement) && !is_a<gcond *>(statement))
            return std::nullopt;
        return shape_of(std::vector<tree>(gimple_ops(statement),
                                          gimple_ops(statement) + gimple_num_ops(statement)));
    }

    // The type and the bytes of a constant that the dialect has no type for.
    std::optional<std::string> bytes_of_constant(tree constant) {
        unsigned char bytes[64];
        int size =
            CONSTANT_CLASS_P(constant) ? native_encode_expr(constant, bytes, sizeof bytes) : 0;
        if (size == 0) return std::nullopt;
        std::string text = name_of(TREE_TYPE(constant)) + " ";
        for (int index = 0; index < 2 * size; index++)
            text += "0123456789abcdef"[bytes[index / 2] >> (index % 2 ? 0 : 4) & 15];
        return text;
    }

    static u64 align_of(tree reference) {
        return std::max<u64>(get_object_alignment(reference) / BITS_PER_UNIT, 1);
    }

  private:
    std::unordered_map<unsigned, std::string> names;
    std::unordered_map<std::string, u32> uses;

    std::string words_for(tree type) {
        if (POINTER_TYPE_P(type)) return name_of(TREE_TYPE(type)) + "*";
        if (TREE_CODE(type) == ARRAY_TYPE || VECTOR_TYPE_P(type))
            return name_of(TREE_TYPE(type)) + "[" +
                   std::to_string(constant_size(TYPE_SIZE_UNIT(type)).value_or(0)) + "B]";
        if (TYPE_NAME(type) && TYPE_IDENTIFIER(type)) return text_of(TYPE_IDENTIFIER(type));
        if (INTEGRAL_TYPE_P(type))
            return (TYPE_UNSIGNED(type) ? "u" : "s") + std::to_string(TYPE_PRECISION(type));
        return get_tree_code_name(TREE_CODE(type));
    }

    std::optional<std::string> shape_of_asm(gasm *assembly) {
        if (gimple_asm_nlabels(assembly)) return std::nullopt;
        std::string words = std::string("'") + gimple_asm_string(assembly) + "'";
        std::vector<tree> operands;
        for (unsigned index = 0; index < gimple_num_ops(assembly); index++) {
            tree entry = gimple_op(assembly, index);
            tree constraint = TREE_VALUE(TREE_PURPOSE(entry) ? TREE_PURPOSE(entry) : entry);
            words += std::string(" ") + TREE_STRING_POINTER(constraint);
            if (TREE_PURPOSE(entry)) operands.push_back(TREE_VALUE(entry));
        }
        auto shape = shape_of(operands);
        if (!shape) return std::nullopt;
        return words + " " + *shape + " " + std::to_string(assembly->subcode);
    }
};

} // namespace sidepass
