#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>

namespace sleet::detail {

template <class T>
struct owning {
    using type = std::conditional_t<std::is_convertible_v<T, std::string_view>, std::string, T>;
};

/// The type in which to keep a value that may refer to its tuple: a string for text, and values for references.
template <class T>
using owned = typename owning<std::remove_cvref_t<T>>::type;

template <class... Parts>
struct owning<std::tuple<Parts...>> {
    using type = std::tuple<owned<Parts>...>;
};
template <class First, class Second>
struct owning<std::pair<First, Second>> {
    using type = std::pair<owned<First>, owned<Second>>;
};
template <class Part>
struct owning<std::optional<Part>> {
    using type = std::optional<owned<Part>>;
};

/// `value` itself if it owns its content, and otherwise a copy that does.
template <class T>
[[gnu::always_inline]] inline decltype(auto) own(T&& value) {
    if constexpr (std::is_same_v<owned<T>, std::remove_cvref_t<T>>) return std::forward<T>(value);
    else return owned<T>(std::forward<T>(value));
}

} // namespace sleet::detail
