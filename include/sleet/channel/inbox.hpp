#pragma once

#include <sleet/channel/channel.hpp>
#include <sleet/channel/mailbox.hpp>
#include <sleet/support/list.hpp>

#include <cstddef>
#include <cstdint>
#include <utility>

namespace sleet::detail {

/// A task's incoming channels as one sequence of batches. Channels with tuples take turns, and the rest cost nothing.
class inbox {
public:
    /// What is left of the current batch. The task advances `first` past each tuple that it has destroyed.
    batch unread;
    /// The front of `unread`, while a bolt has it as a span and has not handed it on.
    batch lent;

    void expect(std::size_t channels) {
        open_ += channels;
        unflushed_ += channels;
    }

    /// Whether every sender has sent its last fresh tuple, and all of those were read.
    [[nodiscard]] bool flushed() const { return unflushed_ == 0; }

    /// The stronger of `unblock` and `at_cap` that has come since this was last asked.
    mark take_unblock() { return std::exchange(unblock_, mark::none); }

    /// Grows with each tuple that is settled.
    [[nodiscard]] std::uint64_t progress() const { return progress_; }

    /// Whether every sender has ended, and all that they sent was read.
    [[nodiscard]] bool ended() const { return open_ == 0; }

    /// The subscription that the current batch came by.
    [[nodiscard]] std::size_t edge() const { return edge_; }

    /// The channel of the current batch.
    [[nodiscard]] const channel& current() const { return *current_; }

    /// Admits the channels that have announced tuples. Doing so only once a turn lets tuples gather behind a busy
    /// sender, instead of being snatched from it one by one.
    void collect(endpoint& self) { self.arrived.collect(active_); }

    /// Tells the sender how far the task has read.
    [[gnu::noinline]] void settle() {
        if (current_ != nullptr) progress_ += current_->take(unread.first);
    }

    /// Whether `tuples` are the lent ones, and `hand_on` would work.
    [[nodiscard]] bool can_hand_on(batch tuples, const slot_type& slot) const {
        return tuples == lent && current_->kind().slot.destroy == slot.destroy && current_->can_part_with(tuples);
    }

    /// Moves the lent tuples to another channel, in the memory that they are in.
    void hand_on(channel& to) {
        progress_ += to.adopt(*current_);
        lent = {};
        unread = current_->nothing();
    }

    /// Makes `unread` non-empty if it can. Each channel that it lets go of is added to `to_audit`.
    [[gnu::noinline]] bool advance(list<channel*>& to_audit) {
        while (unread.first == unread.last) {
            if (current_ != nullptr && current_->has_more_blocks()) {
                active_.push(*current_);
            } else if (current_ != nullptr) {
                to_audit.push_back(current_);
                current_->set_tripwire();
            }
            current_ = active_.pop();
            if (current_ == nullptr) return false;
            mark record = mark::none;
            unread = current_->peek(record);
            if (unread.first != unread.last) edge_ = current_->kind().edge;
            if (record < mark::flush) unblock_ = std::max(unblock_, record);
            if (record >= mark::flush && !std::exchange(current_->flushed, true)) --unflushed_;
            if (record == mark::end_of_stream) {
                current_ = nullptr;
                --open_;
            }
        }
        return true;
    }

private:
    channel* current_ = nullptr;
    std::size_t edge_ = 0;
    std::size_t open_ = 0;
    std::size_t unflushed_ = 0;
    std::uint64_t progress_ = 0;
    mark unblock_ = mark::none;
    queue<channel> active_;
};

} // namespace sleet::detail
