#pragma once

#include <sleet/coroutine/frame.hpp>

#include <concepts>
#include <coroutine>
#include <cstddef>
#include <exception>
#include <optional>
#include <stdexcept>
#include <utility>

namespace sleet {

template <class T = void>
class task;

namespace detail {

/// The base of the awaitables that a context hands out. Only these know how to get the coroutine resumed.
struct context_awaitable {};

class promise_base;

/// A coroutine and the tasks that it is awaiting. Every hand-off between them returns to the loop in `resume`, so
/// the thread's stack does not grow, with or without tail calls.
class call_stack {
public:
    template <class T>
    void start(task<T>& root) {
        push(*root.promise_);
    }

    /// Runs until a context's awaitable suspends, or until the root returns, which gives true.
    bool resume();

private:
    friend promise_base;
    void push(promise_base& callee);

    promise_base* top_ = nullptr;
};

class promise_base {
public:
    static void* operator new(std::size_t size) { return frame_pool::allocate(size); } // NOLINT(*-new-delete-overloads)
    static void operator delete(void* frame, std::size_t size) noexcept { frame_pool::deallocate(frame, size); }

    auto initial_suspend() noexcept {
        struct awaiter : std::suspend_always {
            frame_handle* frame;
            void await_suspend(std::coroutine_handle<> self) const noexcept { frame->start = self.address(); }
        };
        return awaiter{{}, &frame_};
    }

    std::suspend_always final_suspend() noexcept {
        stack_->top_ = caller_;
        return {};
    }

    void unhandled_exception() noexcept { error_ = std::current_exception(); }

    template <class T>
    auto await_transform(task<T>& callee) {
        struct awaiter : std::suspend_always {
            task<T>* callee;
            T await_resume() const { return callee->result(); } // NOLINT(modernize-use-nodiscard)
        };
        if (callee.promise_ == nullptr || callee.promise_->stack_ != nullptr) {
            throw std::logic_error("a sleet::task can be awaited only once");
        }
        stack_->push(*callee.promise_);
        return awaiter{{}, &callee};
    }

    template <class T>
    auto await_transform(task<T>&& callee) { // NOLINT(cppcoreguidelines-rvalue-reference-param-not-moved)
        static_assert(!has_gcc_12_faults || sizeof(callee) == 0,
                      "sleet: GCC 12 destroys temporaries inside co_await twice, so it can await only a named task; "
                      "write `auto work = f(...); co_await work;`");
        return await_transform(callee);
    }

    template <class Awaitable>
    [[gnu::always_inline]] Awaitable await_transform(const Awaitable& awaitable) {
        static_assert(std::derived_from<Awaitable, context_awaitable>,
                      "sleet: nothing would resume a task after this co_await; await a sleet::task or one of the "
                      "awaitables of ctx");
        return awaitable;
    }

protected:
    void rethrow() const {
        if (error_) std::rethrow_exception(error_);
    }

private:
    template <class>
    friend class sleet::task;
    friend call_stack;

    frame_handle frame_;
    call_stack* stack_ = nullptr;
    promise_base* caller_ = nullptr;
    std::exception_ptr error_;
};

inline void call_stack::push(promise_base& callee) {
    callee.stack_ = this;
    callee.caller_ = std::exchange(top_, &callee);
}

inline bool call_stack::resume() {
    for (const promise_base* ran = nullptr; top_ != ran && top_ != nullptr;) {
        ran = top_;
        ran->frame_.resume();
    }
    return top_ == nullptr;
}

template <class T>
class promise_result : public promise_base {
public:
    template <std::convertible_to<T> Value = T>
    void return_value(Value&& value) {
        value_.emplace(std::forward<Value>(value));
    }

    T take() {
        rethrow();
        return std::move(*value_); // NOLINT(bugprone-unchecked-optional-access): it returned or it threw.
    }

private:
    std::optional<T> value_;
};

template <>
class promise_result<void> : public promise_base {
public:
    void return_void() noexcept {}
    void take() const { rethrow(); }
};

} // namespace detail

/// A coroutine that returns a `T`: the type of `run`, and of whatever `run` awaits.
///
/// It starts when it is awaited, once, and runs on the awaiting task's executor. Its exception comes out of the
/// `co_await`. Parameters live in its frame, so take by value whatever may be a temporary.
template <class T>
class [[nodiscard("a sleet::task does nothing until it is awaited")]] task {
public:
    struct promise_type : detail::promise_result<T> {
        task get_return_object() noexcept { return task{*this}; }
    };

    task(task&& other) noexcept : promise_(std::exchange(other.promise_, nullptr)) {}
    task& operator=(task&& other) noexcept {
        task old{std::move(other)};
        std::swap(promise_, old.promise_);
        return *this;
    }
    ~task() {
        if (promise_ != nullptr) detail::frame_handle{promise_->frame_}.destroy();
    }

private:
    friend detail::promise_base;
    friend detail::call_stack;

    explicit task(promise_type& promise) : promise_(&promise) {
        promise.frame_.by_promise = std::coroutine_handle<promise_type>::from_promise(promise);
    }

    T result() { return promise_->take(); }

    promise_type* promise_;
};

} // namespace sleet
