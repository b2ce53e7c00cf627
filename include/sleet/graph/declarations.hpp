// The vocabulary in which a topology is written. These types hold no logic; topology.hpp reads them.
#pragma once

#include <sleet/support/name.hpp>

#include <cstddef>

namespace sleet {

/// The stream that `emit(tuple)` writes, and that `from` reads unless it names another.
inline constexpr name default_stream = "default";

/// A source of tuples. Its options are the types below, in any order.
template <name Name, class Component, class... Options>
struct spout {};

/// A consumer of tuples. Its options include one or more `from`.
template <name Name, class Component, class... Options>
struct bolt {};

/// How many threads serve the component: one by default.
template <std::size_t Count>
struct executors {};

/// How many instances the component has: by default, one for each executor.
template <std::size_t Count>
struct tasks {};

/// Calls the component's `tick(ctx)` this often.
template <std::size_t Milliseconds>
struct tick_every_ms {};

/// An exception from a bolt's tuple or tick fails that tuple and is logged, and the task goes on.
struct skip_errors {};

/// An exception fails its tuple and is logged, and the task is rebuilt from its arguments after a backoff, which
/// doubles each time up to 16 times the first. The error after `Limit` restarts ends the job. A minute without an
/// error resets both.
template <std::size_t Limit = 3, std::size_t BackoffMilliseconds = 100>
struct restart_on_error {};

/// A bolt's subscription to one stream of another component.
template <name Source, class Grouping, name Stream = default_stream>
struct from {};

/// The grouping in which the sender picks the task, with `emit_direct`.
struct direct {};

/// The grouping in which the bolt has one task for each task of its sender, which calls it inline.
struct chained {};

/// A named stream in a component's `output`.
template <name Name, class Tuple>
struct stream {};

/// A component's `output` when it has several streams. A type that is not a `stream` is the default stream's tuple.
template <class... Streams>
struct streams {};

template <name Stream>
struct to_t {};

/// Picks a named stream: `ctx.emit(sleet::to<"errors">, tuple)`.
template <name Stream>
inline constexpr to_t<Stream> to{};

} // namespace sleet
