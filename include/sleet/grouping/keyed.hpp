// Groupings that hash keys. A key is a pointer to a member, or a captureless lambda of the tuple.
#pragma once

#include <sleet/grouping/grouping.hpp>
#include <sleet/grouping/hash.hpp>
#include <sleet/support/list.hpp>

#include <cstddef>
#include <cstdint>
#include <tuple>
#include <type_traits>

namespace sleet {
namespace detail {

/// With no `Keys`, the key is the whole tuple.
template <auto... Keys>
struct keyed_by {
    static constexpr bool skip_if_single = true;

    template <class Tuple>
    static constexpr bool finds_keys_in = (std::is_invocable_v<decltype(Keys), const Tuple&> && ...);

    template <class Tuple>
    static constexpr bool can_hash() {
        if constexpr (sizeof...(Keys) == 0) return hashable<Tuple>;
        else return (hashable<std::invoke_result_t<decltype(Keys), const Tuple&>> && ...);
    }

    template <class Tuple>
    static std::uint64_t hash_of(const Tuple& tuple) {
        // std::apply does what std::invoke would, without the compile time of <functional>.
        if constexpr (sizeof...(Keys) == 0) return hash(tuple);
        else return hash(std::apply(Keys, std::tie(tuple))...);
    }
};

} // namespace detail

/// Equal keys reach the same task for the job's life.
template <auto... Keys>
struct fields : detail::keyed_by<Keys...> {
    static std::size_t choose(const auto& tuple, std::size_t tasks) {
        return detail::bucket(fields::hash_of(tuple), tasks);
    }
};

/// Each key has two tasks, and a tuple goes to the one that this sender has used less. It evens out skewed keys, at
/// the price of merging two partial results downstream.
template <auto... Keys>
class partial_key : public detail::keyed_by<Keys...> {
public:
    void prepare(const route& edge) { sent_.resize(edge.tasks); }

    std::size_t choose(const auto& tuple, std::size_t tasks) {
        const std::uint64_t hash = partial_key::hash_of(tuple);
        const std::size_t first = detail::bucket(hash, tasks);
        std::size_t second = detail::bucket(detail::stir(0, hash), tasks - 1);
        if (second >= first) ++second;
        const std::size_t chosen = sent_[second] < sent_[first] ? second : first;
        ++sent_[chosen];
        return chosen;
    }

private:
    detail::list<std::uint64_t> sent_;
};

} // namespace sleet
