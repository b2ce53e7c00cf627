// Tuples as Storm's values.
#pragma once

#include <sleet/report/json.hpp>
#include <sleet/storm/json_reader.hpp>
#include <sleet/storm/reflection.hpp>

#include <array>
#include <charconv>
#include <chrono>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <utility>
#include <variant>
#include <vector>

namespace sleet {

/// Specialise this for a type that sleet cannot carry, with `static Form to(const T&)` and `static T from(Form)`,
/// where `Form` is one that it can.
template <class T>
struct storm_form {};

namespace detail::storm {

/// How a type is written.
enum class shape : unsigned char {
    unknown,
    custom,
    boolean,
    integer,
    real,
    text,
    enumeration,
    duration,
    time_point,
    nothing,
    optional,
    variant,
    fixed,
    sequence,
    record
};

template <class T>
concept has_form = requires(const T& value) { storm_form<T>::to(value); };
template <class T>
using form_of = std::remove_cvref_t<decltype(storm_form<T>::to(std::declval<const T&>()))>;
template <class T>
using element_of = std::ranges::range_value_t<T>;

template <class T>
inline constexpr bool is_array = false;
template <class T, std::size_t Size>
inline constexpr bool is_array<std::array<T, Size>> = true;

/// The assignment tells one from a class that is derived from one, and has more to it than its elements.
template <class T>
concept container = std::default_initializable<T> && requires(T all, element_of<T> one) {
    all.insert(all.end(), std::move(one));
    static_cast<T& (T::*)(std::initializer_list<element_of<T>>)>(&T::operator=);
};

template <class T>
constexpr shape shape_of() {
    if constexpr (has_form<T>) return shape::custom;
    else if constexpr (std::same_as<T, bool>) return shape::boolean;
    else if constexpr (std::integral<T>) return sizeof(T) <= 8 ? shape::integer : shape::unknown;
    else if constexpr (std::same_as<T, double> || std::same_as<T, float>) return shape::real;
    else if constexpr (std::same_as<T, std::string>) return shape::text;
    else if constexpr (std::is_enum_v<T>) return shape::enumeration;
    else if constexpr (is_a<T, std::chrono::duration>) return shape::duration;
    else if constexpr (is_a<T, std::chrono::time_point>) return shape::time_point;
    else if constexpr (std::is_empty_v<T> && std::is_aggregate_v<T>) return shape::nothing;
    else if constexpr (is_a<T, std::optional>) return shape::optional;
    else if constexpr (is_a<T, std::variant>) return shape::variant;
    else if constexpr (is_a<T, std::pair> || is_a<T, std::tuple> || is_array<T>) return shape::fixed;
    else if constexpr (container<T>) return shape::sequence;
    else if constexpr (record<T>) return shape::record;
    else return shape::unknown;
}

template <class T>
inline constexpr shape shape_v = shape_of<T>();

template <class T, class... Within>
constexpr std::string_view obstacle_in();

template <class... Within, class... Parts>
constexpr std::string_view obstacle_among(type_list<Parts...> /*parts*/) {
    for (const std::string_view found : {std::string_view{}, obstacle_in<std::remove_const_t<Parts>, Within...>()...}) {
        if (!found.empty()) return found;
    }
    return {};
}

template <class T, std::size_t... Indices>
auto parts_of(std::index_sequence<Indices...> /*parts*/) {
    if constexpr (shape_v<T> == shape::record) return type_list<member_type<T, Indices>...>{};
    else if constexpr (shape_v<T> == shape::variant) return type_list<std::variant_alternative_t<Indices, T>...>{};
    else return type_list<std::tuple_element_t<Indices, T>...>{};
}

/// The types that a value is written as, in order.
template <class T>
auto parts_of() {
    using enum shape;
    if constexpr (shape_v<T> == record) return parts_of<T>(members_of<T>{});
    else if constexpr (shape_v<T> == variant) return parts_of<T>(std::make_index_sequence<std::variant_size_v<T>>{});
    else if constexpr (shape_v<T> == fixed && !std::ranges::range<T>)
        return parts_of<T>(std::make_index_sequence<std::tuple_size_v<T>>{});
    else if constexpr (shape_v<T> == fixed || shape_v<T> == sequence) return type_list<element_of<T>>{};
    else if constexpr (shape_v<T> == optional) return type_list<typename T::value_type>{};
    else if constexpr (shape_v<T> == custom) return type_list<form_of<T>>{};
    else if constexpr (shape_v<T> == duration || shape_v<T> == time_point) return type_list<typename T::rep>{};
    else return type_list<>{};
}

template <class T>
inline constexpr auto spelling = type_name<T>();

/// The first type in `T` that cannot be carried, or nothing. A steady clock means nothing on another machine.
template <class T, class... Within>
constexpr std::string_view obstacle_in() {
    if constexpr ((std::is_same_v<T, Within> || ...)) return {};
    // NOLINTNEXTLINE(bugprone-branch-clone): each test compiles only if those before it fail.
    else if constexpr (std::is_reference_v<T>) return spelling<T>;
    else if constexpr (shape_v<T> == shape::unknown) return spelling<T>;
    else if constexpr (shape_v<T> == shape::time_point && requires { requires T::clock::is_steady; })
        return spelling<T>;
    else return obstacle_among<T, Within...>(decltype(parts_of<T>()){});
}

template <class T>
concept carried = obstacle_in<T>().empty();

/// Whether a value may be a null, so that an optional of it needs brackets.
template <class T>
constexpr bool may_be_null() {
    if constexpr (shape_v<T> == shape::custom) return may_be_null<form_of<T>>();
    else return shape_v<T> == shape::optional || shape_v<T> == shape::nothing;
}

/// Starts a string whose characters each stand for one byte. It is a noncharacter, which no text should have.
inline constexpr std::string_view bytes_mark = "\uFDD0";

inline void write_text(std::string& out, std::string_view text) {
    bool is_text = !text.starts_with(bytes_mark);
    for (std::size_t at = 0, length = 0; is_text && at < text.size(); at += length)
        is_text = (length = utf8_length(text.substr(at))) > 0;
    (out += '"') += is_text ? "" : bytes_mark;
    for (const char letter : text) {
        const auto byte = static_cast<unsigned char>(letter);
        if (byte < 0x80) escape_json(out, letter);
        else if (is_text) out += letter;
        else append_utf8(out, byte);
    }
    out += '"';
}

inline std::string read_text(std::string_view text) {
    if (!text.starts_with(bytes_mark)) return std::string{text};
    std::string bytes;
    for (std::size_t i = bytes_mark.size(); i < text.size(); ++i) {
        const auto lead = static_cast<unsigned char>(text[i]);
        bytes += lead < 0x80 || ++i == text.size() ? static_cast<char>(lead)
                                                   : static_cast<char>(lead << 6U | (text[i] & 0x3F));
    }
    return bytes;
}

/// Java would write an infinity as null, and read a number without a point as an integer.
inline void write_real(std::string& out, double number) {
    if (std::isnan(number)) return void(out += "\"NaN\"");
    if (std::isinf(number)) return void(out += number > 0 ? "\"Infinity\"" : "\"-Infinity\"");
    const std::string digits = number_text(number);
    (out += digits) += digits.find_first_of(".e") == std::string::npos ? ".0" : "";
}

template <class T>
void write(std::string& out, const T& value);

template <class... Parts>
void write_array(std::string& out, const Parts&... parts) {
    out += '[';
    ((out += out.back() == '[' ? "" : ",", write(out, parts)), ...);
    out += ']';
}

template <class T>
void write_compound(std::string& out, const T& value) {
    if constexpr (shape_v<T> == shape::variant) {
        std::visit([&](const auto& held) { write_array(out, value.index(), held); }, value);
    } else if constexpr (shape_v<T> == shape::record) {
        std::size_t i = 0;
        with_members(value, [&](const auto&... members) {
            ((out += i == 0 ? '{' : ',', write_text(out, member_names<T>[i++]), out += ':', write(out, members)), ...);
        });
        out += '}';
    } else if constexpr (std::ranges::range<T>) {
        out += '[';
        for (const auto& each : value) write<element_of<T>>(out += out.back() == '[' ? "" : ",", each);
        out += ']';
    } else {
        std::apply([&](const auto&... parts) { write_array(out, parts...); }, value);
    }
}

/// The widest integer of its sign. Plain `char` is unsigned, as on some processors.
template <class T>
using widest = std::conditional_t<std::is_signed_v<T> && !std::same_as<T, char>, std::int64_t, std::uint64_t>;
template <class T>
using portable = std::conditional_t<std::same_as<T, char>, unsigned char, T>;

template <class T>
void write(std::string& out, const T& value) {
    using enum shape;
    if constexpr (shape_v<T> == custom) write(out, storm_form<T>::to(value));
    else if constexpr (shape_v<T> == boolean) out += value ? "true" : "false";
    else if constexpr (shape_v<T> == integer) out += decimal{widest<T>{static_cast<portable<T>>(value)}};
    else if constexpr (shape_v<T> == real) write_real(out, value);
    else if constexpr (shape_v<T> == text) write_text(out, value);
    else if constexpr (shape_v<T> == enumeration) write(out, static_cast<std::underlying_type_t<T>>(value));
    else if constexpr (shape_v<T> == duration) write(out, value.count());
    else if constexpr (shape_v<T> == time_point) write(out, value.time_since_epoch());
    else if constexpr (shape_v<T> == nothing) out += "null"; // NOLINT(bugprone-branch-clone)
    else if constexpr (shape_v<T> != optional) write_compound(out, value);
    else if (!value) out += "null";
    else if constexpr (may_be_null<typename T::value_type>()) write_array(out, *value);
    else write(out, *value);
}

[[noreturn]] inline void refuse_value(const json_value& given, std::string_view wanted) {
    constexpr std::string_view kinds[] = {"null",        "the boolean ", "the number ",
                                          "the string ", "an array",     "an object"};
    raise<protocol_error>({kinds[static_cast<std::size_t>(given.is)],
                           given.is == json_value::kind::null ? "" : printable(given.text.substr(0, 40)), " is not ",
                           wanted});
}

inline const std::vector<json_value>& items_of(const json_value& given, std::optional<std::size_t> size = {}) {
    if (given.is != json_value::kind::array) refuse_value(given, "an array");
    if (given.items.size() != size.value_or(given.items.size()))
        raise<protocol_error>({"there are ", decimal{given.items.size()}, " values instead of ", decimal{*size}});
    return given.items;
}

template <class T>
T read(const json_value& given);

template <class T>
T read_field(const json_value& given, std::string_view field) try {
    return read<T>(given);
} catch (const protocol_error& error) {
    raise<protocol_error>({"in `", field, "`, ", error.what()});
}

template <class T>
T read_number(const json_value& given) {
    std::conditional_t<std::integral<T>, widest<T>, double> number{};
    const std::string_view digits = given.text;
    const auto [end, error] = std::from_chars(digits.begin(), digits.end(), number);
    const auto result = static_cast<portable<T>>(number);
    bool fits = given.is == json_value::kind::number;
    if constexpr (std::integral<T>) fits = fits && result == number;
    else fits = fits || !std::isfinite(number);
    if (!fits || error != std::errc{} || end != digits.end()) refuse_value(given, join({"a ", spelling<T>}));
    return static_cast<T>(result);
}

template <class T, std::size_t Index>
T read_alternative(const json_value& given) {
    return T{std::in_place_index<Index>, read<std::variant_alternative_t<Index, T>>(given)};
}

template <class T, std::size_t... Indices>
T read_parts(const json_value& given, std::index_sequence<Indices...> /*parts*/) {
    if constexpr (shape_v<T> == shape::record) {
        if (given.is != json_value::kind::object) refuse_value(given, "an object");
        return T{read_field<member_type<T, Indices>>(given[member_names<T>[Indices]], member_names<T>[Indices])...};
    } else if constexpr (shape_v<T> == shape::variant) {
        const auto index = read<std::size_t>(items_of(given, 2)[0]);
        if (index >= sizeof...(Indices)) refuse_value(given.items[0], "one of the variant's indices");
        return std::array{&read_alternative<T, Indices>...}[index](given.items[1]);
    } else {
        [[maybe_unused]] const auto& items = items_of(given, sizeof...(Indices));
        return T{read<std::remove_const_t<std::tuple_element_t<Indices, T>>>(items[Indices])...};
    }
}

template <class T>
T read_compound(const json_value& given) {
    if constexpr (shape_v<T> == shape::sequence) {
        T all;
        for (const json_value& item : items_of(given)) {
            if constexpr (requires { all.pop_back(); }) all.push_back(read<element_of<T>>(item));
            else all.insert(all.end(), read<element_of<T>>(item));
        }
        return all;
    } else if constexpr (std::ranges::range<T> && shape_v<T> == shape::fixed && std::default_initializable<T> &&
                         std::movable<T>) {
        T all{};
        for (auto next = items_of(given, all.size()).begin(); auto& each : all) each = read<element_of<T>>(*next++);
        return all;
    } else if constexpr (shape_v<T> == shape::fixed) {
        return read_parts<T>(given, std::make_index_sequence<std::tuple_size_v<T>>{});
    } else {
        return read_parts<T>(given, std::make_index_sequence<decltype(parts_of<T>())::size>{});
    }
}

template <class T>
T read(const json_value& given) {
    using enum shape;
    using kind = json_value::kind;
    if (shape_v<T> == boolean && given.is != kind::boolean) refuse_value(given, "a boolean");
    if (shape_v<T> == text && given.is != kind::string) refuse_value(given, "a string");
    if constexpr (shape_v<T> == custom) return storm_form<T>::from(read<form_of<T>>(given));
    else if constexpr (shape_v<T> == boolean) return given.text == "true";
    else if constexpr (shape_v<T> == integer || shape_v<T> == real) return read_number<T>(given);
    else if constexpr (shape_v<T> == text) return read_text(given.text);
    else if constexpr (shape_v<T> == enumeration) return static_cast<T>(read<std::underlying_type_t<T>>(given));
    else if constexpr (shape_v<T> == duration) return T{read<typename T::rep>(given)};
    else if constexpr (shape_v<T> == time_point) return T{read<typename T::duration>(given)};
    else if constexpr (shape_v<T> == nothing) return {};
    else if constexpr (shape_v<T> != optional) return read_compound<T>(given);
    else if (given.is == kind::null) return std::nullopt;
    else
        return T{std::in_place,
                 read<typename T::value_type>(may_be_null<typename T::value_type>() ? items_of(given, 1)[0] : given)};
}

// A struct's members are a tuple's fields. Any other type is the one field `value`.

template <class T>
std::vector<std::string_view> fields_of() {
    if constexpr (shape_v<T> == shape::custom) return fields_of<form_of<T>>();
    else if constexpr (shape_v<T> == shape::record) return {member_names<T>.begin(), member_names<T>.end()};
    else return {"value"};
}

template <class T>
void write_tuple(std::string& out, const T& tuple) {
    if constexpr (shape_v<T> == shape::custom) write_tuple(out, storm_form<T>::to(tuple));
    else if constexpr (shape_v<T> == shape::record)
        with_members(tuple, [&](const auto&... members) { write_array(out, members...); });
    else write_array(out, tuple);
}

template <class T, std::size_t... Members>
T read_fields(const std::vector<json_value>& values, std::index_sequence<Members...> /*members*/) {
    return T{read_field<member_type<T, Members>>(values[Members], member_names<T>[Members])...};
}

template <class T>
T read_tuple(const json_value& values) {
    if constexpr (shape_v<T> == shape::custom) return storm_form<T>::from(read_tuple<form_of<T>>(values));
    else if constexpr (shape_v<T> == shape::record)
        return read_fields<T>(items_of(values, member_count<T>), members_of<T>{});
    else return read<T>(items_of(values, 1)[0]);
}

} // namespace detail::storm
} // namespace sleet
