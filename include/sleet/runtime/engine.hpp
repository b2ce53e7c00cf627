#pragma once

#include <sleet/support/list.hpp>
#include <sleet/coroutine/frame.hpp>
#include <sleet/plan/plan.hpp>
#include <sleet/runtime/assembly.hpp>
#include <sleet/runtime/control.hpp>
#include <sleet/runtime/executor.hpp>
#include <sleet/support/log.hpp>
#include <sleet/system/thread.hpp>

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <mutex>
#include <span>
#include <stdexcept>
#include <string>
#include <thread>

namespace sleet::detail {

/// A running job: an assembly, and a thread for each of its executors.
class engine {
public:
    [[gnu::cold]] engine(const blueprint& design, config layers) : parts_(design, std::move(layers), control_) {}

    engine(const engine&) = delete;
    engine& operator=(const engine&) = delete;

    [[gnu::cold, gnu::noinline]] ~engine() {
        stop();
        await_end();
        try {
            control_.rethrow();
        } catch (const task_error& error) {
            if (!waited_) log(log_level::error, join({"a job failed and nobody waited for it: ", error.what()}));
        }
    }

    [[gnu::cold]] void start(std::span<const recipe> recipes) {
        if (!parts_.build(recipes)) return;
        const plan& layout = parts_.layout();
        for (std::size_t i = 0; i < layout.executor_count(); ++i) threads_.push_back(&keeper_.make<thread>());
        for (std::size_t c = 0; c < layout.components().size(); ++c) {
            const component_plan& part = layout.components()[c];
            for (std::size_t i = 0; const auto& task : parts_.tasks(c)) {
                threads_[layout.task(part, i++).executor]->work.adopt(*task);
                task->wake();
            }
        }
        control_.on_end([](void* self) { static_cast<engine*>(self)->parts_.alert_all(); }, this);
        const std::scoped_lock lock{mutex_};
        try {
            for (const component_plan& part : layout.components()) {
                for (std::size_t i = 0; i < part.executors; ++i) launch(*threads_[part.first_executor + i], part.name, i);
            }
        } catch (...) {
            abort();
            throw;
        }
    }

    void wait() {
        if (current() == this) throw std::logic_error("a task cannot wait for its own job");
        await_end();
        waited_ = true;
        control_.rethrow();
    }

    void stop() { control_.stop(); }
    void abort() { control_.abort(); }

    [[nodiscard]] const plan& layout() const { return parts_.layout(); }

    [[nodiscard]] std::span<stage* const> instances(std::size_t component) {
        const std::scoped_lock lock{mutex_};
        if (running_ > 0) throw std::logic_error("the job is still running: wait() before reading its instances");
        const auto& stages = parts_.stages(component);
        if (!stages.empty() && stages.back()->object() == nullptr) {
            raise<std::logic_error>({"the job failed before it had built `", stages.back()->component, "`"});
        }
        return {stages.begin(), stages.size()};
    }

private:
    struct thread {
        executor work;
        std::thread handle;
    };

    /// The engine whose executor the calling thread is. Not inlined, so that no coroutine remembers the answer.
    [[gnu::noinline]] static const engine*& current() {
        static thread_local const engine* owner = nullptr;
        return owner;
    }

    void launch(thread& target, std::string_view component, std::size_t number) {
        target.handle = std::thread{[this, &target, component, number] {
            current() = this;
            system::name_thread(component, join({"-", decimal{number}}));
            drive(target.work);
        }};
        ++running_;
    }

    void drive(executor& work) {
        const frame_pool::scope frames;
        while (work.has_tasks()) {
            if (!work.step() && work.has_tasks()) work.rest();
        }
        const std::scoped_lock lock{mutex_};
        if (--running_ > 0) return;
        parts_.disconnect();
        ended_.notify_all();
    }

    void await_end() {
        std::unique_lock lock{mutex_};
        ended_.wait(lock, [&] { return running_ == 0; });
        for (const auto& each : threads_) {
            if (each->handle.joinable()) each->handle.join();
        }
    }

    control control_;
    owner keeper_; ///< Of the executors. They outlive the tasks, whose wakers ring them.
    list<thread*> threads_;
    assembly parts_;
    std::mutex mutex_;
    std::condition_variable ended_;
    std::size_t running_ = 0;
    std::atomic<bool> waited_ = false;
};

} // namespace sleet::detail
