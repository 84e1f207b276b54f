// Tail calls that the program needs. Each chain would overflow the stack as plain calls.
// RUN: -O2 -std=c++20 -p identity
// IDENTICAL
#include <coroutine>
#include <sys/resource.h>
#include "../support.h"

#ifdef __OPTIMIZE__
constexpr long ROUNDS = 20000;
#else
constexpr long ROUNDS = 100;
#endif

struct Step {
    struct promise_type;
    using Handle = std::coroutine_handle<promise_type>;
    struct Back : std::suspend_always {
        std::coroutine_handle<> await_suspend(Handle done) noexcept { return done.promise().waiter; }
    };
    struct promise_type {
        std::coroutine_handle<> waiter = std::noop_coroutine();
        Step get_return_object() { return {Handle::from_promise(*this)}; }
        std::suspend_always initial_suspend() { return {}; }
        Back final_suspend() noexcept { return {}; }
        void return_void() {}
        void unhandled_exception() { abort(); }
    };
    Handle handle;
    ~Step() { handle.destroy(); }
    bool await_ready() { return false; }
    Handle await_suspend(std::coroutine_handle<> waiter) {
        handle.promise().waiter = waiter;
        return handle;
    }
    void await_resume() {}
};

Step add(long &sum, long n) { sum += n; co_return; }
Step add_all(long &sum) { for (long i = 0; i < ROUNDS; i++) co_await add(sum, i); }

#if __has_attribute(musttail)
#define TAIL __attribute__((musttail))
#else
#define TAIL
#endif
SUBJECT long is_odd(long n);
SUBJECT long is_even(long n) { if (!n) return 1; TAIL return is_odd(n - 1); }
SUBJECT long is_odd(long n) { if (!n) return 0; TAIL return is_even(n - 1); }

int main() {
    rlimit small = {1 << 18, 1 << 18};
    setrlimit(RLIMIT_STACK, &small);
    long sum = 0;
    add_all(sum).handle.resume();
    printf("%ld %ld\n", sum, is_even(__has_attribute(musttail) ? ROUNDS : 10));
}
