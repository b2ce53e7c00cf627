// A component's own metrics. Make them in `open`. They work in any job, and a metered one reports them.
#pragma once

#include <sleet/component/basic_context.hpp>
#include <sleet/metrics/snapshot.hpp>

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

namespace sleet {
namespace detail {

/// One component's counters and gauges. They outlast a restart. Their values are statistics, so relaxed.
class instruments {
public:
    static constexpr bool may_be_per_process = true;

    struct alignas(system::cache_line) cell {
        std::atomic<std::uint64_t> count{0};
        std::atomic<double> level{0};
    };

    static cell& find(const basic_context& ctx, std::string_view name, bool is_gauge) {
        auto& all = ctx.shared<instruments>();
        const std::lock_guard lock{all.mutex_};
        return all.cells_[{ctx.task_index(), is_gauge, std::string{name}}];
    }

    void read(std::vector<figures>& tasks) {
        const std::lock_guard lock{mutex_};
        for (const auto& [id, value] : cells_) {
            const auto& [task, is_gauge, name] = id;
            if (is_gauge) tasks[task].gauges[name] = value.level.load(std::memory_order_relaxed);
            else tasks[task].counters[name] = value.count.load(std::memory_order_relaxed);
        }
    }

    /// For an instrument that was not given a name.
    static cell& nowhere() {
        static cell unread;
        return unread;
    }

private:
    std::mutex mutex_;
    std::map<std::tuple<std::size_t, bool, std::string>, cell> cells_;
};

} // namespace detail

/// A total that only grows. Any thread may add to it while the job lives.
class counter {
public:
    counter() = default;
    counter(const basic_context& ctx, std::string_view name) : cell_(&detail::instruments::find(ctx, name, false)) {}

    void add(std::uint64_t amount = 1) const { cell_->count.fetch_add(amount, std::memory_order_relaxed); }

private:
    detail::instruments::cell* cell_ = &detail::instruments::nowhere();
};

/// A level. A component's is the sum of its tasks'.
class gauge {
public:
    gauge() = default;
    gauge(const basic_context& ctx, std::string_view name) : cell_(&detail::instruments::find(ctx, name, true)) {}

    void set(double level) const { cell_->level.store(level, std::memory_order_relaxed); }

private:
    detail::instruments::cell* cell_ = &detail::instruments::nowhere();
};

} // namespace sleet
