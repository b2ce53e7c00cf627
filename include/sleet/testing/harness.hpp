// One spout or bolt under test, with no threads and no sleeps. Its exceptions come out of the harness as `task_error`.
#pragma once

#include <sleet/testing/rig.hpp>

#include <cstddef>
#include <utility>
#include <vector>

namespace sleet {
namespace testing {

/// An input of a `bolt_harness`, where the bolt needs its name for `came_from`, or has several.
template <name Source, class Tuple, name Stream = default_stream>
struct input {};

} // namespace testing

namespace detail {

struct verdicts {
    std::vector<std::size_t> acked;
    std::vector<std::size_t> failed;
};

template <class Tuple, name Stream>
struct feeder {
    using output = stream<Stream, Tuple>;
    using message_id = std::size_t;
    using tuple = Tuple;
    static constexpr bool emits_watermarks = true;

    std::vector<std::pair<std::size_t, Tuple>> queue;
    waker wake;
    verdicts* results = nullptr;
    timestamp watermark = timestamp::min();
    bool ended = false;

    task<> run(auto& ctx) {
        wake = ctx.waker();
        for (bool go_on = true; go_on && !ended;) {
            go_on = co_await ctx.woken();
            for (auto& [id, content] : queue) ctx.emit_tracked(to<Stream>, id, std::move(content));
            queue.clear();
            ctx.emit_watermark(watermark);
        }
    }

    void ack(std::size_t id, auto& /*ctx*/) const { results->acked.push_back(id); }
    void fail(std::size_t id, auto& /*ctx*/) const { results->failed.push_back(id); }
};

/// Sorts a harness's parameters into options of the bolt and the spouts that feed it.
template <class Parameter, bool IsOption = read_option<Parameter>::kind != option_kind::unknown>
struct harness_parameter : harness_parameter<testing::input<"input", Parameter>> {};

template <class Option>
struct harness_parameter<Option, true> {
    using option = Option;
    using feeders = type_list<>;
};

template <name Source, class Tuple, name Stream>
struct harness_parameter<testing::input<Source, Tuple, Stream>, false> {
    using option = from<Source, global, Stream>;
    using feeders = type_list<spout<Source, feeder<Tuple, Stream>>>;
};

template <class Bolt, class Subject, class Feeders>
class fed_rig;

template <class Bolt, class Subject, class... Feeders>
class fed_rig<Bolt, Subject, type_list<Feeders...>> : public rig<Bolt, false, Subject, Feeders...> {
    static constexpr name first_source = read_component<nth<0, type_list<Feeders...>>>::id;

public:
    /// Builds the bolt from `arguments`, and opens it.
    template <class... Arguments>
    explicit fed_rig(const config& given, const Arguments&... arguments) : fed_rig::rig(given, arguments...) {
        ((source<Feeders>().results = results_.get()), ...);
        this->settle();
    }

    template <class... Arguments>
    explicit fed_rig(const Arguments&... arguments) : fed_rig(config{}, arguments...) {}

    /// Has the bolt take a tracked tuple, and returns its number: 0, 1, 2 and so on.
    template <name Source = first_source,
              class Value = typename read_component<nth<0, type_list<Feeders...>>>::component::tuple>
    std::size_t feed(Value&& value) {
        auto& from = this->template object<Source>();
        if (from.ended) throw std::logic_error("the harness has finished");
        from.queue.emplace_back(fed_, std::forward<Value>(value));
        from.wake.wake();
        this->settle();
        return fed_++;
    }

    /// Moves every input's watermark on to a time point or a duration.
    void watermark(auto time) {
        ((source<Feeders>().watermark = to_timestamp(time), source<Feeders>().wake.wake()), ...);
        this->settle();
    }

    /// Ends the input, and runs the bolt through `flush` and `close`.
    void finish() {
        ((source<Feeders>().ended = true, source<Feeders>().wake.wake()), ...);
        this->run_to_end();
    }

    /// The numbers of the tuples that were acked so far, in that order.
    const std::vector<std::size_t>& acked() { return results().acked; }

    /// Those that were failed, or that timed out.
    const std::vector<std::size_t>& failed() { return results().failed; }

private:
    template <class Feeder>
    auto& source() {
        return this->template object<read_component<Feeder>::id>();
    }

    verdicts& results() {
        this->settle(); // The test may have resolved a handle.
        return *results_;
    }

    std::unique_ptr<verdicts> results_ = std::make_unique<verdicts>();
    std::size_t fed_ = 0;
};

} // namespace detail

namespace testing {

/// Runs a bolt. `Parameters` are its tuple type, or an `input` for each source, and options such as `tick_every_ms`.
template <class Bolt, class... Parameters>
using bolt_harness =
    detail::fed_rig<Bolt, bolt<"subject", Bolt, typename detail::harness_parameter<Parameters>::option...>,
                    decltype((detail::type_list<>{} + ... +
                              typename detail::harness_parameter<Parameters>::feeders{}))>;

/// Runs a spout, only as far as it is pulled. What it tracks stays pending until the test acks or fails it.
template <class Spout, class... Options>
class spout_harness : public detail::rig<Spout, true, spout<"subject", Spout, Options...>> {
public:
    /// Builds the spout from `arguments`, and opens it.
    template <class... Arguments>
    explicit spout_harness(const config& given, const Arguments&... arguments)
        : spout_harness::rig(given, arguments...) {
        this->driver().set_active(false);
        this->settle();
    }

    template <class... Arguments>
    explicit spout_harness(const Arguments&... arguments) : spout_harness(config{}, arguments...) {}

    /// Lets it run until it has emitted `count` more tuples, waits for something, or ends. Returns how many it emitted.
    std::size_t pull(std::size_t count = 1) {
        const std::size_t before = this->emit_count();
        const auto enough = [&] { return this->emit_count() - before >= count; };
        if (enough()) return 0;
        this->driver().set_active(true);
        this->driver().run(this->driver().time(), enough);
        this->driver().set_active(false);
        return this->emit_count() - before;
    }

    /// Acks the stream's `index`-th tuple, counting all that it ever carried.
    template <name Stream = default_stream>
    void ack(std::size_t index) {
        handle<Stream>(index).ack();
        this->settle();
    }

    template <name Stream = default_stream>
    void fail(std::size_t index) {
        handle<Stream>(index).fail();
        this->settle();
    }

    /// Stops the spout, and runs it through `close`.
    void stop() {
        this->driver().job.stop();
        this->run_to_end();
    }

    /// Whether `run` has returned with nothing pending, and the spout is closed.
    [[nodiscard]] bool has_ended() {
        this->settle();
        return this->driver().has_ended();
    }

private:
    template <name Stream>
    held& handle(std::size_t index) {
        return this->template object<detail::recorder_name<Stream>()>().handles.at(index);
    }
};

} // namespace testing
} // namespace sleet
