#pragma once

#include <sleet/channel/runnable.hpp>
#include <sleet/support/list.hpp>
#include <sleet/tracking/lineage.hpp>

#include <cstddef>
#include <memory>
#include <mutex>
#include <utility>

namespace sleet {
namespace detail {

class tracker;

/// The ackers' door for threads that have no channel to them. Handles keep it, so it may outlive the job.
class ack_office {
public:
    explicit ack_office(std::size_t ackers) : desks_(new desk[ackers]), ackers_(ackers) {}

    void post(const lineage& tuple, signal says) {
        for (const root_id root : tuple.roots.all()) {
            desk& to = desks_[acker_of(root, ackers_)];
            const std::lock_guard lock{to.mutex};
            if (to.acker == nullptr) continue;
            to.messages.push_back({root, tuple.edges, 0, 0, says});
            if (to.messages.size() == 1) to.acker->wake(doorbell::work);
        }
    }

    /// A null `acker` closes the desk.
    void staff(std::size_t index, runnable* acker) {
        const std::lock_guard lock{desks_[index].mutex};
        desks_[index].acker = acker;
    }

    void collect(std::size_t index, list<ack_message>& into) {
        into.clear();
        const std::lock_guard lock{desks_[index].mutex};
        into.swap(desks_[index].messages);
    }

private:
    struct desk {
        std::mutex mutex;
        list<ack_message> messages;
        runnable* acker = nullptr;
    };

    std::unique_ptr<desk[]> desks_;
    std::size_t ackers_;
};

} // namespace detail

/// An input that a bolt has kept, from `ctx.hold()`. Its tree stays open until this is acked, failed or dropped, which
/// fails it. Only the first of those counts.
///
/// It may be moved to any thread, and outlive the job. One that holds an untracked tuple does nothing.
class [[nodiscard("a handle that is dropped fails its tuple")]] held {
public:
    held() = default;
    held(held&&) noexcept = default;
    held& operator=(held&& other) noexcept {
        held taken{std::move(other)};
        fail();
        tuple_ = std::move(taken.tuple_);
        office_ = std::move(taken.office_);
        return *this;
    }
    ~held() { fail(); }

    void ack() { resolve(detail::signal::ack); }
    void fail() { resolve(detail::signal::fail); }

    /// Gives the tuple's roots a whole `message_timeout` again.
    void reset_timeout() const {
        if (office_) office_->post(tuple_, detail::signal::extend);
    }

private:
    friend detail::tracker;

    held(detail::lineage tuple, std::shared_ptr<detail::ack_office> office)
        : tuple_(std::move(tuple)), office_(std::move(office)) {}

    void resolve(detail::signal says) {
        if (office_) std::exchange(office_, nullptr)->post(std::exchange(tuple_, {}), says);
    }

    mutable detail::lineage tuple_; ///< Anchoring to it adds an edge.
    std::shared_ptr<detail::ack_office> office_;
};

} // namespace sleet
