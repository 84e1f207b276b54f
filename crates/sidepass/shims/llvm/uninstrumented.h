// Which functions must not be instrumented.
#pragma once

#include "llvm.h"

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

// It is worked out before LLVM's own passes run.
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

} // namespace sidepass
