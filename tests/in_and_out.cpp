#include "support/events.hpp"

#include <list>
#include <memory>
#include <sstream>

using namespace support;
using sleet::chained;
using sleet::global;
using sleet::push_result;

namespace {

template <class Tuple>
using Through = Hop<sleet::from_port<Tuple>, sleet::to_port<Tuple>, shuffle>;

struct Faulty {
    explicit Faulty(bool at_once) {
        if (at_once) throw std::runtime_error("no");
    }
    static void open(auto& /*ctx*/) { throw std::runtime_error("no"); }
    static void execute(int /*number*/, auto& /*ctx*/) {}
};

} // namespace

TEST_CASE("pushes from many threads arrive once, in order for each thread") {
    using Item = std::unique_ptr<int>;
    const sleet::port<Item> in{GENERATE(1U, 1024U)};
    const sleet::port<Item> out{7};
    const auto job =
        sleet::start<Through<Item>>(sleet::config{}.executors("source", 2), with<"source">(in), with<"sink">(out));
    const std::jthread feeders{[&] {
        std::vector<std::jthread> threads;
        for (const int thread : iota(4)) {
            threads.emplace_back([&, thread] {
                for (int i = 0; i < 3000 && in.push(std::make_unique<int>(4 * i + thread)); ++i) {}
            });
        }
        threads.clear();
        in.close();
    }};
    std::vector<std::vector<int>> seen(4);
    for (const Item& item : out) seen[static_cast<std::size_t>(*item % 4)].push_back(*item / 4);
    CHECK(seen == std::vector(4, iota(3000)));
    CHECK(out.has_ended());

    Item refused = std::make_unique<int>(1);
    CHECK(!in.push(std::move(refused)));
    CHECK(in.try_push(std::move(refused)) == push_result::closed); // NOLINT(bugprone-use-after-move)
    CHECK(refused != nullptr);                                     // NOLINT(bugprone-use-after-move)
}

TEST_CASE("without a reader both ports fill, and stop still delivers all that was accepted") {
    const sleet::port<int> in{8};
    const sleet::port<int> out{8};
    const auto job =
        sleet::start<Through<int>>(sleet::config{}.executors("sink", 2), with<"source">(in), with<"sink">(out));
    CHECK(out.pop_for(1ms) == std::nullopt);
    int accepted = 0;
    for (int refusals = 0; refusals < 50 && accepted < 1'000'000;) {
        if (in.try_push(accepted) == push_result::pushed) ++accepted, refusals = 0;
        else ++refusals, std::this_thread::sleep_for(1ms);
    }
    CHECK(accepted < 1000);
    job.stop();
    job.wait();
    CHECK(in.try_push(0) == push_result::closed);
    std::vector<int> seen;
    while (const auto number = out.try_pop()) seen.push_back(*number);
    std::ranges::sort(seen);
    CHECK(seen == iota(accepted));
}

TEST_CASE("a job that fails, however early, leaves no thread waiting at its ports") {
    using Failing = topology<bolt<"faulty", Faulty, from<"source", shuffle>>,
                             spout<"source", sleet::replaying<sleet::from_port<int>>>,
                             bolt<"sink", sleet::to_port<int>, from<"source", shuffle>>>;
    const sleet::port<int> in{1};
    const sleet::port<int> out;
    const auto job =
        sleet::start<Failing>(with<"faulty">(GENERATE(true, false)), with<"source">(in), with<"sink">(out));
    while (in.push(0)) {}
    while (out.pop()) {}
    CHECK(message_of<sleet::task_error>([&] { job.wait(); }) == "faulty task 0: no");
}

namespace {

/// Moving number 3 throws, the first time that it is moved on the sink's thread.
struct Brittle {
    static inline std::atomic<bool> has_thrown = false;
    int number;

    Brittle(int value) : number(value) {} // NOLINT(*-explicit-*)
    Brittle(const Brittle&) = delete;
    Brittle(Brittle&& other) noexcept(false) : number(other.number) { // NOLINT(*-exception-escape, *-noexcept-move-*)
        if (number == 3 && sleet::detail::system::thread_name() == "sink-0" && !has_thrown.exchange(true))
            throw std::runtime_error("once");
    }
};

struct Brittles {
    using output = Brittle;
    static sleet::task<> run(auto& ctx) {
        ctx.emit_range(iota(6));
        co_return;
    }
};

} // namespace

TEST_CASE("a restarted sink loses only the tuple that threw, and its port ends") {
    const CapturedLog quiet;
    const sleet::port<Brittle> out;
    const auto job =
        sleet::run<Hop<Brittles, sleet::to_port<Brittle>, shuffle, sleet::restart_on_error<1, 1>>>(with<"sink">(out));
    CHECK(job.error_count("sink") == 1);
    std::vector<int> seen;
    while (const auto tuple = out.try_pop()) seen.push_back(tuple->number);
    std::erase(seen, 3);
    CHECK(seen == std::vector{0, 1, 2, 4, 5});
    CHECK(out.has_ended());
}

TEST_CASE("a lambda is enough for a map, a filter, a flat map and a sink") {
    std::vector<std::string> seen;
    const auto keep = [&seen](std::string text) { seen.push_back(std::move(text)); };
    using Lambdas = topology<
        spout<"source", sleet::from_range<std::ranges::iota_view<int, int>>>,
        bolt<"odd", sleet::filter<[](int number) { return number % 2 == 1; }>, from<"source", chained>>,
        bolt<"copies",
             sleet::flat_map<[](int number) { return std::vector(static_cast<std::size_t>(number), number); }>,
             from<"odd", chained>>,
        bolt<"some", sleet::flat_map<[](int number) { return number < 5 ? std::optional{number} : std::nullopt; }>,
             from<"copies", chained>>,
        bolt<"text", sleet::map<[](int number) { return std::to_string(number); }>, from<"some", shuffle>>,
        bolt<"sink", sleet::sink<sleet::given<decltype(keep)>>, from<"text", chained>>>;
    sleet::run<Lambdas>(with<"source">(std::views::iota(0, 6)), with<"sink">(keep));
    CHECK(seen == std::vector<std::string>{"1", "3", "3", "3"});
}

TEST_CASE("a spout's tasks share out any range") {
    const int count = GENERATE(0, 2, 100);
    const std::vector<int> numbers = iota(count);
    const auto check = [&]<class Range>(std::type_identity<Range>, auto range) {
        const auto job = sleet::run<Hop<sleet::from_range<Range>, Collect<>, chained>>(
            sleet::config{}.executors("source", 3), with<"source">(range));
        CHECK(gathered(job.template instances<"sink">()) == numbers);
        return job.template instances<"sink">()[1].seen.size();
    };
    std::list<int> shared(numbers.begin(), numbers.end());
    CHECK(check(std::type_identity<std::list<int>&>{}, std::ref(shared)) == (numbers.size() + 1) / 3);
    std::stringstream text;
    for (const int number : numbers) text << number << ' ';
    CHECK(check(std::type_identity<std::ranges::istream_view<int>>{}, std::ranges::istream_view<int>{text}) == 0);
}
