// The LLVM shim: a pass plugin that lets passes in another process read and edit LLVM IR. This unit
// starts it, follows the compile, and reads the program.
//
// Every stage is in the pipeline that Clang runs at compile time, also under LTO. So each pass sees
// each function once, and the linker needs no plugin.

#include "pass_builder.h"

#include <llvm/Analysis/GlobalsModRef.h>

#include "host.h"
#include "parts.h"
#include "traces.h"

namespace sidepass {
namespace {

cl::opt<std::string> setup_flag("sidepass-setup", cl::Hidden);
// If Clang marks the functions that may be instrumented: "drop" if it does so only for us, else
// "keep".
cl::opt<std::string> marks("sidepass-marks", cl::Hidden);
// Clang was asked for debug info, or for lines, only for the passes' sake.
cl::opt<bool> drops_debug_info("sidepass-drop-debug-info", cl::Hidden);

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

class Compile : public std::enable_shared_from_this<Compile> {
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
            host->analyses =
                &manager.getResult<FunctionAnalysisManagerModuleProxy>(module).getManager();
            host->program.is_after_ipa = stage > Stage::Early;
            if (stage == Stage::Early) run_early();
            if (stage == Stage::Loop) run_loop(optimizes);
            if (stage == Stage::Late) run_late();
            host->additions->keep_globals();
            note_change();
            if (has_changed && stage == Stage::Early) host->additions->drop_unused_literals();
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
    std::vector<wire::Event> parsed;
    ModuleAnalysisManager *analyses = nullptr;
    bool has_changed = false, debug_info_is_ours = false;
    // The dialect cannot say that threads must reach an op together.
    bool is_for_gpu = false;

    void start(Module &module) {
        has_changed = traces::hide_own_flags(module);
        debug_info_is_ours = drops_debug_info && !traces::build_needs_debug_info(module);
        if (debug_info_is_ours) has_changed |= traces::forget_openmp_places(module);
        Triple triple = target_of(module);
        is_for_gpu = triple.isNVPTX() || triple.isAMDGPU() || triple.isSPIR() || triple.isSPIRV();
        host = std::make_unique<LlvmHost>(module);
        session = std::make_unique<Session>(*host, setup_text());
        for (size_t pass = 0; is_for_gpu && pass < session->setup.passes.size(); pass++)
            session->end(pass);
        host->uninstrumented.add_resolvers(module);
        if (!marks.empty()) host->uninstrumented.add_unmarked(module, marks == "drop");
        if (session->setup.abilities & wire::abilities::WholeUnit) {
            require(new_whole_unit, missing_part);
            host->parts.emplace_back(new_whole_unit(host->program));
        }
        if (session->setup.abilities & wire::abilities::Attributes) {
            require(read_front_end, missing_part);
            parsed = read_front_end(host->program);
        }
    }

    void run_early() {
        session->begin_unit();
        for (const wire::Event &event : parsed) session->notify_registered(event);
        offer_all(passes_at<wire::placement::Early>());
        for (size_t pass = 0; pass < session->setup.passes.size(); pass++) {
            if (session->is_at<wire::placement::Unit>(pass))
                for (Function *function : callees_first(functions())) offer(pass, *function);
            session->run_unit(pass);
        }
        for (size_t pass = 0; pass < session->setup.passes.size(); pass++) {
            bool is_late = session->is_at<wire::placement::Loop>(pass) ||
                           session->is_at<wire::placement::Late>(pass);
            if (!is_late &&
                !(session->setup.passes[pass].events & (wire::events::Ipa | wire::events::Frame)))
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
        if (session->wants(wire::events::Frame))
            watch_frames(host->program, *session,
                         [self = shared_from_this()] { self->session->finish(); });
        else
            session->finish();
        if (debug_info_is_ours) traces::drop_debug_info(host->program.module);
        has_changed |= debug_info_is_ours;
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
            if (!function.isDeclaration() && !function.hasFnAttribute(made_by_a_pass))
                found.push_back(&function);
        return found;
    }

    void offer_all(const std::vector<size_t> &passes) {
        for (Function *function : functions())
            for (size_t pass : passes) offer(pass, *function);
    }

    void offer(size_t pass, Function &function) {
        if (is_for_gpu) return session->skip(pass, "passes do not run on the code for a GPU");
        session->run(pass, *host->open(function));
        note_change();
    }

    // LLVM keeps its summary of what each function does to globals unless it is told not to.
    void note_change() {
        if (!std::exchange(host->program.has_changed, false)) return;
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

const std::string &setup_text() { return setup_flag.getValue(); }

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
