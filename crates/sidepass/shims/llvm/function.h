// One function, as the session sees it: its snapshot, its edits and its alias answers.
#pragma once

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/Analysis/BlockFrequencyInfo.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LazyValueInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Support/KnownBits.h>

#include "edit.h"
#include "snapshot.h"

namespace sidepass {

class LlvmFunction final : public HostFunction {
  public:
    LlvmFunction(Program &program, Function &function, FunctionAnalysisManager &analyses,
                 bool avoids_instruments)
        : function(function), locals(program, function), program(program), analyses(analyses),
          avoids_instruments(avoids_instruments) {}

    Function &function;
    Locals locals;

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

    bool is_frozen() const override { return false; }

    wire::Snapshot snapshot(Strings &strings, u64 version) override {
        numbered.version = version;
        wire::Snapshot snapshot;
        snapshot.symbol = symbol_of(function);
        snapshot.name = name();
        snapshot.flags = flags();
        snapshot.pointer_bits = program.module.getDataLayout().getPointerSizeInBits();
        snapshot.vector_bytes = widest_vector();
        // No port of Linux has a smaller page. On bare metal, protection may be finer.
        snapshot.page_bytes = target_of(program.module).isOSLinux() ? 4096 : 0;
        SnapshotWriter(program, locals, strings, snapshot, numbered).write_body(function);
        return snapshot;
    }

    void check(const wire::Script &script) override {
        check_script({program, locals, function, numbered, script});
    }

    void apply(const wire::Script &script, const std::string &blame) override {
        program.has_changed = true;
        analyses.invalidate(function, PreservedAnalyses::none());
        try {
            apply_script({program, locals, function, numbered, script});
        } catch (const Refusal &refusal) {
            reject(blame, refusal.reason);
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

    std::optional<wire::ValueFacts> facts_of(u32 number) {
        require(number < numbered.values.size(), "there is no such value");
        Value *value = numbered.values[number];
        if (!value || !is_plain_int(value->getType())) return std::nullopt;
        auto place = dyn_cast<Instruction>(value);
        ConstantRange range = analyses.getResult<LazyValueAnalysis>(function).getConstantRange(
            value, place ? place : &function.front().front(), false);
        KnownBits bits = computeKnownBits(value, program.module.getDataLayout());
        if (range.isEmptySet() || bits.hasConflict()) return std::nullopt;
        bool is_signed = range.isWrappedSet();
        return facts_from(
            bits.getBitWidth(), is_signed,
            is_signed ? signed_bits_of(range.getSignedMin()) : bits_of(range.getUnsignedMin()),
            is_signed ? signed_bits_of(range.getSignedMax()) : bits_of(range.getUnsignedMax()),
            bits_of(bits.Zero), bits_of(bits.One));
    }

    std::vector<wire::Frequency> frequencies() {
        BlockFrequencyInfo &known = analyses.getResult<BlockFrequencyAnalysis>(function);
        u128 entry = known.getEntryFreq().getFrequency();
        std::vector<wire::Frequency> all;
        for (BasicBlock *block : numbered.blocks) {
            u128 rate = (u128(known.getBlockFreq(block).getFrequency()) * 1000 + entry / 2) / entry;
            all.push_back({u64(std::min<u128>(rate, ~u64(0))), known.getBlockProfileCount(block)});
        }
        return all;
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
               !function.doesNotThrow() * flag::MayThrow |
               has(Attribute::AlwaysInline) * flag::AlwaysInline |
               is_never_inlined * flag::NeverInline | program.is_sanitized * flag::Sanitized |
               function.hasOptSize() * flag::OptimizeSize |
               avoids_instruments * flag::NoInstrument |
               program.module.getDataLayout().isBigEndian() * flag::BigEndian |
               is_artificial * flag::Artificial | has_byte_shuffle(function) * flag::ByteShuffle;
    }

    u32 widest_vector() const {
        if (function.hasFnAttribute(Attribute::NoImplicitFloat) ||
            function.getFnAttribute("use-soft-float").getValueAsString() == "true")
            return 0;
        auto has = [&](const char *feature) { return has_feature(function, feature); };
        return has("avx2") ? 32 : has("sse2") || has("neon") || has("altivec") ? 16 : 0;
    }

    void verify_or_reject(const std::string &blame) {
        std::string complaint;
        raw_string_ostream out(complaint);
        if (verifyFunction(function, &out)) reject(blame, StringRef(complaint).trim().str());
    }

    // LLVM goes on after an error, and its passes would crash on the broken body.
    [[noreturn]] void reject(const std::string &blame, const std::string &reason) {
        DISubprogram *source = function.getSubprogram();
        function.dropAllReferences();
        function.setSubprogram(source);
        new UnreachableInst(function.getContext(),
                            BasicBlock::Create(function.getContext(), "", &function));
        program.has_changed = true;
        throw Rejection{blame, reason};
    }
};

} // namespace sidepass
