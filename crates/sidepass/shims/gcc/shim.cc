// The GCC shim: a plugin that lets passes in another process read and edit GIMPLE.
// This file includes the rest of its folder.

#include "events.h"
#include "front_end.h"
#include "stages.h"

#define EXPORTED __attribute__((visibility("default")))

// GCC loads only plugins that declare this. Both of sidepass's licences allow it.
EXPORTED int plugin_is_GPL_compatible;

namespace sidepass {
namespace {

bool has_finished = false;

void start_unit(void *) {
    events::unit_has_begun = true;
    // Under LTO the early passes have had their turn at compile time.
    for (size_t pass = 0; pass < stages.size(); pass++)
        if (in_lto_p && (flag_wpa || !stages[pass].is_late)) session->end(pass);
    session->begin_unit();
}

void finish_unit(void *) {
    if (!events::unit_has_begun || std::exchange(has_finished, true)) return;
    if (seen_error()) return session->close();
    events::leave_pass();
    session->finish();
}

void before_each_pass(void *pass) {
    // Each of GCC's pipelines for a function starts with this pass.
    if (has_demoted_a_function && cfun && !strcmp(static_cast<opt_pass *>(pass)->name, "fixup_cfg"))
        refresh_calls();
}

void after_ipa(void *) {
    if (flag_generate_lto && !flag_fat_lto_objects && !in_lto_p) count_stages_left_for_link_time();
}

void after_function(void *) { count_unreached_stages(); }

void mark_roots(void *) {
    for (tree node : roots()) gt_ggc_mx_tree_node(node);
}

// With -g GCC records its switches in the object, where a path into a cache must not go.
void hide_own_switches(const char *path) {
    for (unsigned index = 0; index < save_decoded_options_count; index++) {
        cl_decoded_option &option = save_decoded_options[index];
        bool is_ours = (option.opt_index == OPT_fplugin_ && !strcmp(option.arg, path)) ||
                       (option.opt_index == OPT_fplugin_arg_ &&
                        !strncmp(option.arg, "sidepass-", strlen("sidepass-")));
        if (is_ours) option.opt_index = OPT_SPECIAL_ignore;
    }
}

void install(const plugin_name_args &plugin) {
    require(plugin.argc == 1 && plugin.argv[0].value,
            "the shim needs one setup; take its flags, once, from 'sidepass flags'");
    hide_own_switches(plugin.full_name);
    host = new GccHost;
    session = new Session(*host, plugin.argv[0].value);
    // A fatal error skips every callback, and the servers may still have dumps to write.
    atexit([] { session->close(); });
    Pipeline::install();
    events::install();
    front_end::install();
    on<start_unit>(PLUGIN_START_UNIT);
    on<before_each_pass>(PLUGIN_PASS_EXECUTION);
    on<after_ipa>(PLUGIN_ALL_IPA_PASSES_END);
    on<after_function>(PLUGIN_ALL_PASSES_END);
    on<mark_roots>(PLUGIN_GGC_MARKING);
    on<finish_unit>(PLUGIN_FINISH_UNIT);
    // With errors or -fsyntax-only, GCC never finishes the unit.
    on<finish_unit>(PLUGIN_FINISH);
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
