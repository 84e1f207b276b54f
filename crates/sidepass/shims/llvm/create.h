// Adds to the program what a pass asks for: functions to call, globals and constructors.
#pragma once

#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "constants.h"
#include "edit.h"
#include "new_calls.h"

namespace sidepass {

class Creator final : public Additions {
  public:
    explicit Creator(Program &program)
        : program(program), module(program.module), context(module.getContext()) {}

    bool answer(const wire::Query &query, Locals *locals, Writer &out) override {
        namespace q = wire::query;
        if (auto wish = query.as<q::DeclareFunction>()) {
            declare(*wish), out.put(wish->name);
        } else if (auto wish = query.as<q::CreateGlobal>()) {
            out.put(global(wish->global));
        } else if (auto wish = query.as<q::CreateLocal>()) {
            require(locals, no_function);
            out.put(locals->create(wish->name, constants.bytes_type(wish->size),
                                   SourceTypes::alignment(wish->align)));
        } else if (auto wish = query.as<q::CreateConstructor>()) {
            constructor(*wish);
        } else if (auto wish = query.as<q::CreateType>()) {
            out.put(program.types.create(wish->shape));
        } else if (auto wish = query.as<q::CreateStruct>()) {
            out.put(program.types.create_struct(wish->name, wish->fields));
        } else {
            return false;
        }
        return true;
    }

    void declare(const wire::query::DeclareFunction &wish) {
        wire::Prototype prototype = prototype_of(wish);
        GlobalValue *existing = find_global(module, require_plain_name(wish.name));
        CallPlan plan(program, prototype);
        if (!existing) {
            Function::Create(plan.type, GlobalValue::ExternalLinkage, wish.name, module)
                ->setAttributes(plan.attributes);
            program.declared_by_passes.try_emplace(wish.name);
        } else if (!existing->getValueType()->isFunctionTy()) {
            throw Refusal{"the unit already has a symbol '" + wish.name + "' of another type"};
        }
    }

    std::string global(const wire::Global &wish) {
        using namespace wire::decl_flags;
        bool is_public = wish.flags & Public || !wish.contents;
        require_plain_name(wish.name);
        std::string name = is_public ? wish.name : program.private_name(wish.name);
        GlobalValue *existing = is_public ? find_global(module, name) : nullptr;
        if (isa_and_nonnull<GlobalVariable>(existing) && !wish.contents) return name;
        if (existing) throw Refusal{"the unit already has a symbol '" + name + "'"};
        if (wish.section) require_plain_name(*wish.section);

        auto data =
            wish.contents ? constants.constant(*wish.contents) : Constants::Data{nullptr, Align(1)};
        Type *type = data.value ? data.value->getType() : constants.bytes_type(0);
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
        require(callee.getValueType()->isFunctionTy(), "a constructor must call a function");
        program.require_open_to_new_uses(callee);
        std::vector<Value *> args;
        std::vector<Type *> types;
        for (const wire::Constant &arg : wish.args)
            types.push_back(args.emplace_back(constants.constant(arg).value)->getType());
        CallPlan plan(program, &callee, std::nullopt, types, Type::getVoidTy(context));
        auto made = Function::createWithDefaultAttr(
            FunctionType::get(Type::getVoidTy(context), false), GlobalValue::InternalLinkage, 0,
            "sidepass.constructor", &module);
        made->addFnAttr(made_by_a_pass);
        IRBuilder<> builder(BasicBlock::Create(context, "", made));
        plan.build(builder, &callee, args, 0, false);
        builder.CreateRetVoid();
        appendToGlobalCtors(module, made, wish.priority);
        program.has_changed = true;
    }

    void keep_globals() override {
        if (!kept.empty()) appendToCompilerUsed(module, std::exchange(kept, {}));
    }

    void drop_unused_literals() override {
        for (GlobalVariable &global : make_early_inc_range(module.globals()))
            if (global.removeDeadConstantUsers(); global.use_empty() && literal_bytes(&global))
                global.eraseFromParent();
    }

  private:
    Program &program;
    Module &module;
    LLVMContext &context;
    Constants constants{program};
    std::vector<GlobalValue *> kept;
};

} // namespace sidepass
