// The unit of the GCC shim that adds and clones functions, changes globals and measures frames.
//
// OFFERS: WHOLE_UNIT FRAMES
// BUILT: on first need

#include "new_calls.h"
#include "constants.h"
#include "parts.h"

// clang-format off
#include "rtl.h"
#include "emit-rtl.h"
#include "tree-inline.h"
#include "alloc-pool.h"
#include "symbol-summary.h"
#include "ipa-param-manipulation.h"
// clang-format on

#include "frames.h"
#include "new_functions.h"
#include "new_initializers.h"

namespace sidepass {
namespace {

void set_linkage(tree decl, symtab_node *node, wire::Linkage linkage) {
    require(linkage != wire::Linkage::Shared && !DECL_ONE_ONLY(decl) && !DECL_COMDAT(decl),
            "the linkage of what several units define cannot change");
    DECL_ASSEMBLER_NAME(decl);
    if (linkage == wire::Linkage::Private) {
        node->make_decl_local();
    } else {
        TREE_PUBLIC(decl) = DECL_VISIBILITY_SPECIFIED(decl) = true;
        DECL_VISIBILITY(decl) =
            linkage == wire::Linkage::Hidden ? VISIBILITY_HIDDEN : VISIBILITY_DEFAULT;
        DECL_WEAK(decl) = linkage == wire::Linkage::Weak;
        if (cgraph_node *function = dyn_cast<cgraph_node *>(node)) function->local = false;
        node->resolution = LDPR_UNKNOWN;
    }
    node->externally_visible = TREE_PUBLIC(decl);
    if (DECL_RTL_SET_P(decl)) SET_DECL_RTL(decl, nullptr);
}

void set_attribute(tree decl, symtab_node *node, const std::string &name, bool is_set) {
    cgraph_node *function = dyn_cast<cgraph_node *>(node);
    require_settable_attribute(name, function);
    tree attributes = remove_attribute(name.c_str(), copy_list(DECL_ATTRIBUTES(decl)));
    DECL_ATTRIBUTES(decl) =
        is_set ? tree_cons(get_identifier(name.c_str()), nullptr, attributes) : attributes;
    if (const char *opposite = is_set ? opposite_attribute(name) : nullptr)
        set_attribute(decl, node, opposite, false);
    if (name == "used") node->force_output = DECL_PRESERVE_P(decl) = is_set;
    if (name == "noinline") DECL_UNINLINABLE(decl) = is_set;
    if (name == "always_inline") DECL_DISREGARD_INLINE_LIMITS(decl) = is_set;
    if (is_set && name == "cold") function->frequency = NODE_FREQUENCY_UNLIKELY_EXECUTED;
    if (is_set && name == "hot") function->frequency = NODE_FREQUENCY_HOT;
}

void set_property(tree decl, const wire::Property &property) {
    namespace p = wire::property;
    symtab_node *node = is_in_frame(decl) ? nullptr : symtab_node::get(decl);
    require(node && node->definition && !node->alias && !DECL_EXTERNAL(decl),
            "only what the unit defines can be changed");
    if (auto section = property.as<p::Section>()) {
        require_plain_name(section->name);
        set_decl_section_name(decl, section->name.c_str());
        node->implicit_section = false;
    } else if (auto wish = property.as<p::Linkage>()) {
        set_linkage(decl, node, wish->linkage);
    } else if (auto alignment = property.as<p::Alignment>()) {
        SET_DECL_ALIGN(decl, std::max(DECL_ALIGN(decl), alignment_bits(alignment->bytes)));
        DECL_USER_ALIGN(decl) = true;
    } else if (auto attribute = property.as<p::Attribute>()) {
        set_attribute(decl, node, attribute->name, attribute->is_set);
    } else {
        require(VAR_P(decl), "only a global can be writable");
        leave_constant_pool(decl);
        TREE_READONLY(decl) = TREE_CONSTANT(decl) = false;
    }
}

class WholeUnit final : public Part {
  public:
    WholeUnit(Program &program, Session &session) : program(program), frames{program, session} {
        if (session.wants(wire::events::Frame)) frames.install();
    }

    bool answer(const wire::Query &query, Writer &out) override {
        namespace q = wire::query;
        if (auto wish = query.as<q::CreateFunction>())
            out.put(program.symbols.name_of(create_function(*wish, program)));
        else if (auto wish = query.as<q::CloneFunction>())
            out.put(program.symbols.name_of(clone_function(*wish, program)));
        else if (auto wish = query.as<q::SetInitializer>())
            set_initializer(program.symbols.find(wish->symbol), wish->contents, program);
        else if (auto asked = query.as<q::InitializerParts>())
            out.put(initializer_parts(program.symbols.find(asked->symbol), program));
        else if (auto wish = query.as<q::SetProperty>())
            set_property(program.symbols.find(wish->symbol), wish->property);
        else
            return false;
        return true;
    }

  private:
    Program &program;
    Frames frames;
};

} // namespace

Part *new_whole_unit(Program &program, Session &session) { return new WholeUnit(program, session); }

} // namespace sidepass
