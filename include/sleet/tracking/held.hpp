#pragma once

#include <sleet/channel/runnable.hpp>
#include <sleet/support/list.hpp>
#include <sleet/tracking/lineage.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

namespace sleet {
namespace detail {

class tracker;

/// Stands in for the ackers, where they are not in this process.
class ack_reader {
public:
    virtual void read(const ack_message& message) = 0;

protected:
    ~ack_reader() = default;
};

/// The ackers' door for threads that have no channel to them. Handles keep it, so it may outlive the job.
class ack_office {
public:
    explicit ack_office(std::size_t ackers) : desks_(new desk[ackers]), ackers_(ackers) {}

    void post(const lineage& tuple, signal says) {
        for (const root_id root : tuple.roots.all()) post({root, tuple.edges, 0, 0, says});
    }

    [[gnu::noinline]] void post(const ack_message& message) {
        desk& to = desks_[acker_of(message.root, ackers_)];
        const std::lock_guard lock{to.mutex};
        if (to.deputy != nullptr) to.deputy->read(message);
        if (to.acker == nullptr) return;
        to.messages.push_back(message);
        if (to.messages.size() == 1) to.acker->wake(doorbell::work);
    }

    /// Has each message read at once by `deputy`, unless that is null.
    void delegate(ack_reader* deputy) {
        for (std::size_t i = 0; i < ackers_; ++i) {
            const std::lock_guard lock{desks_[i].mutex};
            desks_[i].deputy = deputy;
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
        ack_reader* deputy = nullptr;
    };

    std::unique_ptr<desk[]> desks_;
    std::size_t ackers_;
};

/// What one stage's handles share. The counts are statistics, so relaxed.
struct ack_account {
    std::shared_ptr<ack_office> office;
    std::atomic<std::uint64_t> held{0};
    std::atomic<std::uint64_t> acked{0};
    std::atomic<std::uint64_t> failed{0};

    explicit ack_account(std::shared_ptr<ack_office> at) : office(std::move(at)) {}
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
        account_ = std::move(taken.account_);
        return *this;
    }
    ~held() { fail(); }

    /// Whether it keeps a tree open, so that a `fail` would reach a spout.
    explicit operator bool() const { return account_ != nullptr; }

    void ack() { resolve(detail::signal::ack); }
    void fail() { resolve(detail::signal::fail); }

    /// Gives the tuple's roots a whole `message_timeout` again.
    void reset_timeout() const {
        if (account_) account_->office->post(tuple_, detail::signal::extend);
    }

private:
    friend detail::tracker;

    held(detail::lineage tuple, std::shared_ptr<detail::ack_account> account)
        : tuple_(std::move(tuple)), account_(std::move(account)) {
        account_->held.fetch_add(1, std::memory_order_relaxed);
    }

    void resolve(detail::signal says) {
        if (!account_) return;
        (says == detail::signal::ack ? account_->acked : account_->failed).fetch_add(1, std::memory_order_relaxed);
        std::exchange(account_, nullptr)->office->post(std::exchange(tuple_, {}), says);
    }

    mutable detail::lineage tuple_; ///< Anchoring to it adds an edge.
    std::shared_ptr<detail::ack_account> account_;
};

} // namespace sleet
