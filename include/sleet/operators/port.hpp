// The way in and out for the application's own threads.
#pragma once

#include <sleet/component/basic_context.hpp>
#include <sleet/coroutine/task.hpp>

#include <algorithm>
#include <condition_variable>
#include <cstddef>
#include <deque>
#include <iterator>
#include <memory>
#include <mutex>
#include <optional>
#include <set>
#include <stdexcept>
#include <stop_token>
#include <utility>
#include <vector>

namespace sleet {

enum class push_result : unsigned char { pushed, full, closed };

/// A bounded queue between application threads and one component of one job. Copies are the same queue, and any
/// thread may use it. It is a range too, which ends when it is closed and empty.
template <class Tuple>
class port {
public:
    explicit port(std::size_t capacity = 1024) : state_(std::make_shared<state>()) {
        if (capacity == 0) throw std::invalid_argument("a port needs a capacity of at least 1");
        state_->capacity = capacity;
    }
    port(const port&) = default; // There is no move, so no port is empty.
    port& operator=(const port&) = default;
    ~port() = default;

    /// Waits for room. Returns false, and leaves `tuple` as it was, once the port is closed.
    [[nodiscard("false means that the port is closed, and the tuple was not sent")]] bool push(Tuple&& tuple) const {
        return put(tuple, true) == push_result::pushed;
    }
    [[nodiscard("false means that the port is closed, and the tuple was not sent")]] bool
    push(const Tuple& tuple) const {
        return push(Tuple(tuple));
    }

    /// Does not wait, and leaves `tuple` as it was unless it was pushed.
    [[nodiscard]] push_result try_push(Tuple&& tuple) const { return put(tuple, false); }
    [[nodiscard]] push_result try_push(const Tuple& tuple) const { return try_push(Tuple(tuple)); }

    /// Ends the stream. What was pushed is still delivered.
    void close() const {
        const std::lock_guard lock{state_->mutex};
        state_->closed = true;
        state_->has_room.notify_all();
        state_->has_tuples.notify_all();
        state_->wake_tasks();
    }

    /// Waits for a tuple. Empty once the port has ended.
    [[nodiscard]] std::optional<Tuple> pop() const { return take(detail::never); }
    [[nodiscard]] std::optional<Tuple> try_pop() const { return take({}); }
    template <class Rep, class Period>
    [[nodiscard]] std::optional<Tuple> pop_for(std::chrono::duration<Rep, Period> patience) const {
        return take(detail::clock::now() + detail::bounded(patience));
    }

    /// Whether it is closed and empty.
    [[nodiscard]] bool has_ended() const {
        const std::lock_guard lock{state_->mutex};
        return state_->closed && state_->tuples.empty();
    }

    class iterator {
    public:
        using value_type = Tuple;
        using difference_type = std::ptrdiff_t;

        explicit iterator(const port& from) : from_(from) { ++*this; }
        Tuple& operator*() const { return *current_; }
        iterator& operator++() {
            current_.reset();
            if (std::optional<Tuple> next = from_.pop()) current_.emplace(std::move(*next));
            return *this;
        }
        void operator++(int) { ++*this; }
        bool operator==(std::default_sentinel_t /*end*/) const { return !current_; }

    private:
        port from_;
        mutable std::optional<Tuple> current_;
    };

    [[nodiscard]] iterator begin() const { return iterator{*this}; }
    [[nodiscard]] std::default_sentinel_t end() const { return {}; }

private:
    template <class>
    friend class from_port;
    template <class>
    friend class to_port;

    struct state {
        std::mutex mutex;
        std::condition_variable has_room;
        std::condition_variable has_tuples;
        std::deque<Tuple> tuples;
        std::vector<waker> waiting; ///< Tasks, for tuples or for room.
        std::size_t capacity = 0;
        std::set<const void*> writers; ///< Sinks that have not ended. One that is rebuilt keeps its address.
        bool closed = false;

        void wake_tasks() {
            for (const waker& task : waiting) task.wake();
            waiting.clear();
        }

        void add(Tuple& tuple) {
            tuples.push_back(std::move(tuple));
            has_tuples.notify_one();
        }
    };

    push_result put(Tuple& tuple, bool waits) const {
        state& shared = *state_;
        std::unique_lock lock{shared.mutex};
        while (!shared.closed && shared.tuples.size() >= shared.capacity) {
            if (!waits) return push_result::full;
            shared.has_room.wait(lock);
        }
        if (shared.closed) return push_result::closed;
        shared.add(tuple);
        shared.wake_tasks();
        return push_result::pushed;
    }

    [[nodiscard]] std::optional<Tuple> take(detail::instant deadline) const {
        state& shared = *state_;
        std::unique_lock lock{shared.mutex};
        const auto ready = [&] { return shared.closed || !shared.tuples.empty(); };
        if (deadline == detail::never) shared.has_tuples.wait(lock, ready);
        else if (deadline != detail::instant{}) shared.has_tuples.wait_until(lock, deadline, ready);
        if (shared.tuples.empty()) return std::nullopt;
        std::optional<Tuple> first{std::move(shared.tuples.front())};
        shared.tuples.pop_front();
        shared.has_room.notify_one();
        // Not for each free place, or a sink and a slower reader would wake each other for each tuple.
        if (shared.tuples.size() <= shared.capacity / 2) shared.wake_tasks();
        return first;
    }

    std::shared_ptr<state> state_;
};

/// A spout of what is pushed into a port, in that order: only its first task reads. It ends when the port is closed.
/// `stop` closes the port and emits the rest, and an abort or a failure closes it too.
template <class Tuple>
class from_port {
public:
    using output = Tuple;

    explicit from_port(const port<Tuple>& source) : port_(source) {}

    task<> run(auto& ctx) {
        if (ctx.task_index() > 0) co_return;
        // So that a push is refused as soon as `stop` has returned.
        const std::stop_callback closing{ctx.stop_token(), closer{port_}};
        for (;;) {
            const bool go_on = co_await ctx.ready();
            if (!go_on) break;
            if (!taken_.empty() || take_all(ctx)) emit_one(ctx);
            else if (port_.has_ended()) break;
            else co_await ctx.woken();
        }
        port_.close();
        while (!taken_.empty() || take_all(ctx)) emit_one(ctx);
    }

    void on_abort(auto& /*ctx*/) const { port_.close(); }

private:
    struct closer {
        port<Tuple> target;
        void operator()() const { target.close(); }
    };

    void emit_one(auto& ctx) {
        ctx.emit(std::move(taken_.front()));
        taken_.pop_front();
    }

    /// If there is nothing, the task is woken when that changes.
    bool take_all(const basic_context& ctx) {
        auto& shared = *port_.state_;
        const std::lock_guard lock{shared.mutex};
        taken_.swap(shared.tuples);
        if (!taken_.empty()) shared.has_room.notify_all();
        else if (shared.waiting.empty()) shared.waiting.push_back(ctx.waker());
        return !taken_.empty();
    }

    port<Tuple> port_;
    std::deque<Tuple> taken_;
};

/// A sink that pushes into a port, and closes it when its last task has ended in any way. While the port is full the
/// task waits. After `stop` it does not, so that a job can end without a reader.
template <class Tuple>
class to_port {
public:
    explicit to_port(const port<Tuple>& target) : port_(target) {
        const std::lock_guard lock{port_.state_->mutex};
        port_.state_->writers.insert(this);
    }

    task<> run(auto& ctx) {
        const std::stop_token stop = ctx.stop_token();
        const std::stop_callback waking{stop, alarm{ctx.waker()}};
        // The tuples that are at hand share a lock, unless each must be acked or failed on its own.
        const std::size_t most =
            ctx.is_tracked || ctx.survives_errors ? 1 : std::min<std::size_t>(port_.state_->capacity / 2, 512);
        std::deque<Tuple> gathered;
        while (auto first = co_await ctx.next()) {
            gather(gathered, *first);
            while (gathered.size() < most && !stop.stop_requested()) {
                auto more = co_await ctx.next(detail::duration{});
                if (!more) break;
                gather(gathered, *more);
            }
            while (!offer(gathered, stop, ctx)) {
                const bool go_on = co_await ctx.woken();
                if (!go_on) co_return;
            }
        }
    }

    void close(auto& /*ctx*/) { leave(); }
    void on_abort(auto& /*ctx*/) const { port_.close(); }

private:
    struct alarm {
        waker task;
        void operator()() const { task.wake(); }
    };

    /// It takes no other type, so nothing is narrowed.
    static void gather(std::deque<Tuple>& gathered, Tuple& tuple) { gathered.push_back(std::move(tuple)); }

    /// Moves tuples into the port. If some find no room, the task is woken when there is.
    bool offer(std::deque<Tuple>& gathered, const std::stop_token& stop, auto& ctx) {
        auto& shared = *port_.state_;
        const std::lock_guard lock{shared.mutex};
        if (shared.closed) {
            if (!stop.stop_requested()) throw std::runtime_error("its port was closed; stop the job first");
            gathered.clear();
            ctx.fail();
        }
        for (; !gathered.empty() && (shared.tuples.size() < shared.capacity || stop.stop_requested());
             gathered.pop_front())
            shared.add(gathered.front());
        if (!gathered.empty()) shared.waiting.push_back(ctx.waker());
        return gathered.empty();
    }

    void leave() {
        std::unique_lock lock{port_.state_->mutex};
        port_.state_->writers.erase(this);
        if (!port_.state_->writers.empty()) return;
        lock.unlock();
        port_.close();
    }

    port<Tuple> port_;
};

} // namespace sleet
