// A C++20 coroutine, whose body the compiler cuts into pieces.
// RUN: -O0 -std=c++20 -p identity
// RUN: -O2 -g -std=c++20 -p identity
// IDENTICAL
#include <coroutine>
#include "../support.h"

struct Numbers {
    struct promise_type {
        int current;
        Numbers get_return_object() { return {std::coroutine_handle<promise_type>::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        std::suspend_always final_suspend() noexcept { return {}; }
        std::suspend_always yield_value(int value) { current = value; return {}; }
        void return_void() {}
        void unhandled_exception() { current = -1; }
    };
    std::coroutine_handle<promise_type> handle;
};

Numbers multiples(int n, int k) {
    for (int i = 0; i < n; i++) co_yield i * (k * k);
    throw n;
}

int main(int argc, char **) {
    auto handle = multiples(argc + 3, argc + 1).handle;
    do {
        handle.resume();
        printf("%d ", handle.promise().current);
    } while (!handle.done());
    handle.destroy();
}
