#pragma once

#include <sleet/plan/keys.hpp>
#include <sleet/runtime/assembly.hpp>
#include <sleet/runtime/task_core.hpp>
#include <sleet/runtime/unread.hpp>
#include <sleet/support/clock.hpp>
#include <sleet/support/list.hpp>
#include <sleet/tracking/lineage.hpp>
#include <sleet/tracking/tracker.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stdexcept>

namespace sleet {

/// Why a spout's `fail` was called.
enum class failure : unsigned char {
    failed,    ///< A bolt failed a tuple of the tree, dropped its handle or threw.
    timed_out, ///< The tree was not done within `message_timeout`.
    stopped,   ///< The job is stopping, and the tuple was still held after the flush, or waiting for a retry.
};

namespace detail {

/// A tracked spout task's roots that have no verdict yet: their timeouts, their cap, and their end at a stop.
/// The derived class keeps the user's ids, by the same entry numbers.
class pending_roots : public duty {
public:
    enum class verdict : unsigned char { failed, timed_out, stopped, acked, retry };

    [[gnu::cold]] pending_roots(const site& at, std::size_t component)
        : task_(at.task), commons_(&ack_commons::of(*at.parts)), parts_(at.parts),
          cap_(at.parts->settings_of(component).get(keys::max_spout_pending, max_slots)),
          timeout_(bounded(at.parts->settings_of(component).get(keys::message_timeout, duration{}))),
          ordinal_(static_cast<std::uint32_t>(at.task_index)) {
        for (std::size_t c = 0; c < component; ++c) {
            if (parts_->graph().components[c].has_message_id)
                ordinal_ += static_cast<std::uint32_t>(parts_->layout().components()[c].tasks);
        }
        entries_.resize(1);
        task_->bookkeeping = this;
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool has_ackers() const { return parts_->acker_count() > 0; }

    /// Whether a root may be added. After `stop` nothing is resent, or a tuple that always fails would keep the job.
    [[nodiscard]] bool accepts() const {
        if (closed_) throw std::logic_error("a spout cannot emit_tracked from close: nothing could be acked any more");
        return !(task_->job().stopping() && (resending_ || (draining_ && task_->input.flushed())));
    }

    /// The id for the next `add`.
    root_id next_root() {
        if (free_ == 0) {
            entries_.push_back({});
            free_ = static_cast<std::uint32_t>(entries_.size() - 1);
        }
        entry& spare = entries_[free_];
        std::uint64_t root = static_cast<std::uint64_t>(spare.root) + one_generation;
        if (spare.root == root_id{} || root < one_generation) { // New, or its generations are used up.
            const std::uint64_t slot = commons_->slots.fetch_add(1, std::memory_order_relaxed);
            if (slot >= max_slots) throw std::length_error("too many pending tuples; set max_spout_pending");
            root = one_generation | slot << 1U;
        }
        return spare.root = root_id{root};
    }

    /// Starts the clock of the root that `next_root` named. Returns the message for its acker.
    ack_message add(std::uint64_t edges) {
        const std::uint32_t index = occupy();
        start_clock(index);
        return {entries_[index].root, edges, index, ordinal_ & 0xFFFFFFU, signal::open};
    }

    /// Adds an entry with no tree, which gets `outcome` after `delay`.
    std::uint32_t add_delayed(duration delay, verdict outcome) {
        next_root();
        const std::uint32_t index = occupy();
        delayed_.push_back({task_->job().now() + delay, ++delayed_count_, index, outcome});
        std::push_heap(delayed_.begin(), delayed_.end());
        update();
        return index;
    }

    void close() { closed_ = true; }

protected:
    ~pending_roots() = default;

    [[nodiscard]] task_core& core() const { return *task_; }

    /// Calls the spout's hook. The entry is free already.
    virtual void deliver(std::uint32_t index, verdict outcome) = 0;

private:
    /// A spout that waits this long for an ack suspects that the bolts are waiting for it.
    static constexpr duration patience = std::chrono::milliseconds{2};

    /// Running entries form a ring, oldest first, through entry 0. Free ones form a list through `newer`.
    struct entry {
        root_id root{};
        instant deadline = never; ///< `never` unless its clock is running.
        std::uint32_t older = 0;
        std::uint32_t newer = 0;
    };

    struct delayed_verdict {
        instant due;
        std::uint64_t serial = 0;
        std::uint32_t index = 0;
        verdict outcome = verdict::retry;

        bool operator<(const delayed_verdict& other) const {
            return due != other.due ? due > other.due : serial > other.serial;
        }
    };

    std::uint32_t occupy() {
        if (++size_ >= cap_) task_->calls.interrupt();
        suspect_at_ = never;
        asked_ = false;
        return std::exchange(free_, entries_[free_].newer);
    }

    void start_clock(std::uint32_t index) {
        entries_[index].deadline = task_->job().now() + timeout_;
        entries_[index].older = std::exchange(entries_[0].older, index);
        entries_[index].newer = 0;
        entries_[entries_[index].older].newer = index;
        update();
    }

    void stop_clock(std::uint32_t index) {
        entry& running = entries_[index];
        running.deadline = never;
        entries_[running.older].newer = running.newer;
        entries_[running.newer].older = running.older;
    }

    void resolve(std::uint32_t index, verdict outcome) {
        if (entries_[index].deadline != never) stop_clock(index);
        entries_[index].newer = std::exchange(free_, index);
        --size_;
        suspect_at_ = never;
        resending_ = outcome != verdict::acked;
        deliver(index, outcome);
        resending_ = false;
    }

    void read(const ack_message& message) {
        if (backlog_ > 0) --backlog_;
        const entry& known = entries_[message.entry];
        if (known.root != message.root || known.deadline == never) return; // It has timed out.
        if (message.says != signal::extend)
            return resolve(message.entry, message.says == signal::ack ? verdict::acked : verdict::failed);
        stop_clock(message.entry);
        start_clock(message.entry);
    }

    [[nodiscard]] bool can_deliver() const {
        return task_->stages.head().object != nullptr && !task_->is_restarting() && !task_->job().aborting();
    }

    bool tend(shift& shift) override {
        due = never;
        if (!can_deliver()) return false;
        const bool drained = read_verdicts(shift);
        // A verdict that has arrived counts, however late it is read. So a deadline has passed only once the verdicts
        // have run dry, or as many were read as can have been waiting at that time.
        if (drained || backlog_ == 0) {
            read_up_to_ = drained ? shift.now : backlog_at_;
            backlog_at_ = shift.now;
            backlog_ = size_;
        }
        bool more = can_deliver() && resolve_overdue(shift.now);
        while (more && task_->calls.spend()) more = can_deliver() && resolve_overdue(shift.now);
        update();
        ask_to_unblock(shift.now);
        return more || !drained;
    }

    /// False if the quantum ran out first.
    bool read_verdicts(shift& shift) {
        inbox& verdicts = task_->input;
        verdicts.collect(*task_);
        while (verdicts.advance(shift.to_audit)) {
            for_each_unread<ack_message>(*task_, [this](const ack_message& message) { read(message); });
            verdicts.settle();
            if (task_->calls.exhausted()) return false;
        }
        return true;
    }

    bool resolve_overdue(instant now) {
        const bool stopping = task_->job().stopping();
        if (!delayed_.empty() && (stopping || delayed_[0].due <= now)) {
            std::pop_heap(delayed_.begin(), delayed_.end());
            const delayed_verdict next = delayed_.back();
            delayed_.pop_back();
            resolve(next.index, stopping && next.outcome == verdict::retry ? verdict::stopped : next.outcome);
            return true;
        }
        const std::uint32_t oldest = entries_[0].newer;
        // An acker's flush record follows the acks of every bolt's flush.
        const bool abandoned = stopping && draining_ && task_->input.flushed();
        if (oldest == 0 || !(abandoned || entries_[oldest].deadline <= read_up_to_)) return false;
        if (!abandoned && holds_back && !commons_->warned.exchange(true, std::memory_order_relaxed)) warn_of_stall();
        resolve(oldest, abandoned ? verdict::stopped : verdict::timed_out);
        return true;
    }

    [[gnu::cold]] void warn_of_stall() const {
        log(log_level::warning,
            join({task_->stages.head().component, " task ", decimal{task_->index}, ": a tuple timed out ",
                  draining_ ? "after the flush" : "at max_spout_pending",
                  "; a bolt that holds tuples should let go of them in `unblock`, and at once after its flush"}));
    }

    /// Once for each wait that follows new roots, and only if some bolt would listen. At the cap it asks again at
    /// doubling intervals, since the record may have overtaken tuples that a bolt passes on later.
    void ask_to_unblock(instant now) {
        if (!holds_back || asked_ || !parts_->has_unblock_hook()) return;
        if (suspect_at_ == never) suspect_at_ = now + (interval_ = patience);
        if (now >= suspect_at_) {
            asked_ = draining_;
            suspect_at_ = now + (interval_ = std::min(2 * interval_, timeout_));
            task_->stages.unblock(draining_ ? mark::unblock : mark::at_cap);
        }
        if (!asked_) due = std::min(due, suspect_at_);
    }

    void drain() override {
        draining_ = true;
        update();
    }

    void update() {
        holds_back = size_ >= (draining_ ? 1 : cap_);
        due = std::min(entries_[entries_[0].newer].deadline, delayed_.empty() ? never : delayed_[0].due);
    }

    task_core* task_;
    ack_commons* commons_;
    assembly* parts_;
    std::uint64_t cap_;
    duration timeout_;
    std::uint32_t ordinal_; ///< Among all tracked spout tasks.
    list<entry> entries_;
    list<delayed_verdict> delayed_; ///< A heap, the earliest on top.
    std::uint64_t delayed_count_ = 0;
    std::uint32_t free_ = 0;
    std::size_t size_ = 0;
    instant suspect_at_ = never;
    duration interval_{};
    instant read_up_to_; ///< Every verdict that had arrived by then has been read.
    instant backlog_at_;
    std::size_t backlog_ = 0; ///< How many of those that had arrived by `backlog_at_` may be left.
    bool asked_ = false;
    bool draining_ = false;
    bool resending_ = false;
    bool closed_ = false;
};

} // namespace detail
} // namespace sleet
