// Turns inline assembly, as C writes it, into LLVM's.
#pragma once

#include <llvm/ADT/StringExtras.h>

#include "llvm.h"

namespace sidepass {

// `%0` becomes `$0`, and `%k0` becomes `${0:k}`.
inline std::string assembly_text(StringRef text, size_t operands, bool has_dialects) {
    std::string made;
    while (!text.empty()) {
        char letter = text.front();
        text = text.drop_front();
        if (letter == '$') {
            made += "$$";
        } else if (has_dialects && strchr("{|}", letter)) {
            made += letter == '{' ? "$(" : letter == '|' ? "$|" : "$)";
        } else if (letter != '%') {
            made += letter;
        } else if (text.consume_front("=")) {
            made += "${:uid}";
        } else if (!text.empty() && strchr("%{|}", text.front())) {
            made += text.front();
            text = text.drop_front();
        } else {
            StringRef modifier = text.take_front(!text.empty() && isAlpha(text.front()));
            text = text.drop_front(modifier.size());
            size_t number;
            require(!text.consumeInteger(10, number) && number < operands,
                    "its assembly names an operand that it lacks");
            made += "${" + std::to_string(number) + (modifier.empty() ? "" : ":") + modifier.str() +
                    "}";
        }
    }
    return made;
}

inline std::string assembly_constraint(StringRef constraint, bool is_x86) {
    constexpr std::pair<char, const char *> x86_registers[] = {
        {'a', "{ax}"}, {'b', "{bx}"}, {'c', "{cx}"}, {'d', "{dx}"}, {'S', "{si}"}, {'D', "{di}"}};
    std::string made;
    for (char letter : constraint) {
        require(isAlnum(letter) || letter == '=' || letter == '&',
                "its assembly has a constraint that is no plain letter or number");
        auto named = find_if(x86_registers,
                             [&](const auto &entry) { return is_x86 && entry.first == letter; });
        made += named != std::end(x86_registers) ? named->second
                : letter == 'g'                  ? "ir"
                                                 : std::string(1, letter);
    }
    return made;
}

// Throws a Refusal if LLVM would not take it. Several results are one struct.
inline InlineAsm *new_assembly(const wire::detail::Asm &wish, ArrayRef<Type *> operands,
                               ArrayRef<Type *> results, const Module &module) {
    bool is_x86 = target_of(module).isX86();
    std::vector<std::string> constraints;
    for (const std::string &constraint : wish.constraints)
        constraints.push_back(assembly_constraint(constraint, is_x86));
    for (const std::string &clobber : wish.clobbers)
        constraints.push_back("~{" + StringRef(clobber).ltrim('%').str() + "}");
    // In C, every asm for x86 may change the flags.
    if (is_x86) constraints.push_back("~{dirflag},~{fpsr},~{flags}");
    Type *result = results.empty()       ? Type::getVoidTy(module.getContext())
                   : results.size() == 1 ? results[0]
                                         : StructType::get(module.getContext(), results);
    FunctionType *type = FunctionType::get(result, operands, false);
    std::string joined = join(constraints, ",");
    if (Error error = InlineAsm::verify(type, joined))
        throw Refusal{"its assembly is wrong: " + toString(std::move(error))};
    return InlineAsm::get(type, assembly_text(wish.text, wish.constraints.size(), is_x86), joined,
                          true);
}

} // namespace sidepass
