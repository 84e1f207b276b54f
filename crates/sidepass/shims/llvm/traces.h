// Takes out of a module what Clang put there only because of sidepass's flags.
#pragma once

#include <llvm/IR/DebugInfo.h>

#include "llvm.h"

namespace sidepass::traces {

// What sidepass adds to a command starts with the shim, and ends with the setup.
inline std::string without_own_flags(StringRef command) {
    size_t setup = command.find("-sidepass-setup=");
    size_t start = command.take_front(setup).rfind(" -fplugin=");
    return command.take_front(start).str() + command.substr(command.find(' ', setup)).str();
}

// -frecord-command-line and -grecord-command-line keep the command in the object.
inline bool hide_own_flags(Module &module) {
    bool has_changed = false;
    for (const char *name : {"llvm.commandline", "llvm.dbg.cu"}) {
        NamedMDNode *list = module.getNamedMetadata(name);
        for (unsigned entry = 0; list && entry < list->getNumOperands(); entry++) {
            MDNode *node = list->getOperand(entry);
            for (unsigned index = 0; index < node->getNumOperands(); index++) {
                auto text = dyn_cast_or_null<MDString>(node->getOperand(index));
                if (!text || !text->getString().contains("-sidepass-setup=")) continue;
                std::string rest = without_own_flags(text->getString());
                node->replaceOperandWith(index, MDString::get(module.getContext(), rest));
                has_changed = true;
            }
        }
    }
    return has_changed;
}

// `sidepass flags` does not see the whole command, so the module has the last word.
inline bool build_needs_debug_info(const Module &module) {
    // This list leaves out a unit that only tracks lines.
    if (!module.debug_compile_units().empty())
        return module.getModuleFlag("Dwarf Version") || module.getModuleFlag("CodeView");
    for (const Function &function : module)
        if (function.hasFnAttribute("use-sample-profile")) return true;
    return false;
}

// Whether this is OpenMP's record of a place that the program itself never prints.
inline bool is_silent_openmp_place(const GlobalVariable &global) {
    auto type = dyn_cast<StructType>(global.getValueType());
    if (!type || !type->hasName() || type->getName() != "struct.ident_t" ||
        !global.hasPrivateLinkage() || type->getNumElements() != 5)
        return false;
    for (const User *user : global.users())
        if (auto call = dyn_cast<CallBase>(user);
            call && call->getCalledOperand()->getName() == "__kmpc_error")
            return false;
    return isa<GlobalVariable>(global.getInitializer()->getAggregateElement(4));
}

// With lines at hand, Clang gives OpenMP's run-time library a record for each place. Without, it
// makes one for each kind of construct, and all share one text. This turns the former into the
// latter, each where Clang would first have made it.
inline bool forget_openmp_places(Module &module) {
    constexpr StringRef nowhere = ";unknown;unknown;0;0;;";
    GlobalVariable *text = nullptr;
    std::vector<GlobalVariable *> kept;
    for (GlobalVariable &place : make_early_inc_range(module.globals())) {
        if (!is_silent_openmp_place(place)) continue;
        Constant *old = place.getInitializer();
        auto old_text = cast<GlobalVariable>(old->getAggregateElement(4));
        if (!text) {
            Constant *bytes = ConstantDataArray::getString(module.getContext(), nowhere);
            text = new GlobalVariable(module, bytes->getType(), true, GlobalValue::PrivateLinkage,
                                      bytes, "", &place);
            text->copyAttributesFrom(old_text);
        }
        Constant *length = ConstantInt::get(old->getAggregateElement(3)->getType(), nowhere.size());
        Constant *fields[] = {old->getAggregateElement(0u), old->getAggregateElement(1),
                              old->getAggregateElement(2), length, text};
        place.setInitializer(ConstantStruct::get(cast<StructType>(old->getType()), fields));
        old_text->removeDeadConstantUsers();
        if (old_text->use_empty()) old_text->eraseFromParent();

        GlobalVariable *twin = nullptr;
        for (GlobalVariable *earlier : kept)
            if (earlier->getInitializer() == place.getInitializer()) twin = earlier;
        if (twin) {
            place.replaceAllUsesWith(twin);
            place.eraseFromParent();
        } else {
            kept.push_back(&place);
        }
    }
    return text != nullptr;
}

// A loop's properties, less its places. They may hold those of the loops that it will become.
// Gives null if nothing is left. `done` keeps one identity for a loop with several latches.
inline Metadata *without_places(Metadata *data, std::unordered_map<Metadata *, Metadata *> &done) {
    if (isa_and_nonnull<DILocation>(data)) return nullptr;
    auto node = dyn_cast_or_null<MDTuple>(data);
    if (!node || node->getNumOperands() == 0) return data;
    if (auto [entry, is_new] = done.try_emplace(data, data); !is_new) return entry->second;
    SmallVector<Metadata *, 4> rest;
    bool is_same = true;
    for (Metadata *operand : node->operands()) {
        Metadata *kept = without_places(operand, done);
        is_same &= kept == operand;
        if (kept) rest.push_back(kept);
    }
    if (is_same) return data;
    if (node->getOperand(0) != node) return done[data] = MDTuple::get(node->getContext(), rest);
    if (rest.size() == 1) return done[data] = nullptr;
    MDNode *loop = MDTuple::getDistinct(node->getContext(), rest);
    loop->replaceOperandWith(0, loop);
    return done[data] = loop;
}

inline void drop_debug_info(Function &function) {
    function.setSubprogram(nullptr);
    std::unordered_map<Metadata *, Metadata *> loops;
    for (BasicBlock &block : function)
        for (Instruction &instruction : make_early_inc_range(block)) {
            instruction.setDebugLoc({});
            instruction.dropDbgRecords();
            SmallVector<std::pair<unsigned, MDNode *>, 4> attached;
            instruction.getAllMetadata(attached);
            for (auto [kind, node] : attached)
                if (kind == LLVMContext::MD_loop)
                    instruction.setMetadata(kind,
                                            cast_or_null<MDNode>(without_places(node, loops)));
                else if (isa<DINode, DIAssignID>(node))
                    instruction.setMetadata(kind, nullptr);
            if (isa<DbgInfoIntrinsic>(instruction)) instruction.eraseFromParent();
        }
}

// LLVM's StripDebugInfo would leave two traces in bitcode: the module's flags, and the name of a
// kind of metadata that it asks for.
inline void drop_debug_info(Module &module) {
    for (Function &function : module) drop_debug_info(function);
    for (GlobalVariable &global : module.globals()) global.eraseMetadata(LLVMContext::MD_dbg);
    for (NamedMDNode &list : make_early_inc_range(module.named_metadata()))
        if (list.getName().starts_with("llvm.dbg.") || list.getName() == "llvm.gcov")
            list.eraseFromParent();
    NamedMDNode *list = module.getModuleFlagsMetadata();
    if (!list) return;
    std::vector<MDNode *> flags(list->op_begin(), list->op_end());
    list->clearOperands();
    for (MDNode *flag : flags) {
        StringRef name = cast<MDString>(flag->getOperand(1))->getString();
        if (name != "Debug Info Version" && name != "debug-info-assignment-tracking")
            list->addOperand(flag);
    }
}

} // namespace sidepass::traces
