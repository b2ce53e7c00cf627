// Where `next` keeps its results on GCC.
#pragma once

#include <sleet/support/owner.hpp>

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <memory>
#include <optional>
#include <stdexcept>
#include <type_traits>
#include <utility>

namespace sleet::detail {

/// In `while (wanted && co_await ctx.next())`, a compiler that awaits eagerly waits even if `wanted` is false. If the
/// result is a value it also makes that, and throws a tuple away. A reference it asks for only if the program does,
/// which loses nothing and shows when it has happened.
///
/// So there, results live here: one for each place in the source, since a program may hold references to several.
template <class Value>
class staged_results {
public:
    [[gnu::always_inline]] void begin(std::uint64_t site) {
        if (std::exchange(unclaimed_, true)) [[unlikely]]
            refuse();
        if (site != current_->site) [[unlikely]]
            select(site);
        if constexpr (!std::is_trivially_copyable_v<Value>) current_->result.reset(); // See `overwrite`.
    }

    [[gnu::always_inline]] std::optional<Value>& claim() {
        unclaimed_ = false;
        return current_->result;
    }

private:
    struct place {
        std::uint64_t site = 0;
        place* next = nullptr;
        std::optional<Value> result;
    };

    [[noreturn, gnu::cold, gnu::noinline]] static void refuse() {
        throw std::logic_error("GCC awaits next() on the right of && or || in a loop's condition even when the left "
                               "side decides; move the co_await into the loop's body");
    }

    [[gnu::noinline]] void select(std::uint64_t site) {
        for (current_ = &first_; current_->site != site && current_->site != 0; current_ = current_->next) {
            if (current_->next == nullptr) current_->next = &others_.make<place>();
        }
        current_->site = site;
    }

    place* current_ = &first_;
    bool unclaimed_ = false;
    owner others_;
    place first_;
};

/// As `result = std::move(value)`, for an optional that is about to be copied. A load that spans two fresh stores
/// stalls for longer than a tuple takes. So this leaves the flag alone, or stores it as one with the end of the value,
/// which precedes it.
template <class Value>
[[gnu::always_inline]] inline void overwrite(std::optional<Value>& result, Value& value) {
    if (!result) [[unlikely]]
        return void(result.emplace(std::move(value)));
    constexpr std::size_t head = sizeof value / 16 * 16;
    constexpr std::size_t tail = sizeof result - head;
    auto* const to = reinterpret_cast<std::byte*>(std::addressof(result));
    const auto* const from = reinterpret_cast<const std::byte*>(std::addressof(value));
    if constexpr (head < sizeof value && (tail == 8 || tail == 16) && alignof(Value) >= 4) {
        using word = std::conditional_t<alignof(Value) == 4, std::uint32_t, std::uint64_t>;
        [[gnu::vector_size(tail)]] word last;
        std::memcpy(&last, to + head, tail);
        for (std::size_t i = 0; i < tail / sizeof(word) - 1; ++i) {
            word part = 0;
            std::memcpy(&part, from + head + i * sizeof part, sizeof part);
            last[i] = part;
        }
        std::memcpy(to, from, head);
        std::memcpy(to + head, &last, tail);
    } else {
        std::memcpy(to, from, sizeof value);
    }
}

} // namespace sleet::detail
