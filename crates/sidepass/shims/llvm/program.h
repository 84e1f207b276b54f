// The unit around a function: its declarations, their initial contents, and its call graph.
#pragma once

#include "source.h"
#include "value_types.h"

namespace sidepass {

inline bool has_sanitizer(const Function &function) {
    auto has = [&](auto... kinds) { return (function.hasFnAttribute(kinds) || ...); };
    return has(Attribute::SanitizeAddress, Attribute::SanitizeHWAddress, Attribute::SanitizeMemory,
               Attribute::SanitizeThread, Attribute::SanitizeMemTag);
}

class Program {
  public:
    explicit Program(Module &module)
        : module(module), types(module), value_types(module.getContext()) {
        read_annotations();
    }

    Module &module;
    SourceTypes types;
    ValueTypes value_types;
    // A function that opts out of a sanitizer is still linked with it, and may be inlined.
    bool is_sanitized = any_of(module, has_sanitizer);

    GlobalValue &find(const std::string &symbol) const {
        if (GlobalValue *global = find_global(module, symbol)) return *global;
        throw Refusal{"the unit has no symbol '" + symbol + "'"};
    }

    bool is_annotated(const GlobalValue &global, const std::string &name) const {
        for (const auto &annotation : annotations_of(global))
            if (annotation.first == name) return true;
        return false;
    }

    wire::Declaration describe(const GlobalValue &global) {
        using namespace wire::decl_flag;
        wire::Declaration found;
        found.symbol = symbol_of(global);
        found.name = source_name(global);
        found.kind = global.getValueType()->isFunctionTy() ? wire::DeclKind::Function
                                                           : wire::DeclKind::Global;
        found.flags = !global.isDeclarationForLinker() * Defined |
                      !global.hasLocalLinkage() * Public | global.isThreadLocal() * ThreadLocal;
        found.attributes = annotations_of(global);
        if (auto function = dyn_cast<Function>(&global)) add_function_facts(*function, found);
        if (auto variable = dyn_cast<GlobalVariable>(&global)) add_variable_facts(*variable, found);
        return found;
    }

    std::vector<wire::Declaration> globals() {
        std::vector<wire::Declaration> found;
        for (const GlobalVariable &variable : module.globals())
            if (variable.hasName() && !variable.getName().starts_with("llvm.") &&
                !variable.hasPrivateLinkage())
                found.push_back(describe(variable));
        return found;
    }

    std::optional<wire::Constant> initializer(const GlobalValue &global) const {
        auto variable = dyn_cast<GlobalVariable>(&global);
        if (!variable || !variable->hasInitializer()) return std::nullopt;
        return constant(*variable->getInitializer());
    }

    std::vector<wire::CallNode> call_graph() {
        std::vector<wire::CallNode> nodes;
        for (const Function &function : module) {
            if (function.isIntrinsic()) continue;
            wire::CallNode &node = nodes.emplace_back(wire::CallNode{describe(function), {}});
            for (const BasicBlock &block : function)
                for (const Instruction &instruction : block)
                    if (auto call = dyn_cast<CallBase>(&instruction);
                        call && !call->isInlineAsm() && !isa<IntrinsicInst>(call)) {
                        auto callee = dyn_cast<GlobalValue>(call->getCalledOperand());
                        node.calls.emplace_back(callee ? std::optional(symbol_of(*callee))
                                                       : std::nullopt,
                                                location_of(call->getDebugLoc().get(), module));
                    }
        }
        return nodes;
    }

  private:
    using Annotations = decltype(wire::Declaration::attributes);
    std::vector<wire::Declaration> annotated;
    Names annotated_positions;

    Annotations annotations_of(const GlobalValue &global) const {
        auto found = annotated_positions.find(isa<Function>(global) ? original_symbol(global)
                                                                    : symbol_of(global));
        return found == annotated_positions.end() ? Annotations()
                                                  : annotated[found->second].attributes;
    }

    // Each entry holds the subject, the text, a file, a line, and a struct of the arguments.
    void read_annotations() {
        const GlobalVariable *table = module.getNamedGlobal("llvm.global.annotations");
        if (!table || !table->hasInitializer()) return;
        for (const Use &entry : table->getInitializer()->operands()) {
            auto part = [&](unsigned index) {
                return cast<Constant>(entry)->getAggregateElement(index)->stripPointerCasts();
            };
            auto subject = dyn_cast<GlobalValue>(part(0));
            auto text = literal_bytes(part(1));
            if (!subject || !text) continue;
            std::vector<wire::Constant> args;
            if (auto pack = dyn_cast<GlobalVariable>(part(4)))
                for (unsigned index = 0;
                     Constant *arg = pack->getInitializer()->getAggregateElement(index); index++)
                    args.push_back(constant(*arg));
            auto [position, is_new] =
                annotated_positions.try_emplace(symbol_of(*subject), annotated.size());
            if (is_new) annotated.emplace_back();
            annotated[position->second].attributes.emplace_back(text->c_str(), std::move(args));
        }
    }

    void add_function_facts(const Function &function, wire::Declaration &found) {
        using namespace wire::decl_flag;
        found.flags |= function.hasAddressTaken(nullptr, false, true, true) * AddressTaken |
                       function.hasFnAttribute(Attribute::InlineHint) * DeclaredInline;
        const DISubprogram *source = function.getSubprogram();
        found.location = location_of(source, module);
        if (source && source->isArtificial()) found.flags |= Artificial;
        // With line tables alone, every function has one empty type.
        if (source && source->getType() && source->getType()->getTypeArray().size() > 0)
            found.ty = types.id_of(source->getType());
    }

    void add_variable_facts(const GlobalVariable &variable, wire::Declaration &found) {
        using namespace wire::decl_flag;
        found.flags |=
            InMemory | variable.isConstant() * ReadOnly | variable.hasPrivateLinkage() * Artificial;
        for (const User *user : variable.users())
            if (auto store = dyn_cast<StoreInst>(user);
                store ? store->getValueOperand() == &variable : !isa<LoadInst>(user))
                found.flags |= AddressTaken;
        if (variable.getValueType()->isSized())
            found.size = module.getDataLayout().getTypeAllocSize(variable.getValueType());
        auto described =
            dyn_cast_or_null<DIGlobalVariableExpression>(variable.getMetadata(LLVMContext::MD_dbg));
        if (!described) return;
        found.name = described->getVariable()->getName().str();
        found.ty = types.id_of(described->getVariable()->getType());
        found.location = location_of(described->getVariable(), module);
    }

    wire::Constant constant(const Constant &value, int depth = 0) const {
        namespace c = wire::constant;
        Type *type = value.getType();
        const DataLayout &layout = module.getDataLayout();
        if (auto number = dyn_cast<ConstantInt>(&value); number && is_plain_int(type))
            return {c::Int{number->getBitWidth(), signed_bits_of(number->getValue())}};
        if (auto real = dyn_cast<ConstantFP>(&value); real && is_plain_float(type))
            return {c::Float{type->getScalarSizeInBits(),
                             real->getValueAPF().bitcastToAPInt().getZExtValue()}};
        if (type->isPointerTy()) return pointer_constant(value);
        if (value.isNullValue() || isa<UndefValue>(value))
            return {c::Zeros{layout.getTypeAllocSize(type), layout.getABITypeAlign(type).value()}};
        if (auto text = dyn_cast<ConstantDataArray>(&value); text && text->isString())
            return {c::Bytes{text->getAsString().str()}};
        if (depth == wire::max_constant_depth || !value.getAggregateElement(0u))
            return {c::Unknown{}};
        c::Aggregate whole;
        for (unsigned index = 0; Constant *member = value.getAggregateElement(index); index++)
            whole.members.push_back(constant(*member, depth + 1));
        return {whole};
    }

    wire::Constant pointer_constant(const Constant &value) const {
        namespace c = wire::constant;
        if (value.isNullValue()) return {c::Null{}};
        if (auto bytes = literal_bytes(&value)) return {c::String{*bytes}};
        APInt offset(module.getDataLayout().getIndexTypeSizeInBits(value.getType()), 0);
        auto base = dyn_cast<GlobalValue>(
            value.stripAndAccumulateConstantOffsets(module.getDataLayout(), offset, true));
        if (base && base->hasName()) return {c::Address{symbol_of(*base), signed_bits_of(offset)}};
        return {c::Unknown{}};
    }
};

// The parameters and locals of one function. Only debug info has their names and types.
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
        added.flags |= wire::decl_flag::Artificial;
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
        using namespace wire::decl_flag;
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
