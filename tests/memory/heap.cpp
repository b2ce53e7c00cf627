#include "heap.hpp"

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <new>

#include <malloc.h>

namespace {

std::atomic<std::size_t> count;
std::atomic<std::size_t> in_use;
std::atomic<std::size_t> peak;

} // namespace

std::size_t heap::allocations() { return count; }
std::size_t heap::take_peak() { return peak.exchange(in_use); }

void* operator new(std::size_t size, std::align_val_t alignment) {
    void* memory = nullptr;
    if (posix_memalign(&memory, std::max(sizeof memory, static_cast<std::size_t>(alignment)), size) != 0)
        throw std::bad_alloc{};
    ++count;
    const std::size_t now = in_use += malloc_usable_size(memory);
    for (std::size_t most = peak; now > most && !peak.compare_exchange_weak(most, now);) {}
    return memory;
}

void* operator new(std::size_t size) { return operator new(size, std::align_val_t{alignof(std::max_align_t)}); }

void operator delete(void* memory) noexcept {
    in_use -= malloc_usable_size(memory);
    std::free(memory);
}

void operator delete(void* memory, std::size_t /*size*/) noexcept { operator delete(memory); }
void operator delete(void* memory, std::align_val_t /*alignment*/) noexcept { operator delete(memory); }
void operator delete(void* memory, std::size_t /*size*/, std::align_val_t /*alignment*/) noexcept {
    operator delete(memory);
}
