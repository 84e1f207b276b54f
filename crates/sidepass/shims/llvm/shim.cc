// The LLVM shim: a pass plugin that lets passes in another process read and edit LLVM IR.
// This file includes the rest of its folder.
//
// Every stage is in the pipeline that Clang runs at compile time, also under LTO. So each pass sees
// each function once, and the linker needs no plugin.

#include <memory>

#include "host.h"

namespace sidepass {
namespace {

cl::opt<std::string> setup_flag("sidepass-setup", cl::Hidden);
// If Clang marks the functions that may be instrumented: "drop" if it does so only for us, else
// "keep".
cl::opt<std::string> marks("sidepass-marks", cl::Hidden);
// Clang makes debug info only for the passes' sake, so it must not reach the object.
cl::opt<bool> debug_info_is_ours("sidepass-drop-debug-info", cl::Hidden);

// A postorder of the direct calls among these functions.
std::vector<Function *> callees_first(const std::vector<Function *> &functions) {
    enum : u32 { Foreign, Unseen, Entered, Placed };
    Numbers states;
    for (Function *function : functions) states[function] = Unseen;
    std::vector<Function *> order, pending(functions.rbegin(), functions.rend());
    while (!pending.empty()) {
        Function *function = pending.back();
        if (states[function] != Unseen) {
            if (std::exchange(states[function], Placed) == Entered) order.push_back(function);
            pending.pop_back();
            continue;
        }
        states[function] = Entered;
        for (Function *callee : direct_callees(*function))
            if (states.lookup(callee) == Unseen) pending.push_back(callee);
    }
    return order;
}

enum class Stage { Start, Early, Loop, Late, Done };

class Compile {
  public:
    // Each stage runs once, although the pipeline for fat LTO objects passes some of them twice.
    PreservedAnalyses reach(Stage stage, Module &module, ModuleAnalysisManager &manager,
                            bool optimizes) {
        if (stage != next) return PreservedAnalyses::all();
        next = Stage(int(stage) + 1);
        analyses = &manager;
        has_changed = false;
        try {
            if (stage == Stage::Start) start(module);
            if (stage == Stage::Early) run_early();
            if (stage == Stage::Loop) run_loop(optimizes);
            if (stage == Stage::Late) run_late();
            host->creator.keep_globals();
        } catch (const Refusal &refusal) {
            host->error({}, "sidepass: " + refusal.reason, {});
            next = Stage::Done;
        }
        return has_changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
    }

  private:
    Stage next = Stage::Start;
    std::unique_ptr<LlvmHost> host;
    std::unique_ptr<Session> session;
    Uninstrumented uninstrumented;
    ModuleAnalysisManager *analyses = nullptr;
    bool has_changed = false;

    void start(Module &module) {
        host = std::make_unique<LlvmHost>(module);
        session = std::make_unique<Session>(*host, setup_flag.getValue());
        uninstrumented.add_resolvers(module);
        if (!marks.empty()) uninstrumented.add_unmarked(module, marks == "drop");
    }

    void run_early() {
        session->begin_unit();
        offer_all(passes_at<wire::placement::Early>());
        for (size_t pass : passes_at<wire::placement::Unit>())
            for (Function *function : callees_first(functions())) offer(pass, *function);
        for (size_t pass = 0; pass < session->setup.passes.size(); pass++) {
            bool is_late = session->is_at<wire::placement::Loop>(pass) ||
                           session->is_at<wire::placement::Late>(pass);
            if (!is_late && !(session->setup.passes[pass].events & wire::events::Ipa))
                session->end(pass);
        }
        session->broadcast(wire::events::Ipa, wire::event::BeforeIpa{});
    }

    void run_loop(bool optimizes) {
        session->broadcast(wire::events::Ipa, wire::event::AfterIpa{});
        for (Function *function : functions())
            for (size_t pass : passes_at<wire::placement::Loop>()) {
                if (optimizes && !function->hasOptNone())
                    offer(pass, *function);
                else
                    session->skip(pass, optimizes ? "the function is marked optnone"
                                                  : "Clang runs no loop passes at -O0");
            }
    }

    void run_late() {
        offer_all(passes_at<wire::placement::Late>());
        session->finish();
        if (debug_info_is_ours) has_changed |= StripDebugInfo(host->program.module);
    }

    template <class Placement> std::vector<size_t> passes_at() const {
        std::vector<size_t> passes;
        for (size_t pass = 0; pass < session->setup.passes.size(); pass++)
            if (session->is_at<Placement>(pass)) passes.push_back(pass);
        return passes;
    }

    std::vector<Function *> functions() const {
        std::vector<Function *> found;
        for (Function &function : host->program.module)
            if (!function.isDeclaration() && !function.hasFnAttribute(Creator::made_by_a_pass))
                found.push_back(&function);
        return found;
    }

    void offer_all(const std::vector<size_t> &passes) {
        for (Function *function : functions())
            for (size_t pass : passes) offer(pass, *function);
    }

    void offer(size_t pass, Function &function) {
        Module &module = host->program.module;
        FunctionAnalysisManager &manager =
            analyses->getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
        LlvmFunction subject(host->program, function, manager, uninstrumented.contains(function));
        host->function = &subject;
        if (session->run(pass, subject)) note_change();
        if (subject.rejection) {
            host->error(subject.location(), subject.rejection->first,
                        {subject.rejection->second, "rerun with --dump-ir DIR to see the edit"});
            session->close();
        }
        host->function = nullptr;
    }

    // LLVM keeps its summary of what each function does to globals unless it is told not to.
    void note_change() {
        has_changed = true;
        if (!analyses->getCachedResult<GlobalsAA>(host->program.module)) return;
        PreservedAnalyses others = PreservedAnalyses::all();
        others.abandon<GlobalsAA>();
        analyses->invalidate(host->program.module, others);
    }
};

struct SidepassStage : PassInfoMixin<SidepassStage> {
    std::shared_ptr<Compile> compile;
    Stage stage;
    bool optimizes;

    PreservedAnalyses run(Module &module, ModuleAnalysisManager &analyses) {
        return compile->reach(stage, module, analyses, optimizes);
    }
    static bool isRequired() { return true; }
};

void add_stages(PassBuilder &builder) {
    // A linker that is handed the plugin gets no setup.
    if (setup_flag.empty()) return;
    auto adder = [compile = std::make_shared<Compile>()](Stage stage) {
        return [=](ModulePassManager &passes, OptimizationLevel level, auto...) {
            passes.addPass(SidepassStage{{}, compile, stage, level != OptimizationLevel::O0});
        };
    };
    builder.registerPipelineStartEPCallback(adder(Stage::Start));
    // Locals have become SSA values, and nothing is inlined yet.
    builder.registerPipelineEarlySimplificationEPCallback(adder(Stage::Early));
    // The first place after all inlining. Vectorizing and unrolling come later.
    builder.registerOptimizerEarlyEPCallback(adder(Stage::Loop));
    builder.registerOptimizerLastEPCallback(adder(Stage::Late));
}

} // namespace
} // namespace sidepass

extern "C" __attribute__((visibility("default"))) llvm::PassPluginLibraryInfo
llvmGetPassPluginInfo() {
    llvm::PassPluginLibraryInfo info{};
    info.APIVersion = LLVM_PLUGIN_API_VERSION;
    info.PluginName = "sidepass";
    info.PluginVersion = LLVM_VERSION_STRING;
    info.RegisterPassBuilderCallbacks = sidepass::add_stages;
    return info;
}
