// The searches of the C++ library, and a loop that may throw on its other path.
// RUN: -O2 -std=c++17 -Wall -Wextra -p widen-search
#include "../support.h"
#include <algorithm>
#include <string>
#include <string_view>

SUBJECT size_t field_end(const char *s, size_t n, char comma) {
    return size_t(std::find_if(s, s + n, [=](char c) { return c == comma || c == '\n'; }) - s);
}

SUBJECT size_t trimmed(std::string_view text) { return text.find_last_not_of(' '); }

SUBJECT size_t checked(const char *s, size_t n) {
    std::string odd;
    try {
        for (size_t i = 0; i < n; i++) if (s[i] == '\n') throw i; else if (s[i] == ',') odd += s[i]; // APPLIED
    } catch (size_t at) { return at; }
    return 100 + odd.size();
}

int main() {
    TRY_TEXTS("abc", ",\n", field_end(text, n, ',') + 100 * checked(text, n));
    TRY_TEXTS(" ", "x", trimmed({text, n}));
}
