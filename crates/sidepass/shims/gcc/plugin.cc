// The GCC shim: a plugin that lets passes in another process read and edit GIMPLE. This unit
// starts it, follows the compile, and reads the program.
//
// OFFERS: NAMED_PLACES PARSER_EVENTS PASS_EVENTS PRAGMAS ATTRIBUTES SYSTEM_HEADERS

#include "events.h"
#include "parts.h"
#include "stages.h"

#define EXPORTED __attribute__((visibility("default")))

// GCC loads only plugins that declare this. Both of sidepass's licences allow it.
EXPORTED int plugin_is_GPL_compatible;

namespace sidepass {
namespace {

// How many of the driver's options start like this, after the dash. It lists them all, each in
// single quotes.
size_t count_driver_options(const std::string &start) {
    const char *variable = getenv("COLLECT_GCC_OPTIONS");
    std::string options = std::string(" ") + (variable ? variable : "");
    size_t count = 0;
    for (size_t at = 0; (at = options.find(" '-" + start, at)) != options.npos; at++) count++;
    return count;
}

bool is_linked_by_another_command() {
    return count_driver_options("c'") || count_driver_options("S'") || count_driver_options("r'");
}

// With -g or -flto GCC records its switches in the object, where ours must not go.
void hide_own_switches(const char *path) {
    // The driver adds -iplugindir to any command that has a plugin.
    bool is_only_plugin =
        count_driver_options("fplugin=") == 1 && count_driver_options("iplugindir") == 0;
    for (unsigned index = 0; index < save_decoded_options_count; index++) {
        cl_decoded_option &option = save_decoded_options[index];
        bool is_ours = (option.opt_index == OPT_fplugin_ && !strcmp(option.arg, path)) ||
                       (option.opt_index == OPT_fplugin_arg_ &&
                        !strncmp(option.arg, "sidepass-", strlen("sidepass-"))) ||
                       (option.opt_index == OPT_iplugindir_ && is_only_plugin);
        if (is_ours) option.opt_index = OPT_SPECIAL_ignore;
    }
}

// It is never destroyed, since GCC may exit from anywhere.
class Plugin {
  public:
    explicit Plugin(const char *setup)
        : session(host, setup), stages(host, session), events(host.program, session) {
        // A fatal error skips every callback, and the servers may still have dumps to write.
        on_exit([](int, void *session) { static_cast<Session *>(session)->close(); }, &session);
        add_part(new_front_end, wire::abilities::Layout);
        add_part(new_whole_unit, wire::abilities::WholeUnit);
        on<&Plugin::start_unit>(PLUGIN_START_UNIT, this);
        on<&Plugin::finish_declaration>(PLUGIN_FINISH_DECL, this);
        on<&Plugin::before_each_pass>(PLUGIN_PASS_EXECUTION, this);
        on<&Plugin::after_ipa>(PLUGIN_ALL_IPA_PASSES_END, this);
        on<&Plugin::after_function>(PLUGIN_ALL_PASSES_END, this);
        on<&Plugin::mark_roots>(PLUGIN_GGC_MARKING, this);
        on<&Plugin::finish_unit>(PLUGIN_FINISH_UNIT, this);
        // With errors or -fsyntax-only, GCC never finishes the unit.
        on<&Plugin::finish_unit>(PLUGIN_FINISH, this);
    }

  private:
    GccHost host;
    Session session;
    Stages stages;
    Events events;
    bool has_finished = false;

    void add_part(Part *(*make)(Program &, Session &), u32 ability) {
        if (!(session.setup.abilities & ability)) return;
        require(make, missing_part);
        host.parts.push_back(make(host.program, session));
    }

    void start_unit(void *) {
        events.unit_has_begun = true;
        stages.end_those_of_compile_time();
        session.begin_unit();
    }

    void finish_declaration(void *decl) {
        host.program.symbols.note_prototype(static_cast<tree>(decl));
    }

    void finish_unit(void *) {
        if (!events.unit_has_begun || std::exchange(has_finished, true)) return;
        if (seen_error()) return session.close();
        events.leave_pass();
        session.finish();
    }

    void before_each_pass(void *pass) {
        // Each of GCC's pipelines for a function starts with this pass.
        if (host.program.has_demoted_a_function && cfun &&
            !strcmp(static_cast<opt_pass *>(pass)->name, "fixup_cfg"))
            refresh_calls(host.program);
    }

    void after_ipa(void *) {
        if (flag_generate_lto && !flag_fat_lto_objects && !in_lto_p &&
            is_linked_by_another_command())
            stages.count_those_left_for_link_time();
    }

    void after_function(void *) { stages.count_unreached(); }

    void mark_roots(void *) {
        for (tree node : roots()) gt_ggc_mx_tree_node(node);
    }
};

void install(const plugin_name_args &plugin) {
    require(plugin.argc == 1 && plugin.argv[0].value,
            "the shim needs one setup; take its flags, once, from 'sidepass flags'");
    hide_own_switches(plugin.full_name);
    new Plugin(plugin.argv[0].value);
}

// The words of a configure command, less those with a path: conda rewrites these in the headers.
std::string without_paths(std::string_view command) {
    std::string rest;
    for (size_t start = 0, end; start < command.size(); start = end + 1) {
        end = std::min(command.find(' ', start), command.size());
        if (std::string_view word = command.substr(start, end - start); word.find('/') == word.npos)
            rest += word;
    }
    return rest;
}

bool was_built_for(plugin_gcc_version running) {
    if (without_paths(running.configuration_arguments) !=
        without_paths(gcc_version.configuration_arguments))
        return false;
    running.configuration_arguments = gcc_version.configuration_arguments;
    return plugin_default_version_check(&running, &gcc_version);
}

} // namespace
} // namespace sidepass

EXPORTED int plugin_init(plugin_name_args *plugin, plugin_gcc_version *version) {
    if (!sidepass::was_built_for(*version))
        fatal_error(UNKNOWN_LOCATION, "%s",
                    "the sidepass shim was built for another GCC; run 'sidepass flags' again");
    try {
        sidepass::install(*plugin);
    } catch (const sidepass::Refusal &refusal) {
        fatal_error(UNKNOWN_LOCATION, "sidepass: %s", refusal.reason.c_str());
    }
    return 0;
}
