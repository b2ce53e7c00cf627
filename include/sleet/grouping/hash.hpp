// The hash behind `fields` and `partial_key`. It depends only on a key's value: not on the compiler, the run, the
// width of an integer or the type of a string.
#pragma once

#include <sleet/support/members.hpp>
#include <sleet/support/type_list.hpp>

#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <optional>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <variant>

namespace sleet::detail {

/// What `absorb` returns for a type that it cannot hash.
struct unhashable {};

/// One step of the hash. For a given `state` it is a bijection of `word`.
constexpr std::uint64_t stir(std::uint64_t state, std::uint64_t word) {
    const std::uint64_t product = (state ^ word) * 0x9e3779b97f4a7c15U;
    return product ^ (product >> 32U);
}

template <class Word>
std::uint64_t load(const char* bytes) {
    static_assert(std::endian::native == std::endian::little, "sleet: big-endian processors are not supported");
    Word word = 0;
    std::memcpy(&word, bytes, sizeof word);
    return word;
}

inline std::uint64_t stir_bytes(std::uint64_t state, const char* bytes, std::size_t size) {
    state += size * 0xc2b2ae3d27d4eb4fU;
    for (; size > 16; bytes += 8, size -= 8) state = stir(state, load<std::uint64_t>(bytes));
    if (size >= 4) {
        // Four loads that overlap as needed cover 4 to 16 bytes, with no branch on a word's length to mispredict.
        const std::size_t inner = size / 8 * 4;
        const char* const last = bytes + size - 4;
        state = stir(state, load<std::uint32_t>(bytes) | load<std::uint32_t>(bytes + inner) << 32U);
        return stir(state, load<std::uint32_t>(last) | load<std::uint32_t>(last - inner) << 32U);
    }
    if (size == 0) return stir(state, 0);
    return stir(state, load<std::uint8_t>(bytes) | load<std::uint8_t>(bytes + size / 2) << 8U |
                           load<std::uint8_t>(bytes + size - 1) << 16U);
}

/// Whole numbers hash as the integers do, which also makes the two zeros equal.
inline std::uint64_t stir_real(std::uint64_t state, double value) {
    if (value >= -0x1p63 && value < 0x1p63) {
        const auto whole = static_cast<std::int64_t>(value);
        if (static_cast<double>(whole) == value) return stir(state, static_cast<std::uint64_t>(whole));
    }
    return stir(state, value == value ? std::bit_cast<std::uint64_t>(value) : 0); // NOLINT(misc-redundant-expression)
}

template <class Key>
auto absorb(std::uint64_t state, const Key& key);

template <class Key>
concept hashable = !std::is_same_v<decltype(absorb(0, std::declval<const Key&>())), unhashable>;

inline constexpr auto absorb_each = [](std::uint64_t state, const auto&... keys) {
    if constexpr ((hashable<decltype(keys)> && ...)) {
        ((state = absorb(state, keys)), ...);
        return state;
    } else {
        return unhashable{};
    }
};

template <class Key>
auto absorb_compound(std::uint64_t state, const Key& key) {
    const auto each = [state](const auto&... parts) { return absorb_each(state, parts...); };
    if constexpr (is_a<Key, std::optional>) {
        if constexpr (hashable<typename Key::value_type>) return key ? absorb(state, *key) : stir(state, 0x6e6f6e65);
        else return unhashable{};
    } else if constexpr (is_a<Key, std::variant>) {
        return std::visit(each, key);
    } else if constexpr (requires { std::begin(key) != std::end(key); }) {
        using element = std::iter_value_t<decltype(std::begin(key))>;
        // Equal unordered containers may differ in order.
        if constexpr (
            !requires { typename Key::hasher; } && !std::is_same_v<element, Key> &&
            requires { requires hashable<element>; }) {
            for (const element& part : key) state = absorb(state, part);
            return stir(state, 0x656e64);
        } else {
            return unhashable{};
        }
    } else if constexpr (is_a<Key, std::pair> || is_a<Key, std::tuple>) {
        return std::apply(each, key);
    } else if constexpr (plain_struct<Key>) {
        return with_members(key, each);
    } else {
        return unhashable{};
    }
}

/// Folds `key` into `state`.
template <class Key>
auto absorb(std::uint64_t state, const Key& key) {
    if constexpr (requires { sleet_key(key); }) {
        return absorb(state, sleet_key(key));
    } else if constexpr (std::is_same_v<Key, char>) {
        return stir(state, static_cast<unsigned char>(key)); // Its sign differs between processors.
    } else if constexpr (std::is_integral_v<Key>) {
        return stir(state, static_cast<std::uint64_t>(key));
    } else if constexpr (std::is_enum_v<Key>) {
        return absorb(state, static_cast<std::underlying_type_t<Key>>(key));
    } else if constexpr (std::is_floating_point_v<Key>) {
        return stir_real(state, static_cast<double>(key));
    } else if constexpr (std::is_same_v<std::remove_extent_t<Key>, char>) {
        const std::string_view all{key, sizeof key};
        return absorb(state, all.substr(0, all.find('\0')));
    } else if constexpr (std::is_convertible_v<const Key&, std::string_view>) {
        const std::string_view text = key;
        return stir_bytes(state, text.data(), text.size());
    } else if constexpr (std::is_convertible_v<const Key&, std::u8string_view>) {
        const std::u8string_view text = key;
        return stir_bytes(state, reinterpret_cast<const char*>(text.data()), text.size());
    } else if constexpr (is_a<Key, std::chrono::duration>) {
        return absorb(state, std::chrono::duration<double>{key}.count()); // Equal in any unit.
    } else if constexpr (is_a<Key, std::chrono::time_point>) {
        return absorb(state, key.time_since_epoch());
    } else if constexpr (std::is_empty_v<Key>) {
        return state;
    } else {
        return absorb_compound(state, key);
    }
}

/// Every bit of every key reaches the upper half of the result.
template <hashable... Keys>
std::uint64_t hash(const Keys&... keys) {
    return absorb_each(0x2545f4914f6cdd1dU, keys...) * 0xd6e8feb86659fd93U;
}

/// Maps a hash evenly to `[0, count)`, without a division.
constexpr std::size_t bucket(std::uint64_t hash, std::size_t count) { return ((hash >> 32U) * count) >> 32U; }

} // namespace sleet::detail
