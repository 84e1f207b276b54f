// Adds to the program what a pass asks for: functions to call, globals and constructors.
#pragma once

#include "program.h"

namespace sidepass {

// A call that a pass asks for. Its callee returns normally.
inline CallInst *build_call(IRBuilderBase &builder, Value *callee, Type *result,
                            ArrayRef<Value *> args) {
    std::vector<Type *> params;
    for (Value *arg : args) params.push_back(arg->getType());
    CallInst *call = builder.CreateCall(FunctionType::get(result, params, false), callee, args);
    call->setDoesNotThrow();
    auto function = dyn_cast<Function>(callee);
    if (function) call->setCallingConv(function->getCallingConv());
    // Integers have no sign in the dialect, so they are passed as unsigned unless the callee says
    // otherwise.
    Triple target(builder.GetInsertBlock()->getModule()->getTargetTriple());
    for (unsigned index = 0; index < args.size(); index++) {
        unsigned bits = params[index]->isIntegerTy() ? params[index]->getIntegerBitWidth() : 64;
        auto extension = bits < 32    ? Attribute::ZExt
                         : bits == 32 ? TargetLibraryInfo::getExtAttrForI32Param(target, false)
                                      : Attribute::None;
        if (function && function->getAttributes().hasParamAttr(index, Attribute::SExt))
            extension = Attribute::SExt;
        if (function && function->getAttributes().hasParamAttr(index, Attribute::InReg))
            call->addParamAttr(index, Attribute::InReg);
        if (extension != Attribute::None) call->addParamAttr(index, extension);
    }
    return call;
}

class Creator {
  public:
    explicit Creator(Program &program)
        : program(program), module(program.module), context(module.getContext()) {}

    void declare(const wire::query::DeclareFunction &wish) {
        std::vector<Type *> params;
        for (const wire::Ty &param : wish.params)
            params.push_back(program.value_types.from_wire(param));
        Type *result =
            wish.result ? program.value_types.from_wire(*wish.result) : Type::getVoidTy(context);
        FunctionType *type = FunctionType::get(result, params, false);
        GlobalValue *existing = find_global(module, plain_name(wish.name));
        if (!existing) Function::Create(type, GlobalValue::ExternalLinkage, wish.name, module);
        // Only a declaration may be vague about its parameters.
        else if (!existing->getValueType()->isFunctionTy() ||
                 (!existing->isDeclaration() && existing->getValueType() != type))
            throw Refusal{"the unit already has a symbol '" + wish.name + "' of another type"};
    }

    std::string global(const wire::Global &wish) {
        using namespace wire::decl_flag;
        bool is_public = wish.flags & Public || !wish.contents;
        std::string name = is_public ? plain_name(wish.name)
                                     : plain_name(wish.name) + ".pass" + std::to_string(created++);
        GlobalValue *existing = is_public ? find_global(module, name) : nullptr;
        if (isa_and_nonnull<GlobalVariable>(existing) && !wish.contents) return name;
        if (existing) throw Refusal{"the unit already has a symbol '" + name + "'"};
        if (wish.section) plain_name(*wish.section);

        Data data = wish.contents ? constant(*wish.contents) : Data{nullptr, Align(1)};
        Type *type = data.value ? data.value->getType() : bytes_type(0);
        auto linkage = is_public ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage;
        auto made =
            new GlobalVariable(module, type, wish.flags & ReadOnly, linkage, data.value, name);
        made->setThreadLocal(wish.flags & ThreadLocal);
        made->setAlignment(data.align);
        if (data.value && wish.section) made->setSection(*wish.section);
        if (data.value) kept.push_back(made);
        return symbol_of(*made);
    }

    void constructor(const wire::query::CreateConstructor &wish) {
        require(wish.priority <= 65535, "the priority is too high");
        GlobalValue &callee = program.find(wish.callee);
        auto type = dyn_cast<FunctionType>(callee.getValueType());
        require(type, "a constructor must call a function");
        require(wish.args.size() >= type->getNumParams(), "a constructor has too few arguments");
        std::vector<Value *> args;
        for (const wire::Constant &arg : wish.args) {
            Constant *value = constant(arg).value;
            bool fits = args.size() < type->getNumParams()
                            ? value->getType() == type->getParamType(args.size())
                            : type->isVarArg();
            require(fits, "a constructor's argument does not fit its callee");
            args.push_back(value);
        }
        auto made = Function::createWithDefaultAttr(
            FunctionType::get(Type::getVoidTy(context), false), GlobalValue::InternalLinkage, 0,
            "sidepass.constructor", &module);
        made->addFnAttr(made_by_a_pass);
        IRBuilder<> builder(BasicBlock::Create(context, "", made));
        build_call(builder, &callee, type->getReturnType(), args);
        builder.CreateRetVoid();
        appendToGlobalCtors(module, made, wish.priority);
    }

    // Keeps the new globals even if no code uses them. It copies a list, so it runs once a stage.
    void keep_globals() {
        if (!kept.empty()) appendToCompilerUsed(module, std::exchange(kept, {}));
    }

    Type *bytes_type(u64 size) const {
        require(size < SourceTypes::max_bytes, "an object must be smaller than 2 GiB");
        return ArrayType::get(Type::getInt8Ty(context), size);
    }

    // The attribute of a function that no pass is to see.
    static constexpr const char *made_by_a_pass = "sidepass-constructor";

  private:
    struct Data {
        Constant *value;
        Align align;
    };
    Program &program;
    Module &module;
    LLVMContext &context;
    std::vector<GlobalValue *> kept;
    size_t created = 0;

    static const std::string &plain_name(const std::string &name) {
        auto is_plain = [](char letter) {
            return isalnum(u8(letter)) || letter == '_' || letter == '.' || letter == '$';
        };
        if (name.empty() || !std::all_of(name.begin(), name.end(), is_plain) ||
            name.rfind("llvm.", 0) == 0)
            throw Refusal{"'" + name + "' is not a name that the assembler takes"};
        return name;
    }

    Data aligned(Constant *value) const {
        return {value, module.getDataLayout().getABITypeAlign(value->getType())};
    }
    Data scalar(Type *type, u128 bits) const {
        return aligned(scalar_constant(type, bits, module.getDataLayout()));
    }

    Data constant(const wire::Constant &wish) {
        namespace c = wire::constant;
        const auto &value = wish.value;
        if (auto number = value.as<c::Int>())
            return scalar(IntegerType::get(context, SourceTypes::storage_bits(number->bits)),
                          number->value);
        if (auto real = value.as<c::Float>())
            return scalar(SourceTypes::float_bits(real->bits) == 32 ? Type::getFloatTy(context)
                                                                    : Type::getDoubleTy(context),
                          real->encoding);
        if (auto array = value.as<c::Bytes>())
            return aligned(ConstantDataArray::getString(context, array->bytes, false));
        if (auto string = value.as<c::String>()) return aligned(new_literal(module, string->bytes));
        if (auto address = value.as<c::Address>()) return aligned(address_constant(*address));
        if (value.is<c::Null>()) return scalar(PointerType::get(context, 0), 0);
        if (auto zeros = value.as<c::Zeros>())
            return {Constant::getNullValue(bytes_type(zeros->size)),
                    SourceTypes::alignment(zeros->align)};
        require(value.is<c::Aggregate>(), "an unknown constant cannot be made");
        return aggregate(*value.as<c::Aggregate>());
    }

    Constant *address_constant(const wire::constant::Address &address) const {
        GlobalValue &global = program.find(address.symbol);
        require(!global.isThreadLocal(), "only a function or a global has a constant address");
        global.setUnnamedAddr(GlobalValue::UnnamedAddr::None);
        Constant *offset =
            scalar(module.getDataLayout().getIndexType(global.getType()), address.offset).value;
        return ConstantExpr::getGetElementPtr(Type::getInt8Ty(context), &global, offset);
    }

    // LLVM's types carry no alignment of their own, so the padding is spelled out.
    Data aggregate(const wire::constant::Aggregate &whole) {
        std::vector<Constant *> parts;
        u64 size = 0;
        Align align;
        auto pad_to = [&](Align next) {
            if (u64 gap = offsetToAlignment(size, next))
                parts.push_back(Constant::getNullValue(bytes_type(gap)));
            size = alignTo(size, next);
        };
        for (const wire::Constant &member : whole.members) {
            Data data = constant(member);
            pad_to(data.align);
            parts.push_back(data.value);
            size += module.getDataLayout().getTypeAllocSize(data.value->getType());
            align = std::max(align, data.align);
        }
        pad_to(align);
        return {ConstantStruct::getAnon(context, parts, true), align};
    }
};

} // namespace sidepass
