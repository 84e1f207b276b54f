// Clang's edge from the constructor to its handler passes a flag: whether to free the exception.
#include <cstdio>

struct Error {
    int code;
    __attribute__((noinline)) Error(int code, const char *why) : code(code) { if (!why) throw code; }
};
struct Text {
    const char *text;
    ~Text() { std::puts("gone"); }
};

int main(int argc, char **argv) {
    try {
        throw Error(7, Text{argv[argc]}.text);
    } catch (int code) {
        std::printf("caught %d\n", code);
    }
}
