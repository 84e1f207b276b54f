// Whether something will check the program's accesses to memory when it runs.
#pragma once

#include "llvm.h"

namespace sidepass {

inline bool has_sanitizer(const Function &function) {
    for (Attribute attribute : function.getAttributes().getFnAttrs())
        if (attribute.isEnumAttribute() &&
            Attribute::getNameFromAttrKind(attribute.getKindAsEnum()).starts_with("sanitize_"))
            return true;
    // Tags on the heap leave no other trace in the module.
    return !function.isDeclaration() && has_feature(function, "mte");
}

// Some sanitizers mark nothing. Those that only guard the flow of control do not count.
inline bool asks_for_sanitizer(StringRef word) {
    if (word.starts_with("-fsanitize-coverage")) return true;
    SmallVector<StringRef> names;
    if (word.consume_front("-fsanitize=")) word.split(names, ',');
    return any_of(names, [](StringRef name) {
        return !name.contains("cfi") && name != "safe-stack" && name != "shadow-call-stack";
    });
}

// A function that opts out of a sanitizer is still linked with it, and may be inlined.
inline bool is_sanitized(const Module &module, const std::vector<std::string> &command) {
    return any_of(command, asks_for_sanitizer) || any_of(module, has_sanitizer) ||
           any_of(module.globals(), [](const GlobalVariable &global) { return global.isTagged(); });
}

} // namespace sidepass
