// Coroutine frames: where they live, and how they are resumed.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <coroutine>
#include <cstddef>
#include <new>
#include <utility>

namespace sleet::detail {

#if defined(__GNUC__) && !defined(__clang__)
// GCC gives this warning, wrongly, for users' own coroutines when their topology has a lambda for a key or a component
// in an unnamed namespace. So it stays off after this header.
#pragma GCC diagnostic ignored "-Wsubobject-linkage"
inline constexpr int gcc_version = __GNUC__;
#else
inline constexpr int gcc_version = 0;
#endif

/// GCC 12 destroys the members of an aggregate built inside a `co_await` twice (GCC bug 99576), and misplaces some
/// frames (GCC bug 106188).
inline constexpr bool has_gcc_12_faults = gcc_version > 0 && gcc_version < 13;

/// In `while (wanted && co_await x)`, GCC awaits even if `wanted` is false. Seen in versions 12 to 14.
inline constexpr bool awaits_eagerly = gcc_version > 0;

/// Keeps a thread's freed frames, so that awaiting a nested task for each tuple does not allocate.
class frame_pool {
public:
    // Not inlined, so that no coroutine remembers the pool of a thread that it has left.
    [[gnu::noinline]] static void* allocate(std::size_t size) {
        const std::size_t rank = rank_of(size);
        if (shelf& spare = local().shelves_[rank]; spare.count > 0) return spare.pop();
        return ::operator new(std::size_t{1} << rank, alignment_of(rank));
    }

    [[gnu::noinline]] static void deallocate(void* frame, std::size_t size) noexcept {
        const std::size_t rank = rank_of(size);
        if (shelf& spare = local().shelves_[rank]; spare.count < spare.room) spare.push(frame);
        else ::operator delete(frame, alignment_of(rank));
    }

    /// While one of these lives, its thread keeps frames. Other threads free them at once.
    struct scope {
        scope() {
            for (shelf& spare : local().shelves_) spare.room = 32;
        }
        scope(const scope&) = delete;
        scope& operator=(const scope&) = delete;
        ~scope() {
            for (std::size_t rank = 0; rank < ranks; ++rank) {
                shelf& spare = local().shelves_[rank];
                while (spare.count > 0) ::operator delete(spare.pop(), alignment_of(rank));
                spare.room = 0;
            }
        }
    };

private:
    static constexpr std::size_t ranks = 48;

    struct shelf {
        void* top;
        unsigned count;
        unsigned room;

        void push(void* frame) {
            new (frame) void*(std::exchange(top, frame));
            ++count;
        }
        void* pop() {
            --count;
            return std::exchange(top, *static_cast<void**>(top));
        }
    };

    static frame_pool& local() {
        static thread_local constinit frame_pool pool{};
        return pool;
    }

    static std::size_t rank_of(std::size_t size) { return static_cast<std::size_t>(std::bit_width(size - 1)); }

    /// The compiler does not say what a frame needs, but no local is aligned to more than the frame's size.
    static std::align_val_t alignment_of(std::size_t rank) {
        return std::align_val_t{std::min<std::size_t>(std::size_t{1} << rank, 4096)};
    }

    std::array<shelf, ranks> shelves_;
};

/// A handle that also works on the frames that GCC 12 misplaces.
///
/// A coroutine with an await in a condition and no local variable gets that condition's value in front of its
/// resume and destroy pointers. Those are still found from the promise, but want the true start as their argument.
struct frame_handle {
    std::coroutine_handle<> by_promise;
    void* start = nullptr; ///< The address that `await_suspend` is given.

    void resume() const {
        if constexpr (has_gcc_12_faults) entries()[0](start);
        else by_promise.resume();
    }

    void destroy() const {
        if constexpr (has_gcc_12_faults) entries()[1](start);
        else by_promise.destroy();
    }

private:
    using entry = void (*)(void*);
    [[nodiscard]] const entry* entries() const { return static_cast<const entry*>(by_promise.address()); }
};

} // namespace sleet::detail
