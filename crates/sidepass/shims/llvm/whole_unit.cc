// The unit of the LLVM shim that adds and clones functions, changes globals and measures frames.
//
// OFFERS: WHOLE_UNIT FRAMES
// BUILT: on first need

#include <llvm/Transforms/Utils/ModuleUtils.h>

#include "frames.h"
#include "new_functions.h"
#include "new_initializers.h"

namespace sidepass {
namespace {

void set_linkage(GlobalObject &global, wire::Linkage linkage) {
    using wire::Linkage;
    require(linkage != Linkage::Shared && !global.hasComdat() && !global.hasLinkOnceLinkage(),
            "the linkage of what several units define cannot change");
    global.setLinkage(linkage == Linkage::Private ? GlobalValue::InternalLinkage
                      : linkage == Linkage::Weak  ? GlobalValue::WeakAnyLinkage
                                                  : GlobalValue::ExternalLinkage);
    if (linkage == Linkage::Private) return;
    global.setVisibility(linkage == Linkage::Hidden ? GlobalValue::HiddenVisibility
                                                    : GlobalValue::DefaultVisibility);
    const Module &module = *global.getParent();
    global.setDSOLocal(linkage == Linkage::Hidden || module.getPICLevel() == PICLevel::NotPIC ||
                       module.getPIELevel() != PIELevel::Default);
}

void set_attribute(GlobalObject &global, const std::string &name, bool is_set) {
    auto function = dyn_cast<Function>(&global);
    require_settable_attribute(name, function);
    if (const char *opposite = is_set ? opposite_attribute(name) : nullptr)
        set_attribute(global, opposite, false);
    if (name == "used" && is_set) appendToCompilerUsed(*global.getParent(), {&global});
    if (name == "used" && !is_set)
        removeFromUsedLists(*global.getParent(), [&](Constant *used) { return used == &global; });
    // LLVM wants a function that it must not optimize to be `noinline`.
    for (const auto &[word, kind] : function_attributes)
        if (name == word && !(function->hasOptNone() && name.find("inline") != name.npos))
            is_set ? function->addFnAttr(kind) : function->removeFnAttr(kind);
}

void set_property(GlobalValue &value, const wire::Property &property) {
    namespace p = wire::property;
    auto function = dyn_cast<Function>(&value);
    auto variable = dyn_cast<GlobalVariable>(&value);
    require((function || variable) && !value.isDeclarationForLinker(),
            "only what the unit defines can be changed");
    auto &global = cast<GlobalObject>(value);
    if (auto section = property.as<p::Section>()) {
        global.setSection(require_plain_name(section->name));
    } else if (auto wish = property.as<p::Linkage>()) {
        set_linkage(global, wish->linkage);
    } else if (auto alignment = property.as<p::Alignment>()) {
        Align least = std::max(SourceTypes::alignment(alignment->bytes),
                               global.getPointerAlignment(global.getDataLayout()));
        function ? function->setAlignment(least) : variable->setAlignment(least);
    } else if (auto attribute = property.as<p::Attribute>()) {
        set_attribute(global, attribute->name, attribute->is_set);
    } else {
        require(variable, "only a global can be writable");
        variable->setConstant(false);
        variable->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    }
}

struct WholeUnit final : Part {
    Program &program;
    explicit WholeUnit(Program &program) : program(program) {}

    bool answer(const wire::Query &query, Writer &out) override {
        namespace q = wire::query;
        if (auto wish = query.as<q::CreateFunction>())
            out.put(symbol_of(*create_function(*wish, program)));
        else if (auto wish = query.as<q::CloneFunction>())
            out.put(symbol_of(*clone_function(*wish, program)));
        else if (auto wish = query.as<q::SetInitializer>())
            set_initializer(program.find(wish->symbol), wish->contents, program);
        else if (auto asked = query.as<q::InitializerParts>())
            out.put(initializer_parts(program.find(asked->symbol), program));
        else if (auto wish = query.as<q::SetProperty>())
            set_property(program.find(wish->symbol), wish->property);
        else
            return false;
        return program.has_changed = true;
    }
};

} // namespace

Part *new_whole_unit(Program &program) { return new WholeUnit(program); }

void watch_frames(Program &program, Session &session, std::function<void()> finish) {
    program.module.getContext().setDiagnosticHandler(
        std::make_unique<FrameWatcher>(program, session, std::move(finish)));
}

} // namespace sidepass
