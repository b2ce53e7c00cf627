// What a metered job counts and times as it runs.
#pragma once

#include <sleet/metrics/snapshot.hpp>
#include <sleet/runtime/assembly.hpp>
#include <sleet/tracking/pending_roots.hpp>
#include <sleet/tracking/tracker.hpp>

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <mutex>
#include <utility>
#include <vector>

namespace sleet::detail {

/// A count that one task writes and any thread reads. Relaxed: it orders nothing else.
class tally {
public:
    [[nodiscard, gnu::always_inline]] std::uint64_t get() const { return value_.load(std::memory_order_relaxed); }
    /// Returns the count before.
    [[gnu::always_inline]] std::uint64_t bump(std::uint64_t by = 1) {
        const std::uint64_t before = get();
        value_.store(before + by, std::memory_order_relaxed);
        return before;
    }

private:
    std::atomic<std::uint64_t> value_{0};
};

/// Picks which events to time: about one each 200 µs, at irregular places.
class sampler {
public:
    std::uint64_t next = 0; ///< The number of the next event to time.

    /// Call this for that event. Returns how many it stands for.
    std::uint64_t advance(instant now) {
        const auto pace = std::max<duration::rep>((now - std::exchange(last_, now)).count(), 1);
        const std::uint64_t fitting =
            std::clamp<std::uint64_t>(gap_ * period / static_cast<std::uint64_t>(pace), 1, std::min(4 * gap_, max_gap));
        const std::uint64_t gap = fitting - (stir(next, fitting) >> 32U) % (fitting / 4 + 1);
        next += gap;
        return std::exchange(gap_, gap);
    }

private:
    static constexpr std::uint64_t period = duration{std::chrono::microseconds{200}}.count();
    static constexpr std::uint64_t max_gap = 2048;

    instant last_;
    std::uint64_t gap_ = 1;
};

class stage_meter;

/// What all the meters of a job share.
struct meter_board {
    instant started;
    duration clock_cost{};                               ///< What timing nothing takes.
    std::vector<std::vector<const stage_meter*>> stages; ///< By component and task.

    std::mutex mutex; ///< For the errors.
    std::deque<error_report> errors;

    explicit meter_board(assembly& parts) : stages(parts.layout().components().size()) {}

    void start(assembly& parts) {
        started = parts.job().now();
        std::array<duration, 15> tries{};
        for (duration& cost : tries) {
            const instant before = parts.job().now();
            cost = parts.job().now() - before;
        }
        std::ranges::sort(tries);
        clock_cost = tries[tries.size() / 2];
    }

    static meter_board& of(assembly& parts) { return parts.shared<meter_board>(0, parts); }
};

/// Where a task's time goes.
class task_meter final : public observer {
public:
    explicit task_meter(meter_board& board) : board_(&board), since_(board.started) {}

    void begins(activity next, instant now) override {
        const std::lock_guard lock{mutex_};
        now = std::max(now, since_);
        spent_[static_cast<std::size_t>(std::exchange(current_, next))] += now - std::exchange(since_, now);
    }

    void throws(const stage& culprit, instant now) override {
        std::string message = task_error::current_message().substr(0, 1000);
        const std::lock_guard lock{board_->mutex};
        if (board_->errors.size() == 50) board_->errors.pop_front();
        board_->errors.push_back({now - board_->started, culprit.component, culprit.task_index, std::move(message)});
    }

    /// Returns when it last changed what it does.
    instant read(figures& into, instant now) const {
        const std::lock_guard lock{mutex_};
        const auto spent = [&](activity on) {
            return spent_[static_cast<std::size_t>(on)] +
                   (on == current_ ? std::max(now, since_) - since_ : duration{});
        };
        into.busy = spent(activity::running);
        into.awaiting = spent(activity::awaiting);
        into.crowded = spent(activity::queued);
        into.held_back = spent(activity::held);
        return since_;
    }

private:
    meter_board* board_;
    mutable std::mutex mutex_;
    activity current_ = activity::starved;
    instant since_;
    std::array<duration, 5> spent_{};
};

/// One stage's counts, and its samples of latency.
class stage_meter {
public:
    template <class Tracker>
    stage_meter(const site& at, std::size_t component, const Tracker& anchors)
        : task_(at.task), job_(&at.task->job()), board_(&meter_board::of(*at.parts)),
          is_spout_(at.parts->graph().components[component].is_spout) {
        board_->stages[component].push_back(this);
        if constexpr (std::is_same_v<Tracker, tracker>) handles_ = &anchors.account();
    }

    [[gnu::always_inline]] void emits(std::size_t count = 1) { emitted_.bump(count); }

    /// Round a call of `execute` with `count` tuples.
    [[gnu::always_inline]] void enter(std::size_t count = 1) {
        input_size_ = count;
        if (sampler_.next - executed_.get() < count) [[unlikely]]
            start_clock();
    }
    [[gnu::always_inline]] void leave(std::size_t count = 1) {
        if (sampler_.next - executed_.bump(count) < count) [[unlikely]]
            stop_clock(count);
    }

    /// As `enter`, for a batch of calls. Returns how long that may be, so that one that is timed is alone in its own.
    std::size_t enter_batch() {
        enter();
        return std::max<std::size_t>(sampler_.next - executed_.get(), 1);
    }

    /// Round a coroutine's time with one input.
    [[gnu::always_inline]] void take() {
        has_input_ = true;
        enter();
    }
    [[gnu::always_inline]] void release() {
        if (std::exchange(has_input_, false)) leave();
    }

    /// Counts each input once. Ending its batch gives the next another number.
    template <class Tracker>
    void fails([[maybe_unused]] const Tracker& anchors) {
        task_->calls.interrupt();
        root_id root{};
        if constexpr (std::is_same_v<Tracker, tracker>) {
            if (!anchors.current.roots.empty()) root = anchors.current.roots.all()[0];
        }
        const std::pair input{executed_.get() + 1, root};
        if (std::exchange(last_failed_, input) != input) failed_.bump(input_size_);
    }

    // These are for a tracked spout.

    void roots(std::uint32_t entry) {
        if (rooted_++ != sampler_.next) return;
        if (entry >= timed_roots_.size()) timed_roots_.resize(entry + 1);
        const instant now = job_->now();
        timed_roots_[entry] = {now, sampler_.advance(now)};
    }

    void completes(std::uint32_t entry, pending_roots::verdict outcome) {
        if (entry >= timed_roots_.size() || timed_roots_[entry].second == 0) return;
        const auto [began, weight] = std::exchange(timed_roots_[entry], {});
        if (outcome == pending_roots::verdict::acked) note(job_->now() - began, weight);
    }

    void hears(pending_roots::verdict outcome) {
        if (outcome != pending_roots::verdict::retry)
            (outcome == pending_roots::verdict::acked ? acked_ : failed_).bump();
    }

    void read(figures& into) const {
        const auto of_handles = [this](auto count) {
            return handles_ == nullptr ? 0 : (handles_->*count).load(std::memory_order_relaxed);
        };
        into.emitted = emitted_.get();
        into.executed = executed_.get();
        // In this order, a count that moves meanwhile makes the acks too few, and never too many.
        const std::uint64_t released = into.executed + of_handles(&ack_account::acked);
        const std::uint64_t kept = failed_.get() + of_handles(&ack_account::held);
        into.acked = is_spout_ ? acked_.get() : released - std::min(released, kept);
        into.failed = failed_.get() + of_handles(&ack_account::failed);
        const std::lock_guard lock{mutex_};
        into.acked = most_acked_ = std::max(most_acked_, into.acked); // A total must never fall.
        (is_spout_ ? into.complete_latency : into.execute_latency) = samples_;
    }

private:
    [[gnu::noinline]] void start_clock() { began_ = job_->now(); }

    [[gnu::noinline]] void stop_clock(std::size_t count) {
        const instant now = job_->now();
        const std::uint64_t later = executed_.get() - 1 - sampler_.next; // In the same block.
        sampler_.next += later;
        note((now - began_ - board_->clock_cost) / static_cast<duration::rep>(count), sampler_.advance(now) + later);
    }

    void note(duration sample, std::uint64_t weight) {
        const std::lock_guard lock{mutex_};
        samples_.add(sample, weight);
    }

    tally emitted_;
    tally executed_;
    sampler sampler_;
    std::size_t input_size_ = 1;
    bool has_input_ = false;
    tally acked_;
    tally failed_;
    std::pair<std::uint64_t, root_id> last_failed_;
    instant began_;
    std::uint64_t rooted_ = 0;
    std::vector<std::pair<instant, std::uint64_t>> timed_roots_; ///< By entry: its start and its weight.

    task_core* task_;
    const control* job_;
    meter_board* board_;
    bool is_spout_;
    const ack_account* handles_ = nullptr;
    mutable std::mutex mutex_; ///< For the rest.
    mutable std::uint64_t most_acked_ = 0;
    latency samples_;
};

} // namespace sleet::detail
