// The unit around a function: its declarations, their initial contents, and its call graph.
#pragma once

#include "source.h"
#include "value_types.h"

namespace sidepass {

// The attributes of C that LLVM keeps.
constexpr std::pair<const char *, Attribute::AttrKind> function_attributes[] = {
    {"noinline", Attribute::NoInline},
    {"always_inline", Attribute::AlwaysInline},
    {"cold", Attribute::Cold},
    {"hot", Attribute::Hot},
    {"noreturn", Attribute::NoReturn}};

class Program {
  public:
    explicit Program(Module &module)
        : module(module), types(module), value_types(module.getContext()) {
        read_annotations();
    }

    Module &module;
    SourceTypes types;
    ValueTypes value_types;
    bool is_sanitized = false;
    // LLVM has specialized private symbols for the uses that it has seen.
    bool is_after_ipa = false;
    // Set by every change, and cleared when LLVM has been told.
    bool has_changed = false;
    // The symbols that only a pass has declared, which say nothing about their callee.
    Names declared_by_passes;
    // What Clang's front end has said about some symbols: attributes and flags.
    std::unordered_map<std::string, wire::Declaration> from_source;

    void require_open_to_new_uses(const GlobalValue &global) const {
        auto function = dyn_cast<Function>(&global);
        auto is_access = [&](const User *user) {
            return getLoadStorePointerOperand(user) == &global;
        };
        if (is_after_ipa && global.hasInternalLinkage() && !global.getName().contains(".pass") &&
            (function ? !function->hasAddressTaken() : all_of(global.users(), is_access)))
            throw Refusal{"'" + symbol_of(global) +
                          "' is private, so only an early pass can give it new uses"};
    }

    std::string private_name(const std::string &stem) {
        return stem + ".pass" + std::to_string(private_names++);
    }

    std::pair<std::vector<wire::Ty>, std::optional<wire::Ty>>
    signature_of(const GlobalValue &global) {
        auto type = dyn_cast<FunctionType>(global.getValueType());
        require(type, "only a function has a signature");
        auto scalar = [&](Type *part) {
            require(is_plain_int(part) || is_plain_pointer(part) || is_plain_float(part),
                    more_than_scalars);
            Strings unused;
            return value_types.to_wire(part, unused);
        };
        std::vector<wire::Ty> params;
        for (Type *param : type->params()) params.push_back(scalar(param));
        if (auto function = dyn_cast<Function>(&global))
            for (const Argument &param : function->args())
                require(!param.hasPointeeInMemoryValueAttr(), more_than_scalars);
        Type *result = type->getReturnType();
        return {params, result->isVoidTy() ? std::nullopt : std::optional(scalar(result))};
    }

    GlobalValue &find(const std::string &symbol) const {
        if (GlobalValue *global = find_global(module, symbol)) return *global;
        throw Refusal{"the unit has no symbol '" + symbol + "'"};
    }

    bool is_annotated(const GlobalValue &global, const std::string &name) const {
        const wire::Declaration *noted = notes_on(global);
        return noted && any_of(noted->attributes,
                               [&](const auto &attribute) { return attribute.first == name; });
    }

    wire::Declaration describe(const GlobalValue &global) {
        using namespace wire::decl_flags;
        wire::Declaration found;
        found.symbol = symbol_of(global);
        found.name = source_name(global);
        found.kind = global.getValueType()->isFunctionTy() ? wire::DeclKind::Function
                                                           : wire::DeclKind::Global;
        found.flags = !global.isDeclarationForLinker() * Defined |
                      !global.hasLocalLinkage() * Public | global.isThreadLocal() * ThreadLocal;
        if (const wire::Declaration *noted = notes_on(global))
            found.attributes = noted->attributes, found.flags |= noted->flags;
        found.linkage = linkage_of(global);
        if (global.hasSection()) found.section = global.getSection().str();
        if (is_used(global)) found.attributes.push_back({"used", {}});
        if (auto function = dyn_cast<Function>(&global)) add_function_facts(*function, found);
        if (auto variable = dyn_cast<GlobalVariable>(&global)) add_variable_facts(*variable, found);
        return found;
    }

    std::vector<wire::Declaration> globals() {
        std::vector<wire::Declaration> found;
        for (const GlobalVariable &variable : module.globals())
            if (variable.hasName() && !variable.getName().starts_with("llvm.") &&
                !literal_bytes(&variable) && variable.getSection() != "llvm.metadata")
                found.push_back(describe(variable));
        return found;
    }

    std::optional<wire::Constant> initializer(const GlobalValue &global) const {
        auto variable = dyn_cast<GlobalVariable>(&global);
        if (!variable || !variable->hasInitializer()) return std::nullopt;
        return constant(*variable->getInitializer());
    }

    static std::optional<std::string> constant_bytes(const GlobalVariable *variable) {
        Constant *bytes = variable ? ReadByteArrayFromGlobal(variable, 0) : nullptr;
        if (auto data = dyn_cast_or_null<ConstantDataArray>(bytes))
            return data->getRawDataValues().str();
        if (!bytes) return std::nullopt;
        return std::string(bytes->getType()->getArrayNumElements(), 0);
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
        bool has_members = type->isAggregateType() || isa<FixedVectorType>(type);
        if (depth == wire::max_constant_depth || !has_members || !value.getAggregateElement(0u))
            return {c::Unknown{}};
        c::Aggregate whole;
        for (unsigned index = 0; Constant *member = value.getAggregateElement(index); index++)
            whole.members.push_back(constant(*member, depth + 1));
        return {std::move(whole)};
    }

    // What a constant pointer points into, and how far.
    static std::pair<const Value *, i128> target_of(const Constant &pointer,
                                                    const DataLayout &layout) {
        APInt offset(layout.getIndexTypeSizeInBits(pointer.getType()), 0);
        const Value *base = pointer.stripAndAccumulateConstantOffsets(layout, offset, true);
        return {base, signed_bits_of(offset)};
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
                        node.calls.push_back(
                            {callee ? std::optional(symbol_of(*callee)) : std::nullopt,
                             location_of(call->getDebugLoc().get(), module)});
                    }
        }
        return nodes;
    }

  private:
    size_t private_names = 0;

    const wire::Declaration *notes_on(const GlobalValue &global) const {
        if (from_source.empty()) return nullptr;
        auto found =
            from_source.find(isa<Function>(global) ? original_symbol(global) : symbol_of(global));
        return found == from_source.end() ? nullptr : &found->second;
    }

    static wire::Linkage linkage_of(const GlobalValue &global) {
        using wire::Linkage;
        return global.hasLocalLinkage()                                    ? Linkage::Private
               : global.hasLinkOnceLinkage() || global.hasWeakODRLinkage() ? Linkage::Shared
               : global.isWeakForLinker() && !global.hasCommonLinkage()    ? Linkage::Weak
               : global.hasHiddenVisibility()                              ? Linkage::Hidden
                                                                           : Linkage::Public;
    }

    bool is_used(const GlobalValue &global) const {
        for (const char *name : {"llvm.used", "llvm.compiler.used"})
            if (const GlobalVariable *list = module.getNamedGlobal(name);
                list && list->hasInitializer())
                if (is_contained(global.users(), list->getInitializer())) return true;
        return false;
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
            from_source[symbol_of(*subject)].attributes.emplace_back(text->c_str(),
                                                                     std::move(args));
        }
    }

    void add_function_facts(const Function &function, wire::Declaration &found) {
        using namespace wire::decl_flags;
        found.flags |= function.hasAddressTaken(nullptr, false, true, true) * AddressTaken |
                       function.hasFnAttribute(Attribute::InlineHint) * DeclaredInline;
        // At -O0 Clang marks every function as not to be inlined.
        for (const auto &[name, kind] : function_attributes)
            if (function.hasFnAttribute(kind) &&
                !(kind == Attribute::NoInline && function.hasOptNone()))
                found.attributes.push_back({name, {}});
        const DISubprogram *source = function.getSubprogram();
        found.location = location_of(source, module);
        if (source && source->isArtificial()) found.flags |= Artificial;
        // With line tables alone, every function has one empty type.
        if (source && source->getType() && source->getType()->getTypeArray().size() > 0)
            found.ty = types.id_of(source->getType());
    }

    void add_variable_facts(const GlobalVariable &variable, wire::Declaration &found) {
        using namespace wire::decl_flags;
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

    wire::Constant pointer_constant(const Constant &value) const {
        namespace c = wire::constant;
        if (value.isNullValue()) return {c::Null{}};
        auto [target, offset] = target_of(value, module.getDataLayout());
        if (auto bytes = literal_bytes(target); bytes && u128(offset) < bytes->size())
            return {c::String{bytes->substr(offset)}};
        if (auto base = dyn_cast<GlobalValue>(target); base && base->hasName())
            return {c::Address{symbol_of(*base), offset}};
        return {c::Unknown{}};
    }
};

} // namespace sidepass
