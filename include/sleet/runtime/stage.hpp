#pragma once

#include <sleet/channel/channel.hpp>
#include <sleet/coroutine/task.hpp>
#include <sleet/grouping/grouping.hpp>
#include <sleet/support/clock.hpp>
#include <sleet/support/list.hpp>
#include <sleet/support/owner.hpp>
#include <sleet/support/timestamp.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>

namespace sleet::detail {

class task_core;

/// The arguments of a `with`, and how to build a component from them.
struct recipe {
    const void* arguments = nullptr;
    /// Copies the arguments into `keeper`, since the component may hold views of them, and builds it from the copy.
    void (*build)(const void* arguments, void* where, owner& keeper) = nullptr;
    /// Set if `arguments` are needed after the start: returns a copy that `keeper` owns.
    const void* (*retain)(const void* arguments, owner& keeper) = nullptr;
};

/// What the runtime asks of a stage.
enum class hook : unsigned char {
    build,
    open,
    work, ///< Executes the task's unread tuples. Also names an error in `run`, `execute`, `ack` or `fail`.
    tick,
    timer,
    watermark,
    unblock,
    flush,
    close,
    abort,
    discard, ///< Destroys the component, before a restart.
    rebuild, ///< Builds and opens another.
};

/// One instance of a component, as the runtime sees it. A task is a stage and the stages that are chained to it.
class stage {
public:
    std::string_view component;
    std::size_t component_index = 0;
    std::size_t task_index = 0;
    list<std::span<channel>> outputs; ///< For each subscriber that is not chained.
    recipe source;
    owner locals;           ///< Destroyed just before the component.
    void* object = nullptr; ///< The component, or null while there is none.

    bool tracked = false;
    bool traced = false;
    bool has_tick = false;
    bool has_timer = false;
    bool has_unblock = false;
    bool flushed = false;
    duration tick_period{};
    instant next_tick = never;
    instant timer = never;
    timestamp watermark = timestamp::min(); ///< Of its input.
    std::optional<progress> own_progress;   ///< The watermark that it emits, or holds its output to.
    std::atomic<std::uint64_t> errors{0};   ///< A statistic, so relaxed.

    stage() = default;
    stage(const stage&) = delete;
    stage& operator=(const stage&) = delete;

    virtual void call(hook /*which*/) {}

    /// The component's own coroutine, if it has one.
    virtual std::optional<task<>> run() { return std::nullopt; }

    /// Shows a subscriber's grouping its route.
    virtual void prepare(std::size_t /*edge*/, const route& /*route*/) {}

    /// Applies the failure policy to the exception that is being handled. False means that it ends the job.
    virtual bool recover(hook /*during*/) { return false; }

    /// Its watermark has moved, which its channels have been told.
    virtual void announce(progress /*reached*/) {}

    [[gnu::noinline]] virtual void send(mark record) {
        for (const std::span<channel> channels : outputs) {
            for (channel& to : channels) to.send(record);
        }
    }

protected:
    [[gnu::noinline]] ~stage() = default;

    owner arguments_;
};

} // namespace sleet::detail
