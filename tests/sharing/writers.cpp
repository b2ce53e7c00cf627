// Stands in for the thread sanitizer's runtime. It calls no inline function, whose one copy may be instrumented.

#include "writers.hpp"

#include <cstdint>
#include <cstdlib>
#include <cstring>

// NOLINTBEGIN(*-reserved-identifier, cert-dcl*, *-macro-parentheses, *-avoid-c-arrays, *-non-const-parameter,
// *-named-parameter, *-vararg, misc-use-internal-linkage)
namespace {

struct line {
    std::uintptr_t number;
    std::uint64_t threads;
};

constexpr std::size_t capacity = std::size_t{1} << 21U;
constexpr int order = __ATOMIC_SEQ_CST;
line lines[capacity];
bool watching = false;
unsigned threads_seen = 0;

void note(const volatile void* address) {
    if (!__atomic_load_n(&watching, order)) return;
    static thread_local const std::uint64_t self = std::uint64_t{1} << __atomic_fetch_add(&threads_seen, 1, order) % 64;
    const std::uintptr_t number = reinterpret_cast<std::uintptr_t>(address) / 64;
    for (std::size_t at = number * 0x9e3779b97f4a7c15U >> 43U, tries = 0; tries < capacity; ++tries) {
        line& entry = lines[(at + tries) % capacity];
        std::uintptr_t known = 0;
        if (!__atomic_compare_exchange_n(&entry.number, &known, number, false, order, order) && known != number)
            continue;
        __atomic_fetch_or(&entry.threads, self, order);
        return;
    }
    std::abort();
}

void* note_range(void* first, std::size_t size) {
    for (std::size_t at = 0; at < size; at += 64) note(static_cast<char*>(first) + at);
    return first;
}

} // namespace

void writers::watch(bool on) {
    if (on) std::memset(static_cast<void*>(lines), 0, sizeof lines);
    __atomic_store_n(&watching, on, order);
}

std::size_t writers::lines_written_by(int threads) {
    std::size_t count = 0;
    for (const line& entry : lines) count += __builtin_popcountll(entry.threads) >= threads ? 1 : 0;
    return count;
}

#define PLAIN(kind)                                                                                                    \
    void __tsan_read##kind(void*) {}                                                                                   \
    void __tsan_unaligned_read##kind(void*) {}                                                                         \
    void __tsan_write##kind(void* at) { note(at); }                                                                    \
    void __tsan_unaligned_write##kind(void* at) { note(at); }

#define CHANGE(bits, name, builtin)                                                                                    \
    std::uint##bits##_t __tsan_atomic##bits##_##name(std::uint##bits##_t* at, std::uint##bits##_t value, int) {        \
        return note(at), builtin(at, value, order);                                                                    \
    }

#define ATOMIC(bits, T)                                                                                                \
    CHANGE(bits, exchange, __atomic_exchange_n)                                                                        \
    CHANGE(bits, fetch_add, __atomic_fetch_add)                                                                        \
    CHANGE(bits, fetch_sub, __atomic_fetch_sub)                                                                        \
    CHANGE(bits, fetch_or, __atomic_fetch_or)                                                                          \
    T __tsan_atomic##bits##_load(T* at, int) { return __atomic_load_n(at, order); }                                    \
    void __tsan_atomic##bits##_store(T* at, T value, int) { note(at), __atomic_store_n(at, value, order); }            \
    int __tsan_atomic##bits##_compare_exchange_strong(T* at, T* old, T value, int, int) {                              \
        return note(at), __atomic_compare_exchange_n(at, old, value, false, order, order) ? 1 : 0;                     \
    }                                                                                                                  \
    int __tsan_atomic##bits##_compare_exchange_weak(T* at, T* old, T value, int, int) {                                \
        return __tsan_atomic##bits##_compare_exchange_strong(at, old, value, 0, 0);                                    \
    }                                                                                                                  \
    T __tsan_atomic##bits##_compare_exchange_val(T* at, T old, T value, int, int) {                                    \
        return __tsan_atomic##bits##_compare_exchange_strong(at, &old, value, 0, 0), old;                              \
    }

extern "C" {
PLAIN(1)
PLAIN(2)
PLAIN(4)
PLAIN(8) PLAIN(16) ATOMIC(8, std::uint8_t) ATOMIC(32, std::uint32_t) ATOMIC(64, std::uint64_t) void __tsan_init() {}
void __tsan_func_entry(void*) {}
void __tsan_func_exit() {}
void __tsan_atomic_signal_fence(int) {}
void __tsan_vptr_read(void*) {}
void __tsan_vptr_update(void* at, void*) { note(at); }
void __tsan_read_range(void*, std::size_t) {}
void __tsan_write_range(void* at, std::size_t size) { note_range(at, size); }
void* __tsan_memcpy(void* to, const void* from, std::size_t size) {
    return std::memcpy(note_range(to, size), from, size);
}
void* __tsan_memmove(void* to, const void* from, std::size_t size) {
    return std::memmove(note_range(to, size), from, size);
}
void* __tsan_memset(void* to, int byte, std::size_t size) { return std::memset(note_range(to, size), byte, size); }
}
// NOLINTEND(*-reserved-identifier, cert-dcl*, *-macro-parentheses, *-avoid-c-arrays, *-non-const-parameter,
// *-named-parameter, *-vararg, misc-use-internal-linkage)
