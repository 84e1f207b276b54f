// A value of one of several types. It stands in for std::variant, which alone would double the
// time that a user waits for the shim to be built.
#pragma once

#include <cstddef>
#include <new>
#include <type_traits>
#include <utility>

namespace sidepass {

// Trivial alternatives need no code of their own.
template <class T> constexpr bool is_plain = std::is_trivially_copyable_v<T>;

struct AnyOneOf {};

template <class First, class... Rest> class OneOf : public AnyOneOf {
    static constexpr std::size_t largest() {
        std::size_t size = sizeof(First);
        ((size = sizeof(Rest) > size ? sizeof(Rest) : size), ...);
        return size;
    }

  public:
    static constexpr std::size_t count = 1 + sizeof...(Rest);
    template <class T> static constexpr std::size_t tag_of() {
        std::size_t tag = 0;
        (void)(std::is_same_v<T, First> || ((tag++, std::is_same_v<T, Rest>) || ...) || ++tag);
        return tag;
    }

    OneOf() { new (storage.bytes) First(); }
    template <class T, class = std::enable_if_t<tag_of<T>() < count>>
    OneOf(T value) : which(tag_of<T>()) {
        new (storage.bytes) T(std::move(value));
    }
    OneOf(const OneOf &other) : AnyOneOf(), storage(other.storage), which(other.which) {
        (copy<First>(other), ..., copy<Rest>(other));
    }
    OneOf(OneOf &&other) noexcept : storage(other.storage), which(other.which) {
        (take<First>(other), ..., take<Rest>(other));
    }
    ~OneOf() { (destroy<First>(), ..., destroy<Rest>()); }
    OneOf &operator=(OneOf other) {
        this->~OneOf();
        return *new (this) OneOf(std::move(other));
    }

    std::size_t tag() const { return which; }
    template <class T> bool is() const {
        static_assert(tag_of<T>() < count);
        return which == tag_of<T>();
    }
    // The value if it is a T, else null.
    template <class T> T *as() { return is<T>() ? reinterpret_cast<T *>(storage.bytes) : nullptr; }
    template <class T> const T *as() const {
        return is<T>() ? reinterpret_cast<const T *>(storage.bytes) : nullptr;
    }

    // Calls an overloaded function with the value.
    template <class F> void visit(F &&function) const {
        if (is<First>()) function(*as<First>());
        ((is<Rest>() ? void(function(*as<Rest>())) : void()), ...);
    }

  private:
    struct __attribute__((may_alias)) Storage {
        alignas(16) unsigned char bytes[largest()];
    } storage = {};
    std::size_t which = 0;

    template <class T> void copy(const OneOf &other) {
        if constexpr (!is_plain<T>)
            if (is<T>()) new (storage.bytes) T(*other.as<T>());
    }
    template <class T> void take(OneOf &other) {
        if constexpr (!is_plain<T>)
            if (is<T>()) new (storage.bytes) T(std::move(*other.as<T>()));
    }
    template <class T> void destroy() {
        if constexpr (!is_plain<T>)
            if (is<T>()) as<T>()->~T();
    }
};

} // namespace sidepass
