// Gives a global other contents, of the type that it has.
#pragma once

#include "constants.h"

namespace sidepass {

inline std::string encoded(const wire::Constant &constant) {
    Writer out(wire::protocol_version);
    out.put(constant);
    return std::move(out.bytes);
}

inline Constant *changed_constant(Constant *old, const wire::Constant &wish, Program &program) {
    namespace c = wire::constant;
    Type *type = old->getType();
    if (wish.is<c::Unknown>() || encoded(program.constant(*old)) == encoded(wish)) return old;
    if (wish.is<c::Zeros>()) return Constant::getNullValue(type);
    auto array = dyn_cast<ArrayType>(type);
    if (auto text = wish.as<c::Bytes>()) {
        require(array && array->getElementType()->isIntegerTy(8) &&
                    text->bytes.size() <= array->getNumElements(),
                misfit_contents);
        std::string bytes = text->bytes;
        bytes.resize(array->getNumElements());
        return ConstantDataArray::getString(type->getContext(), bytes, false);
    }
    auto whole = wish.as<c::Aggregate>();
    if (!whole) return Constants(program).scalar_of_type(type, wish, misfit_contents);
    require(type->isAggregateType() || isa<FixedVectorType>(type), misfit_contents);
    std::vector<Constant *> members;
    for (unsigned index = 0; Constant *member = old->getAggregateElement(index); index++) {
        members.push_back(index < whole->members.size()
                              ? changed_constant(member, whole->members[index], program)
                              : Constant::getNullValue(member->getType()));
    }
    require(whole->members.size() <= members.size(), misfit_contents);
    if (type->isVectorTy()) return ConstantVector::get(members);
    return array ? ConstantArray::get(array, members)
                 : ConstantStruct::get(cast<StructType>(type), members);
}

// `described` is what Program::constant made of `old`.
inline void add_parts(const Constant &old, const wire::Constant &described, u64 start,
                      const DataLayout &layout, InitializerParts &parts) {
    auto whole = described.as<wire::constant::Aggregate>();
    std::string before;
    if (auto rest = described.as<wire::constant::String>()) {
        before = *literal_bytes(Program::target_of(old, layout).first);
        before.resize(before.size() - rest->bytes.size());
    }
    if (!whole) return parts.push_back({start, before});
    Type *type = old.getType();
    for (unsigned index = 0; index < whole->members.size(); index++) {
        auto record = dyn_cast<StructType>(type);
        Type *member = type->getContainedType(record ? index : 0);
        u64 offset = record ? layout.getStructLayout(record)->getElementOffset(index)
                            : index * layout.getTypeAllocSize(member);
        add_parts(*old.getAggregateElement(index), whole->members[index], start + offset, layout,
                  parts);
    }
}

inline InitializerParts initializer_parts(const GlobalValue &global, Program &program) {
    InitializerParts parts;
    if (auto described =
            global.isDeclarationForLinker() ? std::nullopt : program.initializer(global))
        add_parts(*cast<GlobalVariable>(global).getInitializer(), *described, 0,
                  global.getDataLayout(), parts);
    return parts;
}

inline void set_initializer(GlobalValue &global, const wire::Constant &contents, Program &program) {
    auto variable = dyn_cast<GlobalVariable>(&global);
    require(variable && !variable->isDeclarationForLinker(),
            "only a global that the unit defines has contents to change");
    variable->setInitializer(changed_constant(variable->getInitializer(), contents, program));
    if (variable->hasCommonLinkage() && !variable->getInitializer()->isNullValue())
        variable->setLinkage(GlobalValue::ExternalLinkage);
}

} // namespace sidepass
