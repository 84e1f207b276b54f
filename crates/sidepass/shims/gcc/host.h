// GCC as the session's host: it describes the unit, answers queries and reports errors.
#pragma once

#include "function.h"

namespace sidepass {

inline bool has_body(cgraph_node *node) {
    return node->has_gimple_body_p() && gimple_has_body_p(node->decl);
}

// Makes a function the current one while it lives.
struct Entered {
    explicit Entered(tree decl) { push_cfun(DECL_STRUCT_FUNCTION(decl)); }
    Entered(const Entered &) = delete;
    ~Entered() {
        free_dominance_info(CDI_DOMINATORS);
        pop_cfun();
    }
};

class GccHost final : public Host {
  public:
    Program program;
    Additions &additions = *new_additions(program);
    std::vector<Part *> parts = {&additions};

    wire::Unit unit() override {
        wire::Unit unit;
        unit.source = in_lto_p && dump_base_name ? dump_base_name
                      : main_input_filename      ? main_input_filename
                                                 : "";
        unit.host = std::string("gcc ") + gcc_version.basever;
        unit.language = lang_GNU_CXX() ? "C++" : lang_GNU_C() ? "C" : "";
        for (unsigned index = 0; index < save_decoded_options_count; index++)
            if (const cl_decoded_option &option = save_decoded_options[index];
                option.opt_index != OPT_SPECIAL_ignore)
                unit.command.push_back(option.orig_option_with_args_text);
        unit.is_link_time = in_lto_p;
        unit.is_whole_program = flag_whole_program;
        return unit;
    }

    void answer(const wire::Query &query, HostFunction *current, Writer &out) override {
        function = static_cast<GccFunction *>(current);
        require(function || !query.is<wire::query::CreateLocal>(), no_function);
        for (Part *part : parts)
            if (part->answer(query, out)) return;
        query.visit([&](const auto &asked) { out.put(this->answer_to(asked)); });
    }

    std::unique_ptr<HostFunction> open(const std::string &symbol) override {
        struct Opened final : Entered, GccFunction {
            Opened(tree decl, Program &program) : Entered(decl), GccFunction(program, Room::Any) {}
        };
        tree decl = program.symbols.find(symbol);
        cgraph_node *node = TREE_CODE(decl) == FUNCTION_DECL ? cgraph_node::get(decl) : nullptr;
        if (!node || !has_body(node) || !gimple_in_ssa_p(DECL_STRUCT_FUNCTION(decl)))
            return nullptr;
        return std::make_unique<Opened>(decl, program);
    }

    void error(const wire::Location &place, const std::string &message,
               const std::vector<std::string> &notes) override {
        auto_diagnostic_group group;
        error_at(location_from(place), "%s", message.c_str());
        for (const std::string &note : notes) inform(UNKNOWN_LOCATION, "%s", note.c_str());
    }

  private:
    GccFunction *function = nullptr;

    GccFunction &current_function() const {
        require(function, no_function);
        return *function;
    }

    template <class Query> Nothing answer_to(const Query &) {
        throw Refusal{"the pass has not said that it needs that"};
    }

    std::vector<u8> answer_to(const wire::query::MayAlias &asked) {
        std::vector<u8> answers;
        for (auto [access, other] : asked.pairs)
            answers.push_back(current_function().may_alias(access, other));
        return answers;
    }
    bool answer_to(const wire::query::MayPointTo &asked) {
        return current_function().may_point_to(asked.value, program.symbols.find(asked.symbol));
    }
    bool answer_to(const wire::query::MayShareObject &asked) {
        return current_function().may_share_object(asked.values.first, asked.values.second);
    }
    wire::Declaration answer_to(const wire::query::Declaration &asked) {
        return program.describe(program.symbols.find(asked.symbol));
    }
    std::vector<wire::Declaration> answer_to(const wire::query::Locals &) {
        current_function();
        return program.locals(cfun);
    }
    std::vector<wire::Declaration> answer_to(const wire::query::Globals &) {
        return program.globals();
    }
    std::optional<wire::Constant> answer_to(const wire::query::Initializer &asked) {
        return program.initializer(program.symbols.find(asked.symbol));
    }
    std::optional<std::string> answer_to(const wire::query::ConstantBytes &asked) {
        return Program::constant_bytes(program.symbols.find(asked.symbol));
    }
    wire::SourceType answer_to(const wire::query::Type &asked) {
        return program.describe_type(program.type_with(asked.ty));
    }
    std::vector<wire::CallNode> answer_to(const wire::query::CallGraph &) {
        return program.call_graph();
    }
    std::optional<wire::ValueFacts> answer_to(const wire::query::ValueFacts &asked) {
        return current_function().facts_of(asked.value);
    }
    wire::Definition answer_to(const wire::query::Definition &asked) {
        return program.definition_of(program.type_with(asked.ty));
    }
    std::vector<wire::NamedField> answer_to(const wire::query::NamedFields &) {
        return current_function().fields();
    }
    std::vector<wire::Frequency> answer_to(const wire::query::Frequencies &) {
        return current_function().frequencies();
    }
    std::pair<std::vector<wire::Ty>, std::optional<wire::Ty>>
    answer_to(const wire::query::Signature &asked) {
        return program.signature_of(program.symbols.find(asked.symbol));
    }

    Nothing answer_to(const wire::query::Diagnose &asked) {
        location_t place = location_from(asked.location);
        // GCC has no number for a place that a pass has made up.
        bool needs_words = place == UNKNOWN_LOCATION && asked.location.line != 0;
        std::string message = (needs_words ? text_of(asked.location) + ": " : "") + asked.message;
        if (asked.is_error)
            error_at(place, "%s", message.c_str());
        else
            warning_at(place, 0, "%s", message.c_str());
        return {};
    }
};

} // namespace sidepass
