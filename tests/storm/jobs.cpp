// The topologies that `run` submits to Storm. The program's name picks one, and its first argument is the folder in
// which each task leaves its results.

#include <sleet/main.hpp>
#include <sleet/operators.hpp>

#include <array>
#include <bit>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <limits>
#include <optional>
#include <set>
#include <span>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

using namespace std::chrono_literals;
using sleet::bolt;
using sleet::from;
using sleet::spout;
using sleet::tasks;
using Arguments = std::vector<std::string>;

/// Every process reads its own.
Arguments& arguments() {
    static Arguments given;
    return given;
}

std::filesystem::path file(const std::string& name) { return std::filesystem::path{arguments().at(0)} / name; }

std::string hex(std::string_view bytes) {
    std::ostringstream text;
    for (const char byte : bytes) text << std::hex << int{static_cast<unsigned char>(byte)} << '.';
    return text.str();
}

/// Writes to COMPONENT.TASK.part as it goes, and drops that suffix when it is closed.
struct Writer {
    std::string name;
    std::ofstream out;

    void open(auto& ctx) {
        name = std::string{ctx.component()} + '.' + std::to_string(ctx.task_index());
        out.open(file(name + ".part"), std::ios::app);
    }
    void write(const auto&... words) { ((out << words << ' '), ...) << '\n' << std::flush; }
    void close(auto& /*ctx*/) const { std::filesystem::rename(file(name + ".part"), file(name)); }
};

// Words.

struct Text {
    int id;
    std::string text;
};

Text sentence(int id) { return {id, "the w" + std::to_string(id % 97) + " of x" + std::to_string(id * id % 13)}; }

/// Sends again what fails, and writes down each answer.
struct Replayer : Writer {
    using output = Text;
    using message_id = int;

    void ack(int id, auto& /*ctx*/) { write("ack", id); }
    void fail(int id, auto& ctx) {
        write("fail", id);
        ctx.emit_tracked(id, sentence(id));
    }
};

template <int Count>
struct Sentences : Replayer {
    sleet::task<> run(auto& ctx) {
        const int step = static_cast<int>(ctx.task_count());
        for (int id = static_cast<int>(ctx.task_index()); id < Count && co_await ctx.ready(); id += step)
            ctx.emit_tracked(id, sentence(id));
    }
};

struct Split {
    using output = Text;

    void execute(std::span<const Text> block, auto& ctx) {
        std::vector<Text> found;
        for (const Text& whole : block) {
            std::istringstream words{whole.text};
            for (std::string word; words >> word;) found.push_back({whole.id, word});
        }
        ctx.emit_range(std::move(found));
    }
    void close(auto& ctx) {
        for (int i = 0; i < 100; ++i) ctx.emit(Text{-1, "closing"}); // Untracked, so a combiner may add them up.
    }
};

struct Shout {
    using output = Text;

    void execute(std::span<Text> words, auto& ctx) {
        for (Text& word : words) word.text += '!';
        ctx.hand_on(words);
    }
};

struct Totals : Writer {
    void execute(const auto& total, auto& /*ctx*/) { write(total.key, total.value); }
};

// Windows.

struct Reading {
    std::chrono::milliseconds time;
    int sensor;
    std::int64_t value;
};

struct Readings {
    using output = Reading;
    using message_id = int;

    sleet::task<> run(auto& ctx) {
        for (int i = 0; i < 1000 && co_await ctx.ready(); ++i) {
            // Only a watermark can fire a window before the end, so a run in which they do not cross stays here.
            while (i == 900 && !has_result()) co_await ctx.sleep_for(20ms);
            const auto delay = i % 101 == 100 ? 2s : i % 5 * 20ms;
            ctx.emit_tracked(i, Reading{i * 10ms - delay, i % 7, i + static_cast<int>(ctx.task_index())});
        }
    }
    void ack(int /*id*/, auto& /*ctx*/) {}

    static bool has_result() { return std::ifstream{file("sums.0.part")}.get() != EOF; }
};

using Windows = sleet::window<sleet::sliding<2s, 1s>, sleet::sum<&Reading::value>, sleet::by_key<&Reading::sensor>,
                              sleet::by_time<&Reading::time>>;

struct Sums : Writer {
    void execute(const Windows::result& sum, auto& /*ctx*/) {
        write(sum.key, sum.start.count(), sum.end.count(), sum.value);
    }
    void execute(const Reading& late, auto& /*ctx*/) { write("late", late.time.count(), late.value); }
};

// Groupings.

struct Item {
    int id;
    std::string colour;
    int size;
};

struct Items {
    using output = sleet::streams<Item, sleet::stream<"odd", Item>, sleet::stream<"picked", Item>>;

    sleet::task<> run(auto& ctx) {
        for (int id = 0; id < 600 && co_await ctx.ready(); ++id) {
            if (static_cast<std::size_t>(id) / 300 != ctx.task_index()) continue;
            const Item item{id, "c" + std::to_string(id % 11), id % 4};
            ctx.emit(item);
            if (id % 2 == 1) ctx.emit(sleet::to<"odd">, item);
            ctx.emit_direct(sleet::to<"picked">, static_cast<std::size_t>(id % 3), item);
        }
    }
};

struct Neighbours {
    static std::array<std::size_t, 2> choose(const Item& item, std::size_t count) {
        const auto id = static_cast<std::size_t>(item.id);
        return {id % count, (id + 1) % count};
    }
};

struct Ids : Writer {
    void execute(const auto& tuple, auto& /*ctx*/) { write(tuple.id); }
};

template <sleet::name Name, class Grouping, sleet::name Stream = sleet::default_stream>
using Receiver = bolt<Name, Ids, tasks<3>, from<"items", Grouping, Stream>>;

constexpr auto last_digit = [](const Item& item) { return item.id % 10; };

// Values.

enum class Level : std::int8_t { low = -128, high = 127 };

struct Inner {
    double real;
    std::vector<std::string> texts;
    std::optional<std::uint64_t> natural;
};

struct Sample {
    std::int64_t whole;
    std::uint64_t natural;
    double real;
    float single;
    std::string text;
    std::optional<std::string> maybe;
    std::vector<double> reals;
    Inner inner;
    Level level;
    std::chrono::system_clock::time_point time;
};

struct Samples {
    using output = Sample;

    sleet::task<> run(auto& ctx) {
        using real = std::numeric_limits<double>;
        const std::vector<std::int64_t> wholes{INT64_MIN, INT64_MAX, -1, 0, INT32_MIN, (1LL << 53) + 1, 1LL << 31};
        const std::vector<double> reals{real::quiet_NaN(),
                                        real::infinity(),
                                        -real::infinity(),
                                        -0.0,
                                        0.0,
                                        1.0,
                                        real::denorm_min(),
                                        real::min() / 3,
                                        real::lowest(),
                                        1e22,
                                        1e-7,
                                        0.1 + 0.2,
                                        1e15 + 0.5,
                                        -1.0 / 3,
                                        0x1p63,
                                        2e-3,
                                        1e23};
        const std::vector<std::string> texts{"",
                                             "\u00E9\u4E16\U0001F600",
                                             "\u2028\u2029\u0085\uFEFF\uFFFF",
                                             "\nend\n",
                                             "\"\\/\t\r\x7F",
                                             {"a\0b", 3},
                                             "\xFF\xC0x",
                                             "\xED\xA0\x80",
                                             "\uFDD0\u00E9",
                                             "NaN",
                                             "\xF0\x9F\x98"};
        for (std::size_t i = 0; i < reals.size() && co_await ctx.ready(); ++i) {
            const std::int64_t whole = wholes[i % wholes.size()];
            const auto natural = static_cast<std::uint64_t>(whole);
            const std::string& text = texts[i % texts.size()];
            Sample sample{whole, natural, reals[i], 0.1F * static_cast<float>(i), text, {}, {}, {}, Level::low, {}};
            sample.time += std::chrono::system_clock::duration{whole};
            if (i % 2 == 1) {
                sample.maybe = text;
                sample.reals = reals;
                sample.inner = {reals[i - 1], texts, natural};
                sample.level = Level::high;
            }
            ctx.emit(sample);
        }
    }
};

/// Writes every bit, by other code than the adapter's.
struct Values : Writer {
    static std::uint64_t bits(double real) { return std::bit_cast<std::uint64_t>(real); }

    void execute(const Sample& sample, auto& /*ctx*/) {
        for (const double real : sample.reals) out << bits(real) << ',';
        for (const std::string& text : sample.inner.texts) out << hex(text) << ',';
        write(sample.whole, sample.natural, bits(sample.real), bits(sample.single), hex(sample.text),
              hex(sample.maybe.value_or("none")), bits(sample.inner.real), sample.inner.natural.value_or(7),
              static_cast<int>(sample.level), sample.time.time_since_epoch().count());
    }
};

// The rest of the protocol.

struct Flaky {
    std::set<int> seen;

    void execute(const Text& tuple, auto& ctx) {
        if (tuple.id % 7 == 0 && seen.insert(tuple.id).second) ctx.fail();
    }
};

/// The spout cannot end before this has had two ticks.
struct Ticked : Writer {
    std::vector<sleet::held> handles;
    int ticks = 0;

    void execute(const Text& /*tuple*/, auto& ctx) {
        if (ticks < 2) handles.push_back(ctx.hold());
    }
    void tick(auto& /*ctx*/) {
        if (++ticks != 2) return;
        write("ticked twice");
        for (sleet::held& handle : handles) handle.ack();
    }
};

struct Noisy : Writer {
    void execute(const Text& tuple, auto& /*ctx*/) {
        if (tuple.id != 1) return;
        for (int line = 0; line < 2048; ++line) {
            std::cout << "noise " << std::string(1000, 'o') << "\nend" << std::endl; // NOLINT(performance-avoid-endl)
            std::cerr << "noise " + std::string(1000, 'e') + '\n';
        }
        for (std::size_t i = 1; i < arguments().size(); ++i) write(i, hex(arguments()[i]));
    }
};

using Everything = sleet::topology<
    spout<"sentences", Sentences<2000>, sleet::executors<2>>,
    bolt<"split", Split, sleet::executors<2>, from<"sentences", sleet::shuffle>>,
    bolt<"shout", Shout, from<"split", sleet::chained>>,
    bolt<"count", sleet::count_by<&Text::text>, sleet::executors<2>, tasks<3>,
         from<"shout", sleet::fields<&Text::text>>>,
    bolt<"totals", Totals, from<"count", sleet::global, "final">>,

    spout<"readings", Readings, tasks<2>>,
    bolt<"timed", sleet::event_time<&Reading::time, 100ms>, from<"readings", sleet::chained>>,
    bolt<"windows", Windows, sleet::executors<2>, from<"timed", sleet::fields<&Reading::sensor>>>,
    bolt<"sums", Sums, from<"windows", sleet::global>, from<"timed", sleet::global, "late">>,

    spout<"items", Items, tasks<2>>, Receiver<"shuffle", sleet::shuffle>,
    Receiver<"member", sleet::fields<&Item::colour>>, Receiver<"members", sleet::fields<&Item::colour, &Item::size>>,
    Receiver<"lambda", sleet::fields<last_digit>>, Receiver<"partial", sleet::partial_key<&Item::size>>,
    Receiver<"all", sleet::all>, Receiver<"global", sleet::global>, Receiver<"none", sleet::none>,
    Receiver<"local", sleet::local_or_shuffle>, Receiver<"direct", sleet::direct, "picked">,
    Receiver<"custom", Neighbours>, Receiver<"named", sleet::shuffle, "odd">,

    spout<"samples", Samples>, bolt<"values", Values, tasks<2>, from<"samples", sleet::fields<&Sample::text>>>,

    spout<"tickets", Sentences<40>>, bolt<"flaky", Flaky, from<"tickets", sleet::global>>,
    bolt<"storm-ticks", Ticked, sleet::tick_every_ms<1000>, from<"tickets", sleet::global>>,
    bolt<"own-ticks", Ticked, sleet::tick_every_ms<250>, from<"tickets", sleet::global>>,
    bolt<"noisy", Noisy, from<"tickets", sleet::global>>>;

/// Goes on until the file `stop` appears.
struct Endless : Replayer {
    sleet::task<> run(auto& ctx) {
        int id = 0;
        for (; !std::filesystem::exists(file("stop")) && co_await ctx.sleep_for(2ms); ++id)
            ctx.emit_tracked(id, sentence(id));
        write("sent", id);
    }
};

using Three = sleet::topology<spout<"spout", Endless>, bolt<"split", Split, from<"spout", sleet::shuffle>>,
                              bolt<"count", Ids, from<"split", sleet::fields<&Text::text>>>>;

int main(int argc, char** argv) {
    const auto keep = [](const Arguments& given) { arguments() = given; };
    if (std::string_view{argv[0]}.ends_with("three")) return sleet::main<Three>(argc, argv, keep);
    return sleet::main<Everything>(argc, argv, keep);
}
