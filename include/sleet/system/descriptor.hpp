// File descriptors, and waiting on several. The core never includes this.
#pragma once

#include <sleet/support/clock.hpp>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <poll.h>
#include <sys/eventfd.h>
#include <unistd.h>

namespace sleet::detail::system {

class descriptor {
public:
    descriptor() = default;
    /// Throws if `number` is a failure.
    descriptor(int number, std::string_view what) : number_(number) { check(number, what); }
    descriptor(descriptor&& other) noexcept : number_(std::exchange(other.number_, -1)) {}
    descriptor& operator=(descriptor other) noexcept {
        std::swap(number_, other.number_);
        return *this;
    }
    ~descriptor() {
        if (number_ >= 0) ::close(number_);
    }

    [[nodiscard]] int number() const { return number_; }
    explicit operator bool() const { return number_ >= 0; }

    static void check(long result, std::string_view what) {
        if (result < 0) throw std::system_error(errno, std::generic_category(), std::string{what});
    }

protected:
    int number_ = -1;
};

/// Makes a `wait_for` return, from any thread.
class event : public descriptor {
public:
    event() : descriptor(::eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "eventfd") {}
    void set() const { ::eventfd_write(number_, 1); }
    void reset() const {
        eventfd_t count = 0;
        ::eventfd_read(number_, &count);
    }
};

struct interest : pollfd {
    enum kind : unsigned char { nothing = 0, reading = POLLIN, writing = POLLOUT, hang_up = POLLHUP };
    interest(const descriptor& in, kind wanted) : pollfd{wanted == nothing ? -1 : in.number(), wanted, 0} {}
    [[nodiscard]] bool is_ready() const { return revents != 0; }
};

/// May return early.
inline void wait_for(std::span<interest> any, instant deadline) {
    const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - std::min(deadline, clock::now()));
    ::poll(any.data(), any.size(),
           deadline == never ? -1 : static_cast<int>(std::min<std::int64_t>(left.count(), 3'600'000)));
}

} // namespace sleet::detail::system
