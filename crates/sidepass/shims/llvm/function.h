// One function, as the session sees it: its snapshot, its edits and its alias answers.
#pragma once

#include "apply.h"

namespace sidepass {

inline std::vector<Function *> direct_callees(Function &function) {
    std::vector<Function *> callees;
    for (BasicBlock &block : function)
        for (Instruction &instruction : block)
            if (auto call = dyn_cast<CallBase>(&instruction))
                if (auto callee =
                        dyn_cast<Function>(call->getCalledOperand()->stripPointerCastsAndAliases()))
                    callees.push_back(callee);
    return callees;
}

// The functions that must not be instrumented. It is worked out before LLVM's own passes run.
class Uninstrumented {
  public:
    void add(const Function &function) { symbols.try_emplace(symbol_of(function)); }
    bool contains(const Function &function) const {
        return symbols.count(symbol_of(function)) || symbols.count(original_symbol(function));
    }

    // An ifunc resolver, and all that it calls, may run before the program is relocated.
    void add_resolvers(Module &module) {
        std::vector<Function *> pending;
        Numbers seen;
        for (GlobalIFunc &ifunc : module.ifuncs()) pending.push_back(ifunc.getResolverFunction());
        while (!pending.empty()) {
            Function *function = pending.back();
            pending.pop_back();
            if (!function || !seen.try_emplace(function).second) continue;
            add(*function);
            for (Function *callee : direct_callees(*function)) pending.push_back(callee);
        }
    }

    // LLVM IR has no `no_instrument_function`. So Clang is asked to mark all other functions for a
    // hook of its own, and the marks are taken off again here.
    void add_unmarked(Module &module, bool marks_are_ours) {
        constexpr const char *mark = "instrument-function-entry-inlined";
        for (Function &function : module) {
            if (!function.isDeclaration() && !function.hasFnAttribute(mark) &&
                !function.hasFnAttribute("instrument-function-entry"))
                add(function);
            if (marks_are_ours &&
                function.getFnAttribute(mark).getValueAsString() == "__cyg_profile_func_enter_bare")
                function.removeFnAttr(mark);
        }
    }

  private:
    Names symbols;
};

class LlvmFunction final : public HostFunction {
  public:
    LlvmFunction(Program &program, Function &function, FunctionAnalysisManager &analyses,
                 bool avoids_instruments)
        : function(function), locals(program, function), program(program), analyses(analyses),
          avoids_instruments(avoids_instruments) {}

    Function &function;
    Locals locals;
    // The error and its reason, if LLVM rejects the function. Its body is then gone, and the
    // compile must fail.
    std::optional<std::pair<std::string, std::string>> rejection;

    std::string name() const override { return source_name(function); }
    wire::Location location() const override {
        return location_of(function.getSubprogram(), program.module);
    }

    bool has_loop() const override {
        SmallVector<std::pair<const BasicBlock *, const BasicBlock *>, 8> back_edges;
        FindFunctionBackedges(function, back_edges);
        return !back_edges.empty();
    }

    const char *reason_to_skip() const override {
        if (program.is_annotated(function, "sidepass_skip")) return "marked sidepass_skip";
        if (function.hasFnAttribute(Attribute::Naked)) return "naked";
        // New code on the path that suspends it could touch a frame that is already freed.
        if (function.isPresplitCoroutine()) return "a coroutine that is not split yet";
        auto is_funclet = [](const BasicBlock &block) {
            return block.isEHPad() && !block.isLandingPad();
        };
        return function.hasPersonalityFn() && any_of(function, is_funclet)
                   ? "it has Windows or WebAssembly exception handlers"
                   : nullptr;
    }

    wire::Snapshot snapshot(Strings &strings) override {
        Triple target(program.module.getTargetTriple());
        wire::Snapshot snapshot;
        snapshot.symbol = symbol_of(function);
        snapshot.name = name();
        snapshot.flags = flags();
        snapshot.pointer_bits = program.module.getDataLayout().getPointerSizeInBits();
        snapshot.vector_bytes = widest_vector();
        // No port of Linux has a smaller page. On bare metal, protection may be finer.
        snapshot.page_bytes = target.isOSLinux() ? 4096 : 0;
        SnapshotWriter(program, locals, strings, snapshot, numbered).write_body(function);
        return snapshot;
    }

    void check(const wire::Script &script) override {
        Applier(program, locals, function, numbered, script).check();
    }

    void apply(const wire::Script &script, const std::string &blame) override {
        analyses.invalidate(function, PreservedAnalyses::none());
        try {
            Applier(program, locals, function, numbered, script).run();
        } catch (const Refusal &refusal) {
            return reject(blame, refusal.reason);
        }
        verify_or_reject(blame);
    }

    void verify() override {
        verify_or_reject("LLVM's verifier rejects function '" + name() +
                         "', which no pass has changed");
    }

    bool may_alias(u32 access_op, u32 other_op) {
        Instruction *access = instruction_of(access_op), *other = instruction_of(other_op);
        if (!access || !other || !(isa<LoadInst>(access) || isa<StoreInst>(access))) return true;
        MemoryLocation touched = *MemoryLocation::getOrNone(access);
        // The scopes of an inlined `restrict` hold within one call, and so not across a loop.
        touched.AATags.Scope = touched.AATags.NoAlias = nullptr;
        ModRefInfo effect = aliases().getModRefInfo(other, touched);
        return isa<StoreInst>(access) || isa<LoadInst>(other) ? isModOrRefSet(effect)
                                                              : isModSet(effect);
    }

    Value *pointer_with(u32 value) const {
        require(value < numbered.values.size(), "there is no such value");
        Value *found = numbered.values[value];
        return found && found->getType()->isPointerTy() ? found : nullptr;
    }

    // Null is any pointer.
    bool may_share_object(const Value *first, const Value *second) {
        return !first || !second ||
               !aliases().isNoAlias(MemoryLocation::getBeforeOrAfter(first),
                                    MemoryLocation::getBeforeOrAfter(second));
    }

  private:
    Program &program;
    FunctionAnalysisManager &analyses;
    bool avoids_instruments;
    Numbered numbered;

    AAResults &aliases() { return analyses.getResult<AAManager>(function); }

    Instruction *instruction_of(u32 op) const {
        require(op < numbered.ops.size(), "there is no such op");
        return numbered.ops[op].instruction;
    }

    u32 flags() const {
        auto has = [&](auto... kinds) { return (function.hasFnAttribute(kinds) || ...); };
        // At -O0 Clang marks every function as not to be inlined.
        bool is_never_inlined = has(Attribute::NoInline) && !has(Attribute::OptimizeNone);
        bool is_artificial = function.getName().starts_with("__cxx_global_") ||
                             function.getName().starts_with("_GLOBAL__") ||
                             function.getName().starts_with("__clang_");
        return has(Attribute::InlineHint) * flag::DeclaredInline |
               has(Attribute::AlwaysInline) * flag::AlwaysInline |
               is_never_inlined * flag::NeverInline | program.is_sanitized * flag::Sanitized |
               function.hasOptSize() * flag::OptimizeSize |
               avoids_instruments * flag::NoInstrument |
               program.module.getDataLayout().isBigEndian() * flag::BigEndian |
               is_artificial * flag::Artificial;
    }

    // Clang lists every feature that is on, also those that others imply.
    u32 widest_vector() const {
        if (function.hasFnAttribute(Attribute::NoImplicitFloat) ||
            function.getFnAttribute("use-soft-float").getValueAsString() == "true")
            return 0;
        std::string features =
            "," + function.getFnAttribute("target-features").getValueAsString().str() + ",";
        auto has = [&](const char *feature) {
            return features.find(std::string(",+") + feature + ",") != features.npos;
        };
        return has("avx2") ? 32 : has("sse2") || has("neon") || has("altivec") ? 16 : 0;
    }

    void verify_or_reject(const std::string &blame) {
        std::string complaint;
        raw_string_ostream out(complaint);
        if (verifyFunction(function, &out)) reject(blame, StringRef(complaint).trim().str());
    }

    // LLVM goes on after an error, and its passes would crash on the broken body.
    void reject(const std::string &blame, const std::string &reason) {
        rejection = {blame, reason};
        DISubprogram *source = function.getSubprogram();
        function.dropAllReferences();
        function.setSubprogram(source);
        new UnreachableInst(function.getContext(),
                            BasicBlock::Create(function.getContext(), "", &function));
    }
};

} // namespace sidepass
