// Adds functions to the unit: empty ones, and copies with other parameters.
#pragma once

#include <llvm/Transforms/Utils/Cloning.h>

#include "constants.h"
#include "new_calls.h"

namespace sidepass {

inline Function *create_function(const wire::query::CreateFunction &wish, Program &program) {
    require_scalar_prototype(wish.prototype);
    CallPlan plan(program, wish.prototype);
    Function *made = Function::createWithDefaultAttr(
        plan.type, GlobalValue::InternalLinkage, 0,
        program.private_name(require_plain_name(wish.name)), &program.module);
    LLVMContext &context = made->getContext();
    made->setAttributes(AttributeList::get(context, {made->getAttributes(), plan.attributes}));
    CallPlan::promise(*made, wish.prototype.flags);
    Type *result = made->getReturnType();
    ReturnInst::Create(context, result->isVoidTy() ? nullptr : Constant::getNullValue(result),
                       BasicBlock::Create(context, "", made));
    return made;
}

inline bool can_be_cloned(const Function &function) {
    for (const BasicBlock &block : function) {
        if (block.hasAddressTaken()) return false;
        for (const Instruction &instruction : block)
            if (auto call = dyn_cast<CallBase>(&instruction)) {
                auto assembly = dyn_cast<InlineAsm>(call->getCalledOperand());
                if (call->isMustTailCall() || call->cannotDuplicate() ||
                    (assembly && defines_label(std::string(assembly->getAsmString()))))
                    return false;
            }
    }
    return !function.isVarArg() && !function.hasFnAttribute(Attribute::Naked) &&
           !function.isPresplitCoroutine();
}

inline Function *clone_function(const wire::query::CloneFunction &wish, Program &program) {
    auto original = dyn_cast<Function>(&program.find(wish.symbol));
    require(original && !original->isDeclarationForLinker(), no_body_to_clone);
    require(!original->isInterposable(), replaceable_when_linked);
    require(can_be_cloned(*original), cannot_be_cloned);
    require_scalar_prototype({wish.added});

    ValueToValueMapTy values;
    for (const auto &[position, constant] : wish.bound) {
        Argument *param = position < original->arg_size() ? original->getArg(position) : nullptr;
        require(param && !param->hasPointeeInMemoryValueAttr() && !values.count(param),
                misfit_parameter);
        values[param] =
            Constants(program).scalar_of_type(param->getType(), constant, misfit_parameter);
    }
    std::vector<Type *> params;
    for (Argument &param : original->args())
        if (!values.count(&param)) params.push_back(param.getType());
    CallPlan added(program, {wish.added});
    size_t kept = params.size();
    params.insert(params.end(), added.type->param_begin(), added.type->param_end());

    Function *clone = Function::Create(FunctionType::get(original->getReturnType(), params, false),
                                       GlobalValue::ExternalLinkage,
                                       program.private_name(symbol_of(*original)), program.module);
    auto next = clone->arg_begin();
    for (Argument &param : original->args())
        if (!values.count(&param)) values[&param] = &*next++;
    SmallVector<ReturnInst *, 4> returns;
    CloneFunctionInto(clone, original, values, CloneFunctionChangeType::LocalChangesOnly, returns);
    clone->setLinkage(GlobalValue::InternalLinkage);
    clone->setComdat(nullptr);
    // It names parameters by their old positions.
    clone->removeFnAttr(Attribute::AllocSize);
    for (size_t index = kept; index < params.size(); index++)
        clone->addParamAttrs(
            index, AttrBuilder(clone->getContext(), added.attributes.getParamAttrs(index - kept)));
    return clone;
}

} // namespace sidepass
