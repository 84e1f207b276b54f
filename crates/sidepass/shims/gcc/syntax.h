// Describes C source as the parser leaves it, before casts are dropped and fields become offsets.
#pragma once

#include "front_host.h"

namespace sidepass {

class SyntaxWriter {
  public:
    void observe(wire::ObservationKind kind, const_tree type, const_tree other, location_t place) {
        if (type == error_mark_node || other == error_mark_node) return;
        syntax.observations.push_back({kind, id_of(type), id_of(other), span_of(place)});
    }

    // Sends a function or a declaration, with what was observed on the way to it.
    void send(tree decl) {
        define(decl);
        flush();
    }

    // From GCC 15 on, assembly at file scope may have operands too.
    void add_assembly(tree text) {
        if (TREE_CODE(text) == ASM_EXPR) return assembly(text);
        add(Kind::Asm, text, {}).text = bytes_of(text);
    }

    void flush() {
        shared.clear();
        files.clear();
        session->broadcast(wire::events::Syntax, wire::event::Syntax{std::exchange(syntax, {})});
    }

  private:
    using Kind = wire::NodeKind;
    using Operands = std::vector<u64>;

    wire::Syntax syntax;
    std::vector<const char *> files;
    // The nodes of trees that stand in several places, and are evaluated once.
    std::unordered_map<tree, u32> shared;

    static wire::TypeId id_of(const_tree type) {
        return host->program.id_of(const_cast<tree>(type));
    }

    wire::Span span_between(const expanded_location &start, const expanded_location &end) {
        if (!start.file) return {};
        u32 file = std::find(files.begin(), files.end(), start.file) - files.begin();
        if (file == files.size()) {
            files.push_back(start.file);
            syntax.files.push_back(start.file);
        }
        return {file, {start.line, start.column}, {end.line, end.column}};
    }

    wire::Span span_of(location_t place) {
        if (LOCATION_LOCUS(place) <= BUILTINS_LOCATION) return {};
        return span_between(expand_location(get_start(place)), expand_location(get_finish(place)));
    }

    wire::Node &add(Kind kind, tree node, Operands operands) {
        bool has_type = CODE_CONTAINS_STRUCT(TREE_CODE(node), TS_TYPED) && TREE_TYPE(node);
        wire::Node &added = syntax.nodes.emplace_back();
        added.kind = kind;
        added.ty = id_of(has_type ? TREE_TYPE(node) : void_type_node);
        added.operands = std::move(operands);
        added.span = span_of(DECL_P(node) ? DECL_SOURCE_LOCATION(node) : EXPR_LOCATION(node));
        return added;
    }

    u32 last() const { return syntax.nodes.size() - 1; }

    static u32 position_of(tree field) {
        u32 position = 0;
        for (tree other = TYPE_FIELDS(DECL_CONTEXT(field)); other && other != field;
             other = DECL_CHAIN(other))
            position++;
        return position;
    }

    static Kind kind_of(tree_code code) {
        switch (code) {
        case ARRAY_REF: return Kind::Index;
        case INDIRECT_REF: return Kind::Dereference;
        case ADDR_EXPR: return Kind::AddressOf;
        case NOP_EXPR:
        case CONVERT_EXPR:
        case VIEW_CONVERT_EXPR:
        case ADDR_SPACE_CONVERT_EXPR: return Kind::Convert;
        case POINTER_PLUS_EXPR: return Kind::Offset;
        case PREINCREMENT_EXPR:
        case PREDECREMENT_EXPR:
        case POSTINCREMENT_EXPR:
        case POSTDECREMENT_EXPR: return Kind::Step;
        case EQ_EXPR:
        case NE_EXPR: return Kind::Equality;
        case LT_EXPR:
        case LE_EXPR:
        case GT_EXPR:
        case GE_EXPR:
        case POINTER_DIFF_EXPR: return Kind::Order;
        case PLUS_EXPR: return Kind::Add;
        case MINUS_EXPR: return Kind::Subtract;
        case NEGATE_EXPR: return Kind::Negate;
        case MULT_EXPR: return Kind::Multiply;
        case MODIFY_EXPR:
        case INIT_EXPR: return Kind::Assign;
        case COND_EXPR: return Kind::Choose;
        case COMPOUND_EXPR:
        case NON_LVALUE_EXPR:
        case SAVE_EXPR:
        case C_MAYBE_CONST_EXPR: return Kind::Sequence;
        case FOR_STMT:
        case WHILE_STMT:
        case DO_STMT: return Kind::Loop;
        default: return Kind::Other;
        }
    }

    u32 visit(tree node) {
        tree_code code = TREE_CODE(node);
        if (code != SAVE_EXPR && code != TARGET_EXPR && code != COMPOUND_LITERAL_EXPR)
            return describe(node);
        if (auto known = shared.find(node); known != shared.end()) return known->second;
        u32 index = describe(node);
        return shared[node] = index;
    }

    // When it optimizes, the parser turns `p->a == 1 && p->b == 2` into one test of the bits of *p,
    // if the two are neighbours. This gives the object or the pointer that such a node reads from.
    static tree behind_merged_fields(tree node) {
        if (TREE_CODE(node) != BIT_FIELD_REF && TREE_CODE(node) != VIEW_CONVERT_EXPR)
            return nullptr;
        tree object = TREE_OPERAND(node, 0);
        if (!INTEGRAL_TYPE_P(TREE_TYPE(node)) || !AGGREGATE_TYPE_P(TREE_TYPE(object)))
            return nullptr;
        if (TREE_CODE(object) != MEM_REF) return object;
        tree address = TREE_OPERAND(object, 0);
        return TREE_CODE(address) == ADDR_EXPR ? TREE_OPERAND(address, 0) : address;
    }

    u32 describe(tree node) {
        // It is no pun, and must not make the syntax depend on the layout.
        if (tree object = behind_merged_fields(node))
            return add(Kind::Other, node, {visit(object)}), last();
        Operands operands;
        switch (TREE_CODE(node)) {
        case INTEGER_CST:
            add(Kind::Integer, node, {}).value = HOST_WIDE_INT(
                sext_hwi(TREE_INT_CST_LOW(node), MIN(TYPE_PRECISION(TREE_TYPE(node)), 64)));
            break;
        case VAR_DECL:
            // A compound literal at file scope is declared nowhere.
            if (DECL_ARTIFICIAL(node) && TREE_STATIC(node) && DECL_INITIAL(node))
                return define(node);
            return name(node);
        case PARM_DECL:
        case RESULT_DECL:
        case FUNCTION_DECL: return name(node);
        case DECL_EXPR: return define(DECL_EXPR_DECL(node));
        case COMPOUND_LITERAL_EXPR: return define(COMPOUND_LITERAL_EXPR_DECL(node));
        case BIND_EXPR: return visit(BIND_EXPR_BODY(node));
        case COMPONENT_REF:
            add(Kind::Field, node, {visit(TREE_OPERAND(node, 0))}).value =
                position_of(TREE_OPERAND(node, 1));
            break;
        case CONSTRUCTOR: aggregate(node); break;
        case ASM_EXPR: assembly(node); break;
        case TARGET_EXPR:
            operands = {visit(TARGET_EXPR_INITIAL(node)), name(TARGET_EXPR_SLOT(node))};
            if (VOID_TYPE_P(TREE_TYPE(TARGET_EXPR_INITIAL(node))))
                add(Kind::Sequence, node, operands);
            else
                add(Kind::Assign, node, {operands[1], operands[0]});
            break;
        case STATEMENT_LIST:
            for (tree_stmt_iterator at = tsi_start(node); !tsi_end_p(at); tsi_next(&at))
                operands.push_back(visit(tsi_stmt(at)));
            add(Kind::Sequence, node, std::move(operands));
            break;
        default:
            bool is_call = TREE_CODE(node) == CALL_EXPR;
            // The first operand of a call is its length.
            for (int index = is_call; EXPR_P(node) && index < TREE_OPERAND_LENGTH(node); index++)
                if (tree operand = TREE_OPERAND(node, index); operand && !TYPE_P(operand))
                    operands.push_back(visit(operand));
            add(is_call && CALL_EXPR_FN(node) ? Kind::Call : kind_of(TREE_CODE(node)), node,
                std::move(operands));
        }
        return last();
    }

    u32 name(tree decl) {
        wire::Node &node = add(is_in_frame(decl) ? Kind::Local : Kind::Global, decl, {});
        node.value = DECL_UID(decl);
        if (node.kind == Kind::Local) return last();
        bool is_system =
            is_from_system(decl) || (TREE_CODE(decl) == FUNCTION_DECL && fndecl_built_in_p(decl));
        bool is_renamed = !is_system && DECL_ASSEMBLER_NAME_SET_P(decl) &&
                          IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME_RAW(decl))[0] == '*';
        node.text = is_renamed ? IDENTIFIER_POINTER(DECL_ASSEMBLER_NAME_RAW(decl)) + 1
                               : text_of(DECL_NAME(decl));
        using namespace wire::decl_flags;
        node.flags = !DECL_EXTERNAL(decl) * Defined | TREE_PUBLIC(decl) * Public |
                     is_system * System | DECL_ARTIFICIAL(decl) * Artificial;
        return last();
    }

    u32 define(tree decl) {
        if (!VAR_OR_FUNCTION_DECL_P(decl)) return add(Kind::Other, void_node, {}), last();
        Operands operands = {name(decl)};
        for (tree attribute = DECL_ATTRIBUTES(decl); attribute; attribute = TREE_CHAIN(attribute)) {
            Operands strings;
            for (tree arg = TREE_VALUE(attribute); arg && TREE_CODE(arg) == TREE_LIST;
                 arg = TREE_CHAIN(arg))
                if (TREE_VALUE(arg) && TREE_CODE(TREE_VALUE(arg)) == STRING_CST) {
                    add(Kind::Other, void_node, {}).text = TREE_STRING_POINTER(TREE_VALUE(arg));
                    strings.push_back(last());
                }
            add(Kind::Attribute, void_node, strings).text = text_of(get_attribute_name(attribute));
            operands.push_back(last());
        }
        if (VAR_P(decl) && DECL_INITIAL(decl) && DECL_INITIAL(decl) != error_mark_node)
            operands.push_back(visit(DECL_INITIAL(decl)));
        add(Kind::Define, decl, std::move(operands));
        if (DECL_ARTIFICIAL(decl)) {
            expanded_location brace = expand_location_to_spelling_point(DECL_SOURCE_LOCATION(decl));
            syntax.nodes.back().span = span_between(brace, brace);
        }
        if (VAR_P(decl) || !DECL_SAVED_TREE(decl) || !DECL_RESULT(decl)) return last();
        operands = {last(), name(DECL_RESULT(decl))};
        for (tree param = DECL_ARGUMENTS(decl); param; param = DECL_CHAIN(param))
            operands.push_back(name(param));
        operands.push_back(visit(DECL_SAVED_TREE(decl)));
        return add(Kind::Function, decl, std::move(operands)), last();
    }

    void aggregate(tree constructor) {
        Operands elements;
        unsigned position;
        tree index, value;
        FOR_EACH_CONSTRUCTOR_ELT (CONSTRUCTOR_ELTS(constructor), position, index, value) {
            wire::Node &element = add(Kind::Element, value, {visit(value)});
            if (index && TREE_CODE(index) == FIELD_DECL) element.value = position_of(index);
            elements.push_back(last());
        }
        add(Kind::Aggregate, constructor, std::move(elements));
    }

    void assembly(tree statement) {
        Operands operands;
        for (tree list : {ASM_OUTPUTS(statement), ASM_INPUTS(statement)})
            for (; list; list = TREE_CHAIN(list)) {
                tree constraint = TREE_VALUE(TREE_PURPOSE(list));
                add(Kind::Element, TREE_VALUE(list), {visit(TREE_VALUE(list))}).text =
                    TREE_STRING_POINTER(constraint);
                operands.push_back(last());
            }
        add(Kind::Asm, statement, std::move(operands)).text = bytes_of(ASM_STRING(statement));
    }
};

} // namespace sidepass
