// The parameters and locals of one function. Only debug info has their names and types.
#pragma once

#include "program.h"

namespace sidepass {

class Locals {
  public:
    Locals(Program &program, Function &function) : program(program), function(function) {}

    const std::string &symbol(const AllocaInst *slot) {
        gather();
        return entries[positions.lookup(slot)].declaration.symbol;
    }

    // Null if there is no such local in memory.
    AllocaInst *slot(const std::string &symbol) {
        const Entry *entry = find(symbol);
        return entry ? entry->slot : nullptr;
    }

    std::optional<wire::Declaration> describe(const std::string &symbol) {
        const Entry *entry = find(symbol);
        return entry ? std::optional(with_type(*entry)) : std::nullopt;
    }

    std::vector<wire::Declaration> all() {
        gather();
        std::vector<wire::Declaration> found;
        for (const Entry &entry : entries) found.push_back(with_type(entry));
        return found;
    }

    std::string create(const std::string &name, Type *type, Align align) {
        gather();
        auto slot = new AllocaInst(type, 0, nullptr, align, "", function.getEntryBlock().begin());
        wire::Declaration &added = add(slot, nullptr, name);
        added.flags |= wire::decl_flags::Artificial;
        return added.symbol;
    }

  private:
    struct Entry {
        wire::Declaration declaration;
        AllocaInst *slot;
        const DILocalVariable *variable;
    };
    Program &program;
    Function &function;
    bool is_gathered = false;
    std::vector<Entry> entries;
    Numbers positions;
    Names by_symbol;

    const Entry *find(const std::string &symbol) {
        gather();
        auto found = by_symbol.find(symbol);
        return found == by_symbol.end() ? nullptr : &entries[found->second];
    }

    void gather() {
        if (std::exchange(is_gathered, true)) return;
        std::vector<const DILocalVariable *> variables;
        Numbers homes;
        const DISubprogram *source = function.getSubprogram();
        if (source)
            for (const DINode *node : source->getRetainedNodes())
                if (auto variable = dyn_cast<DILocalVariable>(node)) variables.push_back(variable);
        for (BasicBlock &block : function)
            for (Instruction &instruction : block)
                for (DbgVariableRecord &record : filterDbgVars(instruction.getDbgRecordRange())) {
                    if (record.getDebugLoc().getInlinedAt()) continue;
                    if (!record.isDbgValue() && !record.getFragment())
                        homes.try_emplace(record.getAddress(), variables.size());
                    variables.push_back(record.getVariable());
                }
        // Slots come first, so that their order does not depend on -g.
        for (Instruction &instruction : function.getEntryBlock())
            if (AllocaInst *slot = as_local(&instruction))
                add(slot, homes.count(slot) ? variables[homes[slot]] : nullptr, "local");
        for (const DILocalVariable *variable : variables)
            if (!positions.count(variable)) add(nullptr, variable, "local");
    }

    wire::Declaration &add(AllocaInst *slot, const DILocalVariable *variable,
                           const std::string &fallback) {
        using namespace wire::decl_flags;
        wire::Declaration local;
        if (variable) local.name = variable->getName().str();
        std::string stem = local.symbol = local.name.empty() ? fallback : local.name;
        for (size_t suffix = entries.size();
             by_symbol.count(local.symbol) || find_global(program.module, local.symbol); suffix++)
            local.symbol = stem + "." + std::to_string(suffix);
        local.kind =
            variable && variable->isParameter() ? wire::DeclKind::Parameter : wire::DeclKind::Local;
        local.flags = Defined | (slot ? InMemory | AddressTaken : 0) |
                      (variable && variable->isArtificial()) * Artificial;
        if (auto size =
                slot ? slot->getAllocationSize(program.module.getDataLayout()) : std::nullopt;
            size && !size->isScalable())
            local.size = *size;
        for (const void *key : {(const void *)slot, (const void *)variable})
            positions[key] = entries.size();
        by_symbol[local.symbol] = entries.size();
        return entries.emplace_back(Entry{local, slot, variable}).declaration;
    }

    wire::Declaration with_type(const Entry &entry) const {
        wire::Declaration local = entry.declaration;
        if (!entry.variable) return local;
        local.ty = program.types.id_of(entry.variable->getType());
        local.location = location_of(entry.variable, program.module);
        if (!entry.slot) local.size = program.types.describe(*local.ty).size;
        return local;
    }
};

} // namespace sidepass
