#pragma once

#include <sleet/support/list.hpp>
#include <sleet/support/owner.hpp>
#include <sleet/channel/channel.hpp>
#include <sleet/coroutine/task.hpp>
#include <sleet/grouping/grouping.hpp>

#include <cstddef>
#include <optional>
#include <span>
#include <string_view>

namespace sleet::detail {

/// The arguments of a `with`, and how to build a component from them.
struct recipe {
    const void* arguments = nullptr;
    /// Copies the arguments into `keeper`, since the component may hold views of them, and builds it from the copy.
    void (*build)(const void* arguments, void* where, owner& keeper) = nullptr;
};

/// One instance of a component, as the runtime sees it. A task is a stage and the stages that are chained to it.
class stage {
public:
    std::string_view component;
    std::size_t component_index = 0;
    std::size_t task_index = 0;
    list<std::span<channel>> outputs; ///< For each subscriber that is not chained.

    stage() = default;
    stage(const stage&) = delete;
    stage& operator=(const stage&) = delete;

    void build(const recipe& from) {
        from.build(from.arguments, storage(), arguments_);
        object_ = storage();
    }

    /// Null until it is built.
    [[nodiscard]] void* object() const { return object_; }

    /// Shows a subscriber's grouping its route.
    virtual void prepare(std::size_t edge, const route& route) = 0;

    virtual void open() = 0;
    /// The component's own coroutine, if it has one.
    virtual std::optional<task<>> run() = 0;
    /// Otherwise, this executes the task's unread tuples until they or its quantum run out.
    virtual void execute() = 0;
    virtual void flush() = 0;
    virtual void close() = 0;

protected:
    ~stage() = default;

private:
    virtual void* storage() = 0;

    void* object_ = nullptr;
    owner arguments_;
};

} // namespace sleet::detail
