// Tells passes how much stack each function takes.
//
// A plugin cannot add to LLVM's code generator. That makes a remark on each frame, though, which
// goes to a handler that a plugin can wrap.
#pragma once

#include <llvm/CodeGen/MachineFrameInfo.h>
#include <llvm/CodeGen/MachineOptimizationRemarkEmitter.h>

#include "parts.h"

namespace sidepass {

class FrameWatcher final : public DiagnosticHandler {
  public:
    FrameWatcher(Program &program, Session &session, std::function<void()> finish)
        : program(program), session(session), finish(std::move(finish)),
          own(context.getDiagnosticHandler()) {}

    // Clang puts its earlier handler back when it has made the code.
    ~FrameWatcher() override {
        bool has_code = any_of(program.module, [](const Function &function) {
            return !function.isDeclarationForLinker();
        });
        for (size_t pass = 0; has_code && !has_seen_any && pass < session.setup.passes.size();
             pass++)
            if (session.setup.passes[pass].events & wire::events::Frame)
                fprintf(stderr,
                        "sidepass: note: pass '%s' heard of no frame in %s: with -flto or "
                        "-emit-llvm, Clang makes no machine code\n",
                        session.setup.passes[pass].name.c_str(),
                        program.module.getSourceFileName().c_str());
        std::unique_ptr<DiagnosticHandler> earlier = context.getDiagnosticHandler();
        context.setDiagnosticHandler(std::move(own));
        finish();
        context.setDiagnosticHandler(std::move(earlier));
    }

    bool handleDiagnostics(const DiagnosticInfo &diagnostic) override {
        auto remark = dyn_cast<MachineOptimizationRemarkAnalysis>(&diagnostic);
        if (remark && remark->getRemarkName() == "StackSize")
            tell(*remark->getBlock()->getParent());
        return own->handleDiagnostics(diagnostic);
    }

    bool isAnyRemarkEnabled() const override { return true; }
    bool isAnalysisRemarkEnabled(StringRef pass) const override {
        return own->isAnalysisRemarkEnabled(pass);
    }
    bool isMissedOptRemarkEnabled(StringRef pass) const override {
        return own->isMissedOptRemarkEnabled(pass);
    }
    bool isPassedOptRemarkEnabled(StringRef pass) const override {
        return own->isPassedOptRemarkEnabled(pass);
    }

  private:
    Program &program;
    Session &session;
    std::function<void()> finish;
    LLVMContext &context = program.module.getContext();
    std::unique_ptr<DiagnosticHandler> own;
    bool has_seen_any = false;

    void tell(const MachineFunction &function) {
        has_seen_any = true;
        const MachineFrameInfo &frame = function.getFrameInfo();
        wire::event::Frame event{program.describe(function.getFunction()),
                                 frame.getStackSize() + frame.getUnsafeStackSize(),
                                 frame.hasVarSizedObjects()};
        for (const MachineBasicBlock &block : function)
            for (const MachineInstr &instruction : block.instrs())
                if (instruction.isCall(MachineInstr::IgnoreBundle))
                    event.callees.push_back(callee_of(instruction));
        session.broadcast(wire::events::Frame, event);
    }

    static std::optional<std::string> callee_of(const MachineInstr &call) {
        for (const MachineOperand &operand : call.operands()) {
            if (operand.isSymbol()) return operand.getSymbolName();
            // Any other global is a table that the address is loaded from.
            if (auto callee =
                    operand.isGlobal() ? operand.getGlobal()->getAliaseeObject() : nullptr;
                isa_and_nonnull<Function>(callee))
                return symbol_of(*callee);
        }
        return std::nullopt;
    }
};

} // namespace sidepass
