#pragma once

#include <sleet/support/join.hpp>
#include <sleet/support/text.hpp>

#include <charconv>
#include <chrono>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

namespace sleet {

/// A setting that cannot be used. It is thrown before any thread starts, and before a rebalance changes anything.
class config_error : public std::invalid_argument {
public:
    using std::invalid_argument::invalid_argument;
};

/// Where a value came from, weakest first.
enum class layer : unsigned char {
    defaults,
    file,      ///< A storm.yaml.
    topology,  ///< Set on the `config` for the whole topology.
    component, ///< The component's own `configuration()`.
    outside,   ///< Set for the component: in the topology's type or, stronger, on the `config`.
};

/// One value of one key. Values are kept as text, as in a file.
class setting {
public:
    constexpr setting() = default;
    [[gnu::noinline]] constexpr setting(sleet::layer from, std::string_view component, std::string_view key,
                                        std::string_view value, std::string_view origin = {})
        : layer_(from), key_at_(component.size()), value_at_(key_at_ + key.size()),
          origin_at_(value_at_ + value.size()) {
        for (const std::string_view part : {component, key, value, origin}) parts_ += part;
    }

    [[nodiscard]] constexpr sleet::layer layer() const { return layer_; }
    /// Empty if it is for the whole topology.
    [[nodiscard]] constexpr std::string_view component() const { return part(0, key_at_); }
    [[nodiscard]] constexpr std::string_view key() const { return part(key_at_, value_at_); }
    [[nodiscard]] constexpr std::string_view value() const { return part(value_at_, origin_at_); }
    /// The file and line, if it came from a file.
    [[nodiscard]] constexpr std::string_view origin() const { return part(origin_at_, parts_.view().size()); }

    /// The value as a string, a bool, a number, or a duration that was given in seconds. Throws `config_error` if it is
    /// not one.
    template <class T>
    [[nodiscard]] constexpr T as() const {
        if constexpr (std::same_as<T, bool>) {
            return as_bool();
        } else if constexpr (std::integral<T>) {
            const std::optional<std::int64_t> number = detail::parse_decimal(value(), 0);
            if (!number) refuse("is not a whole number of at most 64 bits");
            if (!std::in_range<T>(*number)) refuse("is out of range");
            return static_cast<T>(*number);
        } else if constexpr (std::floating_point<T>) {
            T number{};
            const std::string_view digits = value().substr(value().starts_with('+') ? 1 : 0);
            const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), number);
            if (error != std::errc{} || end != digits.data() + digits.size()) refuse("is not a number");
            return number;
        } else if constexpr (requires { typename T::period; }) {
            const std::optional<std::int64_t> nanoseconds = detail::parse_decimal(value(), 9);
            if (!nanoseconds) refuse("is not a number of seconds");
            return std::chrono::duration_cast<T>(std::chrono::nanoseconds{*nanoseconds});
        } else {
            return T{value()};
        }
    }

    /// Throws a `config_error` that gives the line, the key, the value and `cause`.
    [[noreturn, gnu::cold, gnu::noinline]] void refuse(std::string_view cause) const {
        detail::raise<config_error>({origin(), origin().empty() ? "" : ": ", key(), component().empty() ? "" : " of `",
                                     component(), component().empty() ? "" : "`", ": `", value(), "` ", cause});
    }

private:
    [[nodiscard]] constexpr std::string_view part(std::size_t begin, std::size_t end) const {
        return {parts_.view().data() + begin, end - begin};
    }

    /// YAML 1.1's spellings, which Storm reads.
    [[nodiscard]] constexpr bool as_bool() const {
        if (detail::is_one_of(value(), {"true", "yes", "on"})) return true;
        if (!detail::is_one_of(value(), {"false", "no", "off"})) refuse("is neither true nor false");
        return false;
    }

    sleet::layer layer_ = sleet::layer::defaults;
    std::size_t key_at_ = 0;
    std::size_t value_at_ = 0;
    std::size_t origin_at_ = 0;
    detail::text parts_;
};

} // namespace sleet
