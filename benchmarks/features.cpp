// The smallest topology for each feature that the other workloads do not use.

#include "contestants.hpp"
#include "parts.hpp"
#include "workloads.hpp"

#include <sleet/operators/from_range.hpp>
#include <sleet/operators/port.hpp>

#include <array>
#include <cstring>
#include <ranges>

namespace bench::with_sleet {
namespace {

using namespace std::chrono_literals;
using sleet::bolt;
using sleet::from;
using sleet::shuffle;
using sleet::spout;
using Counter = Source<Numbers>;

template <class Spout, class Sink = Sum, class Grouping = shuffle, int Sinks = 1>
std::uint64_t one_hop(std::size_t count) {
    return checksum_of<Hop<Spout, Sink, Grouping>>(count, sleet::config{}.executors("sink", Sinks));
}

template <class Grouping>
constexpr auto grouped = one_hop<Counter, Sum, Grouping, 2>;

/// A spout whose numbers go by `Send{}(number, ctx)`.
template <class Output, class Send>
struct Sender {
    using output = Output;
    std::size_t count;

    sleet::task<> run(auto& ctx) {
        for (std::uint64_t i = 0; i < count && co_await ctx.ready(); ++i) Send{}(i, ctx);
    }
};

// Forms of bolt, and groupings

struct SumInCoroutine {
    std::uint64_t checksum = 0;

    sleet::task<> run(auto& ctx) {
        while (const auto number = co_await ctx.next()) checksum += *number;
    }
};

struct ToTaskByParity {
    void operator()(std::uint64_t number, auto& ctx) const { ctx.emit_direct(number % 2, number); }
};

struct by_parity {
    static std::size_t choose(std::uint64_t number, std::size_t /*tasks*/) { return number % 2; }
};

std::uint64_t on_one_thread(std::size_t count) { return checksum_of<Hop<Counter, Sum, sleet::chained>>(count); }

// Shapes

struct ToStreamByParity {
    void operator()(std::uint64_t number, auto& ctx) const {
        if (number % 2 == 0) ctx.emit(number);
        else ctx.emit(sleet::to<"odd">, number);
    }
};

using TwoStreams = Sender<sleet::streams<std::uint64_t, sleet::stream<"odd", std::uint64_t>>, ToStreamByParity>;

template <class Spout, sleet::name Stream = sleet::default_stream>
std::uint64_t two_sinks(std::size_t count) {
    using Fork = sleet::topology<spout<"source", Spout>, bolt<"sink", Sum, from<"source", shuffle>>,
                                 bolt<"other", Sum, from<"source", shuffle, Stream>>>;
    const auto job = sleet::run<Fork>(sleet::with<"source">(count));
    return checksum_in(job) + checksum_in<"other">(job);
}

struct NumbersFrom {
    std::uint64_t first = 0;
    std::uint64_t operator()(std::size_t index) const { return first + index; }
};

std::uint64_t two_spouts(std::size_t count) {
    using Merge = sleet::topology<spout<"source", Counter>, spout<"other", Source<NumbersFrom>>,
                                  bolt<"sink", Sum, from<"source", shuffle>, from<"other", shuffle>>>;
    const std::size_t half = count / 2;
    return checksum_in(
        sleet::run<Merge>(sleet::with<"source">(half), sleet::with<"other">(count - half, NumbersFrom{half})));
}

// Ways in and out

std::uint64_t from_range(std::size_t count) {
    const auto numbers = std::views::iota(std::uint64_t{0}, count);
    using Spout = sleet::from_range<std::remove_const_t<decltype(numbers)>>;
    return checksum_in(sleet::run<Hop<Spout, Sum>>(sleet::with<"source">(numbers)));
}

std::uint64_t port_in(std::size_t count) {
    const sleet::port<std::uint64_t> port;
    const auto job = sleet::start<Hop<sleet::from_port<std::uint64_t>, Sum>>(sleet::with<"source">(port));
    for (std::uint64_t i = 0; i < count && port.push(i);) ++i;
    port.close();
    job.wait();
    return checksum_in(job);
}

std::uint64_t port_out(std::size_t count) {
    const sleet::port<std::uint64_t> port;
    const auto job = sleet::start<Hop<Counter, sleet::to_port<std::uint64_t>>>(sleet::with<"source">(count),
                                                                               sleet::with<"sink">(port));
    std::uint64_t checksum = 0;
    for (const std::uint64_t number : port) checksum += number;
    return checksum;
}

struct SumLengths {
    std::uint64_t checksum = 0;
    void execute(const std::string& line, auto& /*ctx*/) { checksum += line.size(); }
};

// Timers

/// It adds up what has come when its timer fires.
struct SumOnTimer {
    std::uint64_t checksum = 0;
    std::uint64_t waiting = 0;

    void execute(std::uint64_t number, auto& ctx) {
        waiting += number;
        ctx.set_timer(ctx.coarse_now() + 1ms);
    }
    void on_timer(auto& /*ctx*/) { checksum += std::exchange(waiting, 0); }
    void close(auto& ctx) { on_timer(ctx); }
};

struct Sleeper {
    using output = std::uint64_t;
    std::size_t count;

    sleet::task<> run(auto& ctx) {
        for (std::uint64_t i = ctx.task_index(); i < count && co_await ctx.sleep_for(10us); i += ctx.task_count())
            ctx.emit(i);
    }
};

std::uint64_t sleepers(std::size_t count) {
    return checksum_of<Hop<Sleeper, Sum>>(count, sleet::config{}.tasks("source", 1000));
}

// Sizes. Every byte is written and read.

template <std::size_t Bytes>
struct Arrays {
    auto operator()(std::size_t index) const {
        std::array<std::uint64_t, Bytes / 8> words;
        words.fill(index);
        return words;
    }
};

struct Strings {
    std::string operator()(std::size_t index) const {
        const auto words = Arrays<256>{}(index);
        return {reinterpret_cast<const char*>(words.data()), sizeof words};
    }
};

struct SumWords {
    std::uint64_t checksum = 0;

    void execute(const auto& tuple, auto& /*ctx*/) {
        const auto bytes = std::as_bytes(std::span{tuple});
        std::uint64_t sum = 0;
        for (std::size_t i = 0; i < bytes.size(); i += 8) {
            std::uint64_t word = 0;
            std::memcpy(&word, &bytes[i], 8);
            sum += word;
        }
        checksum += sum;
    }
};

template <class Make>
std::uint64_t sized_loop(std::size_t count) {
    SumWords sink;
    for (std::size_t i = 0; i < count; ++i) {
        const auto tuple = Make{}(i);
        asm volatile("" : : "r"(tuple.data()) : "memory"); // So that it is made.
        sink.execute(tuple, sink);
    }
    return sink.checksum;
}

template <class Make>
constexpr feature sized(const char* name, std::size_t bytes) {
    return {name, one_hop<Source<Make>, SumWords>, bytes / 8, sized_loop<Make>};
}

constexpr feature all[] = {{"bolt: execute", [](std::size_t n) { return hop(n); }},
                           {"bolt: coroutine", one_hop<Counter, SumInCoroutine>},
                           {"bolt: span, from a range", block_hop},
                           {"grouping: shuffle", [](std::size_t n) { return hop(n, {1, 2}); }},
                           {"grouping: none", grouped<sleet::none>},
                           {"grouping: local_or_shuffle", grouped<sleet::local_or_shuffle>},
                           {"grouping: fields", grouped<sleet::fields<>>},
                           {"grouping: partial_key", grouped<sleet::partial_key<>>},
                           {"grouping: global", grouped<sleet::global>},
                           {"grouping: all", grouped<sleet::all>, 2},
                           {"grouping: direct", one_hop<Sender<std::uint64_t, ToTaskByParity>, Sum, sleet::direct, 2>},
                           {"grouping: your own", grouped<by_parity>},
                           {"grouping: chained", on_one_thread},
                           {"named streams", two_sinks<TwoStreams, "odd">},
                           {"fan-out: 2 bolts", two_sinks<Counter>, 2},
                           {"fan-in: 2 spouts", two_spouts},
                           {"fan-in: 8 executors", [](std::size_t n) { return hop(n, {8, 1}); }},
                           {"tracked", one_hop<TrackedSource<Numbers>>},
                           {"from_range", from_range},
                           {"port in", port_in},
                           {"port out", port_out},
                           {"timers: set for each tuple", one_hop<Counter, SumOnTimer>},
                           {"timers: a sleep for each tuple, 1,000 tasks", sleepers},
                           {"size: 8 B", [](std::size_t n) { return hop(n); }, 1, sized_loop<Arrays<8>>},
                           sized<Arrays<64>>("size: 64 B", 64),
                           sized<Arrays<512>>("size: 512 B", 512),
                           sized<Arrays<4096>>("size: 4 KiB", 4096),
                           sized<Strings>("size: 256 B string", 256)};

} // namespace

std::span<const feature> features() { return all; }

std::uint64_t line_lengths(const std::vector<std::string>& paths) {
    return checksum_in(sleet::run<Hop<sleet::lines, SumLengths>>(sleet::with<"source">(paths)));
}

} // namespace bench::with_sleet
