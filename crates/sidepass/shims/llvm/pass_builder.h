// LLVM's PassBuilder, without the headers that a shim of module passes does not need.
#pragma once

// The shim adds only module passes. These headers serve the other kinds, and would more than double
// the time that LLVM's headers take to parse. PassBuilder holds nothing of theirs by value, and a
// version that did would fail to compile here.
#define LLVM_ANALYSIS_CGSCCPASSMANAGER_H
#define LLVM_CODEGEN_MACHINEPASSMANAGER_H
#define LLVM_TRANSFORMS_IPO_INLINER_H
#define LLVM_TRANSFORMS_IPO_MODULEINLINER_H
#define LLVM_TRANSFORMS_SCALAR_LOOPPASSMANAGER_H
namespace llvm {
class CGSCCAnalysisManager;
class CGSCCPassManager;
struct CGSCCUpdateResult;
class LazyCallGraph {
  public:
    class SCC;
};
class Loop;
class LoopAnalysisManager;
class LoopNest;
class LoopPassManager;
struct LoopStandardAnalysisResults;
class LPMUpdater;
class MachineFunction;
class MachineFunctionAnalysisManager;
class MachineFunctionPassManager;
class ModuleInlinerWrapperPass;
class PassInstrumentationCallbacks;
} // namespace llvm

#include <llvm/Pass.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Passes/PassBuilder.h>
#if __has_include(<llvm/Plugins/PassPlugin.h>)
#include <llvm/Plugins/PassPlugin.h>
#else
#include <llvm/Passes/PassPlugin.h>
#endif
