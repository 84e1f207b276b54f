// The encoding of every message, as in sidepass-wire's codec.rs.
//
// The messages themselves are in wire.h, which sidepass-wire generates.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include "one_of.h"

namespace sidepass {

using u8 = std::uint8_t;
using u32 = std::uint32_t;
using u64 = std::uint64_t;
__extension__ using u128 = unsigned __int128;
__extension__ using i128 = __int128;

// Thrown for a message or a wish that cannot be honoured. It never crosses the compiler's frames.
struct Refusal {
    std::string reason;
};

inline void require(bool holds, const char *reason) {
    if (!holds) throw Refusal{reason};
}

template <class T>
constexpr bool is_number = std::is_unsigned_v<T> || std::is_enum_v<T> || std::is_same_v<T, u128>;

// The answer to a query that has none.
struct Nothing {};

struct Writer {
    explicit Writer(u64 version) : version(version) {}

    // Fields that came after this version of the protocol are left out.
    u64 version;
    std::string bytes;

    template <class N> void number(N rest) {
        for (; rest >= 0x80; rest >>= 7) bytes.push_back(char(rest | 0x80));
        bytes.push_back(char(rest));
    }
    void put(i128 value) { number(u128(value) << 1 ^ u128(value >> 127)); }
    void put(const std::string &text) {
        number(text.size());
        bytes += text;
    }
    template <class T> void put(const std::vector<T> &list) {
        number(list.size());
        for (const T &element : list) put(element);
    }
    template <class T> void put(const std::optional<T> &value) {
        put(value.has_value());
        if (value) put(*value);
    }
    template <class A, class B> void put(const std::pair<A, B> &pair) {
        put(pair.first);
        put(pair.second);
    }
    template <class... T> void put(const OneOf<T...> &value) {
        number(value.tag());
        ((value.template is<T>() ? put(*value.template as<T>()) : void()), ...);
    }
    template <class T> void put(const T &value) {
        if constexpr (std::is_same_v<T, u128>)
            number(value);
        else if constexpr (is_number<T>)
            number(u64(value));
        else if constexpr (std::is_base_of_v<AnyOneOf, T>)
            put(static_cast<const typename T::OneOf &>(value));
        else if constexpr (!std::is_empty_v<T>)
            T::visit_fields(value, *this);
    }
    template <class T> void code(const T &field) { put(field); }
};

// Never reads past the end, and never trusts a length.
class Reader {
  public:
    Reader(std::string_view bytes, u64 version) : version(version), rest(bytes) {}

    u64 version;

    template <class T> T get() {
        T value{};
        read(value);
        return value;
    }
    template <class T> void code(T &field) { read(field); }

  private:
    static constexpr int max_depth = 200;
    std::string_view rest;
    int depth = 0;

    u128 number(u128 most) {
        u128 value = 0;
        for (int shift = 0; shift < 128; shift += 7) {
            require(!rest.empty(), "a message ends early");
            u8 byte = rest.front();
            rest.remove_prefix(1);
            value |= u128(byte & 0x7f) << shift;
            if (byte < 0x80) {
                require(value <= most, "a number in a message is out of range");
                return value;
            }
        }
        throw Refusal{"a number in a message is too long"};
    }
    size_t count() {
        size_t count = number(rest.size());
        require(count <= rest.size(), "a list is longer than its message");
        return count;
    }

    void read(i128 &value) {
        u128 zigzag = number(~u128(0));
        value = i128(zigzag >> 1) ^ -i128(zigzag & 1);
    }
    void read(std::string &text) {
        text = rest.substr(0, count());
        rest.remove_prefix(text.size());
    }
    template <class T> void read(std::vector<T> &list) {
        require(++depth <= max_depth, "lists in a message nest too deeply");
        for (size_t left = count(); left > 0; left--) read(list.emplace_back());
        depth--;
    }
    template <class T> void read(std::optional<T> &value) {
        if (get<bool>()) value = get<T>();
    }
    template <class A, class B> void read(std::pair<A, B> &pair) {
        read(pair.first);
        read(pair.second);
    }
    template <class... T> void read(OneOf<T...> &value) {
        size_t tag = number(sizeof...(T) - 1), index = 0;
        ((index++ == tag ? void(value = get<T>()) : void()), ...);
    }
    template <class T> void read(T &value) {
        if constexpr (std::is_enum_v<T>)
            value = T(number(u128(T::Last)));
        else if constexpr (is_number<T>)
            value = T(number(std::numeric_limits<T>::max()));
        else if constexpr (std::is_base_of_v<AnyOneOf, T>)
            read(static_cast<typename T::OneOf &>(value));
        else if constexpr (!std::is_empty_v<T>)
            T::visit_fields(value, *this);
    }
};

namespace wire {
using TypeId = u32;
// Deeper initialisers are sent as Unknown.
constexpr int max_constant_depth = 100;
} // namespace wire

} // namespace sidepass
