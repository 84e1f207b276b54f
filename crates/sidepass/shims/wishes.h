// The rules and the words that both shims have for what a pass asks of them.
#pragma once

#include "wire.h"

namespace sidepass {

constexpr const char *no_function =
    "that can be asked only about the function that the pass is running on";
constexpr const char *missing_part =
    "this shim was built without a part that a pass needs; run 'sidepass shim build' again";
constexpr const char *unknown_sign = "its call passes a narrow integer, and no prototype says "
                                     "whether that is signed; use Context::declare_as";
constexpr const char *more_than_scalars = "the function takes or gives more than scalars";
constexpr const char *no_body_to_clone = "the unit has no body of its own for the function";
constexpr const char *replaceable_when_linked =
    "the function may be replaced when the program is linked or loaded";
constexpr const char *cannot_be_cloned = "the function is variadic, takes the address of a label, "
                                         "defines one in assembly, or must not be copied";
constexpr const char *misfit_parameter =
    "a constant does not fit the parameter that it is bound to";
constexpr const char *misfit_contents = "the contents do not fit the global's type";

constexpr const char *name_characters =
    "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_.$";

// Whether a second copy of this assembly would define a name again. `1:`, `again%=:`, `%fs:` and
// `:lo12:` do not.
inline bool defines_label(const std::string &assembly) {
    std::string text = " " + assembly;
    for (size_t colon = 0; (colon = text.find(':', colon + 1)) != text.npos;) {
        size_t before = text.find_last_not_of(name_characters, colon - 1);
        char first = text[before + 1];
        if (first != ':' && (first < '0' || first > '9') && text[before] != '%' &&
            text[before] != ':')
            return true;
    }
    return false;
}

// A name goes into assembly as it is, so it must be harmless there.
inline const std::string &require_plain_name(const std::string &name) {
    if (name.empty() || name.find_first_not_of(name_characters) != name.npos ||
        (name[0] >= '0' && name[0] <= '9') || name.rfind("llvm.", 0) == 0)
        throw Refusal{"'" + name + "' is not a name that the assembler takes"};
    return name;
}

inline wire::Prototype prototype_of(const wire::query::DeclareFunction &wish) {
    if (wish.prototype) return *wish.prototype;
    wire::Prototype prototype;
    for (const wire::Ty &param : wish.params)
        prototype.params.push_back(wire::passed::Value{param});
    if (wish.result) prototype.result = wire::passed::Value{*wish.result};
    return prototype;
}

inline void require_scalar_prototype(const wire::Prototype &prototype) {
    bool is_scalar = !(prototype.flags & wire::callee_flags::Variadic) &&
                     !(prototype.result && prototype.result->is<wire::passed::Struct>());
    for (const wire::Passed &param : prototype.params)
        is_scalar &= !param.is<wire::passed::Struct>();
    require(is_scalar, "a new function takes and gives a fixed number of scalars");
}

// The attribute that must go when this one is set, or null.
inline const char *opposite_attribute(const std::string &name) {
    return name == "noinline"        ? "always_inline"
           : name == "always_inline" ? "noinline"
           : name == "cold"          ? "hot"
           : name == "hot"           ? "cold"
                                     : nullptr;
}

inline void require_settable_attribute(const std::string &name, bool is_function) {
    if (name != "used" && !(is_function && opposite_attribute(name)))
        throw Refusal{"the attribute '" + name + "' cannot be set on that"};
}

// What follows from a range that is read one way, and from the known bits.
inline wire::ValueFacts facts_from(u32 bits, bool is_signed, i128 least, i128 greatest, u128 zeros,
                                   u128 ones) {
    u128 all = ~u128(0) >> (128 - bits);
    auto as_signed = [&](u128 value) { return i128(value << (128 - bits)) >> (128 - bits); };
    wire::ValueFacts facts{
        {ones & all, ~zeros & all}, {as_signed(all / 2 + 1), all / 2}, zeros & all, ones & all};
    bool keeps_sign = (as_signed(least) < 0) == (as_signed(greatest) < 0);
    if (!is_signed || keeps_sign)
        facts.unsigned_range = {std::max(facts.unsigned_range.first, u128(least) & all),
                                std::min(facts.unsigned_range.second, u128(greatest) & all)};
    if (is_signed) facts.signed_range = {least, greatest};
    if (i128 low = as_signed(facts.unsigned_range.first),
        high = as_signed(facts.unsigned_range.second);
        (low < 0) == (high < 0))
        facts.signed_range = {low, high};
    return facts;
}

// The answer to the query of that name.
using InitializerParts = std::vector<std::pair<u64, std::string>>;

} // namespace sidepass
