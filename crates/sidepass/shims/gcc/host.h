// GCC as the session's host: it describes the unit, answers queries and reports errors.
#pragma once

#include "create.h"
#include "function.h"
#include "layout.h"

namespace sidepass {

class GccHost final : public Host {
  public:
    Program program;
    Creator creator{program};
    Layouts layouts;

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

    void answer(const wire::Query &query, size_t, HostFunction *current, Writer &out) override {
        function = static_cast<GccFunction *>(current);
        query.visit([&](const auto &asked) { out.put(this->answer_to(asked)); });
    }

    void error(const wire::Location &place, const std::string &message,
               const std::vector<std::string> &notes) override {
        auto_diagnostic_group group;
        error_at(location_from(place), "%s", message.c_str());
        for (const std::string &note : notes) inform(UNKNOWN_LOCATION, "%s", note.c_str());
    }

  private:
    struct Nothing {};
    GccFunction *function = nullptr;

    void require_function() const {
        require(function, "that can be asked only about the function that the pass is running on");
    }

    GccFunction &current_function() const {
        require_function();
        return *function;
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
        return current_function().may_share_object(asked.first, asked.second);
    }
    wire::Declaration answer_to(const wire::query::Describe &asked) {
        return program.describe(program.symbols.find(asked.symbol));
    }
    std::vector<wire::Declaration> answer_to(const wire::query::Locals &) {
        require_function();
        return program.locals(cfun);
    }
    std::vector<wire::Declaration> answer_to(const wire::query::Globals &) {
        return program.globals();
    }
    std::optional<wire::Constant> answer_to(const wire::query::Initializer &asked) {
        return program.initializer(program.symbols.find(asked.symbol));
    }
    wire::SourceType answer_to(const wire::query::Type &asked) {
        return program.describe_type(program.type_with(asked.ty));
    }
    std::vector<wire::CallNode> answer_to(const wire::query::CallGraph &) {
        return program.call_graph();
    }

    std::string answer_to(const wire::query::DeclareFunction &asked) {
        creator.declare(asked);
        return asked.name;
    }
    std::string answer_to(const wire::query::CreateGlobal &asked) {
        return program.symbols.name_of(creator.global(asked.global));
    }
    std::string answer_to(const wire::query::CreateLocal &asked) {
        require_function();
        return program.symbols.name_of(creator.local(asked));
    }
    Nothing answer_to(const wire::query::CreateConstructor &asked) {
        creator.constructor(asked);
        return {};
    }
    wire::TypeId answer_to(const wire::query::CreateType &asked) {
        return program.id_of(creator.type(asked.shape));
    }
    wire::TypeId answer_to(const wire::query::CreateStruct &asked) {
        return program.id_of(creator.record(asked));
    }

    wire::Definition answer_to(const wire::query::Definition &asked) {
        tree type = TYPE_MAIN_VARIANT(program.type_with(asked.ty));
        require(RECORD_OR_UNION_TYPE_P(type), "only a struct or a union has a definition");
        return {program.id_of(type), TYPE_NAME(type) ? text_of(TYPE_IDENTIFIER(type)) : "",
                layouts.flags_of(type)};
    }
    Nothing answer_to(const wire::query::ReorderFields &asked) {
        return layouts.reorder(program.type_with(asked.ty), asked.order), Nothing{};
    }
    Nothing answer_to(const wire::query::AppendAssembly &asked) {
        require(is_parsing() && !in_lto_p, "assembly can be added only until the source is parsed");
        symtab->finalize_toplevel_asm(build_string(asked.text.size(), asked.text.data()));
        return {};
    }

    Nothing answer_to(const wire::query::Diagnose &asked) {
        location_t place = location_from(asked.location);
        // GCC has no number for a place that a pass has made up.
        bool needs_words = place == UNKNOWN_LOCATION && asked.location.line != 0;
        std::string message = (needs_words ? asked.location.text() + ": " : "") + asked.message;
        if (asked.is_error)
            error_at(place, "%s", message.c_str());
        else
            warning_at(place, 0, "%s", message.c_str());
        return {};
    }
};

// A plugin is loaded once, and GCC's callbacks are plain functions. Neither is ever destroyed,
// since GCC may exit from anywhere.
inline GccHost *host;
inline Session *session;

template <void (*Handler)(void *)> void on(plugin_event event) {
    register_callback("sidepass", event, [](void *data, void *) { Handler(data); }, nullptr);
}

} // namespace sidepass
