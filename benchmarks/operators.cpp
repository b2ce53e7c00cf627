// Each operator between a spout and a sink.

#include "operator_workloads.hpp"

#include <sleet/operators.hpp>

#include <vector>

namespace bench {
namespace {

using namespace std::chrono_literals;
using sleet::bolt;
using sleet::chained;
using sleet::from;

struct Source {
    using output = Event;
    Events events;

    sleet::task<> run(auto& ctx) {
        for (std::size_t i = 0; i < events.count && co_await ctx.ready(); ++i) ctx.emit(events(i));
    }
};

struct Checksum {
    std::uint64_t value = 0;

    void execute(std::uint64_t part, auto& /*ctx*/) { value += part; }
    void execute(const std::vector<Event>& batch, auto& /*ctx*/) {
        for (const Event& event : batch) value += digest(event.key, 0, event.value);
    }
    void execute(const sleet::entry<std::uint64_t, std::uint64_t>& result, auto& /*ctx*/) {
        value += digest(result.key, 0, result.value);
    }
    void execute(const sleet::windowed<std::uint64_t, std::chrono::nanoseconds, std::uint64_t>& result, auto& /*ctx*/) {
        value += digest(result.key, result.start.count(), result.value);
    }
    void execute(const sleet::windowed<std::uint64_t, sleet::by_wall_clock::time, std::uint64_t>& result,
                 auto& /*ctx*/) {
        value += result.key * result.value;
    }
    void execute(const sleet::joined<std::chrono::nanoseconds, Event, Event>& pair, auto& /*ctx*/) {
        value += digest(pair.left.key, pair.start.count(), pair.left.value * pair.right.value);
    }
};

struct Running {
    using output = std::uint64_t;
    std::uint64_t sum = 0;

    void execute(const Event& event, auto& ctx) { ctx.emit(digest(event.key, 0, sum += event.value)); }
};

template <class... Bolts>
std::uint64_t checksum_of(Events events) {
    const auto job =
        sleet::run<sleet::topology<sleet::spout<"source", Source>, Bolts...>>(sleet::with<"source">(events));
    return job.template instances<"sink">()[0].value;
}

using Key = sleet::by_key<&Event::key>;
using Time = sleet::by_time<&Event::time>;
using Sum = sleet::sum<&Event::value>;
using Timed = bolt<"timed", sleet::event_time<&Event::time, std::chrono::nanoseconds{lag}>, from<"source", chained>>;
template <sleet::name Stream = sleet::default_stream>
using Sink = bolt<"sink", Checksum, from<"subject", chained, Stream>>;
template <sleet::name Name, std::uint64_t Parity>
using Half =
    bolt<Name, sleet::filter<[](const Event& event) { return event.value % 2 == Parity; }>, from<"timed", chained>>;

template <class Subject>
constexpr auto plain = checksum_of<bolt<"subject", Subject, from<"source", chained>>, Sink<>>;
template <class Subject>
constexpr auto timed = checksum_of<Timed, bolt<"subject", Subject, from<"timed", chained>>, Sink<>>;
template <class Grouping>
constexpr auto reduced = checksum_of<bolt<"subject", sleet::reduce<Sum, Key>, from<"source", Grouping>>, Sink<"final">>;

constexpr auto most = [](const Event& event) { return event.value % 4 != 0; };
constexpr auto digested = [](const Event& event) { return digest(event.key, 0, event.value); };
using Join = sleet::inner_join<sleet::tumbling<1s>, sleet::side<"left", Key, Time>, sleet::side<"right", Key, Time>>;

constexpr operator_contestant all[] = {
    {"filter and map", checksum_of<bolt<"most", sleet::filter<most>, from<"source", chained>>,
                                   bolt<"subject", sleet::map<digested>, from<"most", chained>>, Sink<>>},
    {"batch", plain<sleet::batch<Event, 256, 1s>>},
    {"reduce", reduced<chained>},
    {"reduce, combined", reduced<sleet::fields<&Event::key>>},
    {"keyed with expiry", plain<sleet::keyed<Running, Key, sleet::expire_after<1h>>>},
    {"keyed by event time", timed<sleet::keyed<Running, Key, Time>>},
    {"tumbling", timed<sleet::window<sleet::tumbling<1s>, Sum, Key, Time>>},
    {"sliding", timed<sleet::window<sleet::sliding<4s, 1s>, Sum, Key, Time>>},
    {"session", timed<sleet::window<sleet::session<300ms>, Sum, Key, Time>>},
    {"tumbling by count", plain<sleet::window<sleet::tumbling<16>, Sum, Key>>},
    {"sliding by count", plain<sleet::window<sleet::sliding<100, 1>, Sum, Key>>},
    {"tumbling by wall clock", plain<sleet::window<sleet::tumbling<1s>, Sum, Key, sleet::by_wall_clock>>},
    {"join", checksum_of<Timed, Half<"left", 0>, Half<"right", 1>,
                         bolt<"subject", Join, from<"left", sleet::global>, from<"right", sleet::global>>, Sink<>>}};

} // namespace

std::span<const operator_contestant> operators_with_sleet() { return all; }

} // namespace bench
