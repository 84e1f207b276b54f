// How a new call passes its arguments. The unit's own prototype counts before the pass's.
#pragma once

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/IRBuilder.h>

#include "struct_passing.h"

namespace sidepass {

// Those attributes of an argument that say how it is passed.
inline AttributeSet passing_of(AttributeSet all, LLVMContext &context) {
    AttrBuilder kept(context);
    for (auto kind : {Attribute::ZExt, Attribute::SExt, Attribute::InReg, Attribute::ByVal,
                      Attribute::StructRet, Attribute::StackAlignment, Attribute::Nest})
        if (all.hasAttribute(kind)) kept.addAttribute(all.getAttribute(kind));
    if (all.hasAttribute(Attribute::ByVal)) kept.addAlignmentAttr(all.getAlignment());
    return AttributeSet::get(context, kept);
}

// Null if only a pass has declared the function, or if the source wrote `f()`.
inline const Function *own_prototype(const Program &program, const GlobalValue *callee) {
    auto function = callee ? dyn_cast_or_null<Function>(callee->getAliaseeObject()) : nullptr;
    bool is_vague = !function || program.declared_by_passes.count(symbol_of(*function)) ||
                    (function->isDeclaration() && function->isVarArg() && function->arg_empty());
    return is_vague ? nullptr : function;
}

// How many arguments a variadic function of the C library names, or 0. LLVM has no declaration of
// what the unit does not use.
inline size_t named_arguments(StringRef name) {
    if (is_contained({"printf", "scanf", "warn", "warnx"}, name)) return 1;
    if (is_contained({"fprintf", "dprintf", "sprintf", "asprintf", "sscanf", "fscanf", "syslog"},
                     name))
        return 2;
    return name == "snprintf" ? 3 : 0;
}

class CallPlan {
  public:
    FunctionType *type = nullptr;
    AttributeList attributes;
    // The first argument whose sign is a guess.
    size_t first_guess = 0;

    // The type of a function with this prototype.
    CallPlan(Program &program, const wire::Prototype &prototype) : program(program) {
        follow(prototype);
        finish(prototype.flags & wire::callee_flags::Variadic ? params.size() : not_variadic);
    }

    // `given` are the types of the arguments. Throws a Refusal if the call cannot be built rightly.
    CallPlan(Program &program, const GlobalValue *callee,
             const std::optional<wire::Prototype> &prototype, std::vector<Type *> given,
             Type *wanted)
        : program(program) {
        size_t named = not_variadic;
        if (prototype) follow(*prototype);
        bool has_struct =
            returned || any_of(args, [](const Arg &arg) { return arg.whole.has_value(); });
        if (returned && !given.empty()) given.pop_back();
        if (prototype && prototype->flags & wire::callee_flags::Variadic) named = params.size();
        if (!prototype) result = wanted;
        first_guess = args.size();
        require(given.size() >= args.size(), wrong_count);
        for (size_t index = args.size(); index < given.size(); index++)
            add_scalar(given[index], false);

        const Function *own = own_prototype(program, callee);
        if (own) convention = own->getCallingConv();
        if (own && !has_struct) {
            adopt(*own, wanted);
            named = own->isVarArg() ? own->arg_size() : not_variadic;
        } else if (size_t known = callee ? named_arguments(callee->getName()) : 0;
                   known && known <= params.size()) {
            named = known;
        } else if (!prototype && counts_float_arguments() &&
                   any_of(given, [](Type *arg) { return arg->isFloatingPointTy(); })) {
            // The callee may be variadic for all that is known, and this call suits both kinds.
            named = params.size();
        }
        finish(named);
    }

    // `promises` are wire::callee_flags. Gives the call, whose value is that of the op if it has
    // one.
    CallBase *build(IRBuilderBase &builder, Value *callee, ArrayRef<Value *> given, u32 promises,
                    bool has_handler) const {
        std::vector<Value *> values;
        if (returned && returned->pieces.empty()) values.push_back(temporary(builder, *returned));
        for (size_t index = 0; index < args.size(); index++)
            pass(builder, args[index], given[index], values);
        // The dispatch that follows sets an invoke's blocks.
        BasicBlock *here = builder.GetInsertBlock();
        CallBase *call =
            has_handler
                ? static_cast<CallBase *>(builder.CreateInvoke(type, callee, here, here, values))
                : builder.CreateCall(type, callee, values);
        call->setAttributes(attributes);
        call->setCallingConv(convention);
        if (builder.getIsFPConstrained()) call->addFnAttr(Attribute::StrictFP);
        promise(*call, promises);
        if (!returned) return call;
        Value *copy = returned->pieces.empty() ? values[0] : temporary(builder, *returned);
        if (!returned->pieces.empty()) builder.CreateStore(call, copy);
        builder.CreateMemCpy(given.back(), Align(1), copy, Align(1), returned->size);
        return call;
    }

    // `holder` is a function or a call.
    template <class Holder> static void promise(Holder &holder, u32 promises) {
        using namespace wire::callee_flags;
        if (!(promises & MayThrow)) holder.addFnAttr(Attribute::NoUnwind);
        if (promises & NoReturn) holder.addFnAttr(Attribute::NoReturn);
        if (promises & Cold) holder.addFnAttr(Attribute::Cold);
        if (promises & Pure && !(promises & (NoReturn | MayThrow)) &&
            !holder.getAttributes().hasAttrSomewhere(Attribute::StructRet)) {
            holder.setOnlyReadsMemory();
            holder.addFnAttr(Attribute::WillReturn);
        }
    }

  private:
    static constexpr size_t not_variadic = ~size_t(0);
    static constexpr const char *wrong_count =
        "its call has more or fewer arguments than the callee takes";

    // One argument, as the pass sees it.
    struct Arg {
        bool is_signed;
        std::optional<StructPassing> whole;
    };

    Program &program;
    LLVMContext &context = program.module.getContext();
    Triple target = target_of(program.module);
    std::vector<Arg> args;
    std::optional<StructPassing> returned;
    // What LLVM is to pass and to get back.
    std::vector<Type *> params;
    std::vector<AttributeSet> param_attributes;
    Type *result = Type::getVoidTy(context);
    AttributeSet result_attributes;
    CallingConv::ID convention = CallingConv::C;

    // Whether a call sets a register that tells a variadic callee of its floats, and is otherwise
    // the same.
    bool counts_float_arguments() const {
        return target.getArch() == Triple::x86_64 || target.isPPC32();
    }

    AttributeSet extension(Type *scalar, bool is_signed, bool is_result = false) const {
        unsigned bits = scalar->isIntegerTy() ? scalar->getIntegerBitWidth() : 64;
        auto kind = bits < 32   ? (is_signed ? Attribute::SExt : Attribute::ZExt)
                    : bits > 32 ? Attribute::None
                    : is_result ? TargetLibraryInfo::getExtAttrForI32Return(target, is_signed)
                                : TargetLibraryInfo::getExtAttrForI32Param(target, is_signed);
        return kind == Attribute::None ? AttributeSet()
                                       : AttributeSet().addAttribute(context, kind);
    }

    void add_param(Type *param, AttributeSet passing = {}) {
        params.push_back(param);
        param_attributes.push_back(passing);
    }

    void add_scalar(Type *scalar, bool is_signed) {
        args.push_back({is_signed, std::nullopt});
        add_param(scalar, extension(scalar, is_signed));
    }

    Type *bytes_of(const StructPassing &whole) const {
        return ArrayType::get(Type::getInt8Ty(context), whole.size);
    }

    // x86-64 has six integer registers and eight for floats, and never splits a struct.
    bool fits_registers(const std::vector<Type *> &pieces) const {
        unsigned integers = 0, floats = 0;
        auto take = [&](Type *value) {
            if (value->isFloatingPointTy() || value->isVectorTy()) return ++floats <= 8;
            return (integers += value->isIntegerTy(128) ? 2 : 1) <= 6;
        };
        for (size_t index = 0; index < params.size(); index++)
            if (!param_attributes[index].hasAttribute(Attribute::ByVal)) take(params[index]);
        return all_of(pieces, take);
    }

    void add_struct(StructPassing whole) {
        if (target.isX86() && !fits_registers(whole.pieces)) whole.pieces.clear();
        for (Type *piece : whole.pieces) add_param(piece);
        AttrBuilder in_memory(context);
        if (target.isX86()) in_memory.addByValAttr(bytes_of(whole)).addAlignmentAttr(8);
        if (whole.pieces.empty())
            add_param(PointerType::get(context, 0), AttributeSet::get(context, in_memory));
        args.push_back({false, std::move(whole)});
    }

    std::pair<Type *, bool> scalar_of(const wire::Passed &passed) const {
        auto integer = passed.as<wire::passed::Integer>();
        wire::Ty ty = integer ? wire::ty::Int{integer->bits} : passed.as<wire::passed::Value>()->ty;
        return {program.value_types.from_wire(ty), integer && integer->is_signed};
    }

    void follow(const wire::Prototype &prototype) {
        if (auto whole =
                prototype.result ? prototype.result->as<wire::passed::Struct>() : nullptr) {
            const std::vector<Type *> &pieces = returned.emplace(program, whole->ty).pieces;
            if (pieces.empty())
                add_param(PointerType::get(context, 0),
                          AttributeSet::get(
                              context, AttrBuilder(context).addStructRetAttr(bytes_of(*returned))));
            else
                result = pieces.size() == 1 ? pieces[0] : StructType::get(context, pieces);
        } else if (prototype.result) {
            auto [scalar, is_signed] = scalar_of(*prototype.result);
            result = scalar;
            if (prototype.result->is<wire::passed::Integer>())
                result_attributes = extension(scalar, is_signed, true);
        }
        for (const wire::Passed &param : prototype.params)
            if (auto whole = param.as<wire::passed::Struct>())
                add_struct({program, whole->ty});
            else
                add_scalar(scalar_of(param).first, scalar_of(param).second);
    }

    void adopt(const Function &own, Type *wanted) {
        require(params.size() == own.arg_size() ||
                    (params.size() > own.arg_size() && own.isVarArg()),
                wrong_count);
        for (const Argument &param : own.args()) {
            unsigned index = param.getArgNo();
            require(params[index] == param.getType(),
                    "its call has an argument that the callee does not take");
            param_attributes[index] = passing_of(own.getAttributes().getParamAttrs(index), context);
        }
        result = own.getReturnType();
        require(wanted->isVoidTy() || wanted == result,
                "its call has a result that the callee does not give");
        result_attributes = passing_of(own.getAttributes().getRetAttrs(), context);
        first_guess = std::max(first_guess, own.arg_size());
    }

    // The arguments after the named ones are promoted, as in C.
    void finish(size_t named) {
        for (size_t index = named; index < params.size(); index++) {
            if (params[index]->isFloatTy()) params[index] = Type::getDoubleTy(context);
            if (params[index]->isIntegerTy() && params[index]->getIntegerBitWidth() < 32) {
                params[index] = Type::getInt32Ty(context);
                param_attributes[index] = extension(params[index], true);
            }
        }
        type = FunctionType::get(result, ArrayRef(params).take_front(named), named != not_variadic);
        attributes = AttributeList::get(context, {}, result_attributes, param_attributes);
    }

    static Value *temporary(IRBuilderBase &builder, const StructPassing &whole) {
        BasicBlock &entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
        auto slot = new AllocaInst(ArrayType::get(builder.getInt64Ty(), divideCeil(whole.size, 8)),
                                   0, nullptr, Align(8));
        slot->insertInto(&entry, entry.begin());
        return slot;
    }

    void pass(IRBuilderBase &builder, const Arg &arg, Value *given,
              std::vector<Value *> &values) const {
        if (!arg.whole) {
            Type *param = params[values.size()];
            return values.push_back(
                param->isIntegerTy()        ? builder.CreateIntCast(given, param, arg.is_signed)
                : param == given->getType() ? given
                                            : builder.CreateFPExt(given, param));
        }
        Value *copy = temporary(builder, *arg.whole);
        builder.CreateMemCpy(copy, Align(8), given, Align(1), arg.whole->size);
        if (arg.whole->pieces.empty()) values.push_back(copy);
        for (size_t index = 0; index < arg.whole->pieces.size(); index++)
            values.push_back(
                builder.CreateLoad(arg.whole->pieces[index],
                                   builder.CreateConstGEP1_64(builder.getInt64Ty(), copy, index)));
    }
};

// The function that an old call is to call from now on, if the unit has it. Throws a Refusal if it
// has another type.
inline GlobalValue *new_callee(const wire::step::SetCallee &step, const CallBase &call,
                               const Program &program) {
    GlobalValue *callee = find_global(program.module, require_plain_name(step.callee));
    const Function *own = own_prototype(program, callee);
    if (callee) program.require_open_to_new_uses(*callee);
    require(!callee || (callee->getValueType()->isFunctionTy() &&
                        !(own && own->hasFnAttribute(Attribute::ReturnsTwice))),
            "its new callee is no ordinary function");
    bool fits =
        !own || (own->getFunctionType() == call.getFunctionType() &&
                 (!call.isMustTailCall() || own->getCallingConv() == call.getCallingConv()));
    for (unsigned index = 0; own && fits && index < own->arg_size(); index++) {
        const Argument &param = *own->getArg(index);
        fits = param.hasByValAttr() == call.isByValArgument(index) &&
               param.hasStructRetAttr() == call.paramHasAttr(index, Attribute::StructRet) &&
               (param.getType()->getScalarSizeInBits() >= 32 ||
                param.hasSExtAttr() == call.paramHasAttr(index, Attribute::SExt));
    }
    if (!fits) throw Refusal{"the unit has '" + step.callee + "' with another type than the call"};
    return callee;
}

inline void set_callee(const wire::step::SetCallee &step, CallBase &call, Program &program) {
    LLVMContext &context = call.getContext();
    GlobalValue *callee = new_callee(step, call, program);
    const Function *own = own_prototype(program, callee);
    AttributeList old = (own ? own->getAttributes() : call.getAttributes()), kept;
    for (unsigned index = 0; index < call.arg_size(); index++) {
        AttributeSet passing =
            (own && index < own->arg_size() ? old : call.getAttributes()).getParamAttrs(index);
        kept = kept.addParamAttributes(context, index,
                                       AttrBuilder(context, passing_of(passing, context)));
    }
    kept = kept.addRetAttributes(context,
                                 AttrBuilder(context, passing_of(old.getRetAttrs(), context)));
    for (auto kind : {Attribute::NoUnwind, Attribute::StrictFP})
        if (call.hasFnAttr(kind)) kept = kept.addFnAttribute(context, kind);
    // LLVM gives private functions a convention of its own.
    if (own || (call.getCallingConv() == CallingConv::Fast && !call.isMustTailCall()))
        call.setCallingConv(own ? own->getCallingConv() : CallingConv::ID(CallingConv::C));
    if (!callee) {
        Function *declared = Function::Create(call.getFunctionType(), GlobalValue::ExternalLinkage,
                                              step.callee, program.module);
        declared->setCallingConv(call.getCallingConv());
        program.declared_by_passes.try_emplace(step.callee);
        callee = declared;
    }
    call.setAttributes(kept);
    call.setCalledOperand(callee);
}

} // namespace sidepass
