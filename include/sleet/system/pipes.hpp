// The standard streams of a process whose parent talks to it through them. The core never includes this.
#pragma once

#include <sleet/system/descriptor.hpp>

#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <string>
#include <string_view>

#include <fcntl.h>
#include <unistd.h>

namespace sleet::detail::system {

/// Takes the three streams for itself. The rest of the process reads nothing, and writes into `printed`.
struct parent_pipes {
    descriptor input = keep(STDIN_FILENO);
    descriptor output = keep(STDOUT_FILENO);
    descriptor errors = keep(STDERR_FILENO);
    descriptor printed;

    parent_pipes() {
        int ends[2] = {-1, -1};
        descriptor::check(::pipe2(ends, O_CLOEXEC), "pipe");
        printed = {ends[0], "pipe"};
        const descriptor writing{ends[1], "pipe"};
        ::dup2(descriptor{::open("/dev/null", O_RDONLY | O_CLOEXEC), "/dev/null"}.number(), STDIN_FILENO);
        ::dup2(writing.number(), STDOUT_FILENO);
        ::dup2(writing.number(), STDERR_FILENO);
        (void)std::setvbuf(stdout, nullptr, _IOLBF, BUFSIZ);
        (void)std::signal(SIGPIPE, SIG_IGN);
    }

private:
    static descriptor keep(int stream) { return {::fcntl(stream, F_DUPFD_CLOEXEC, 3), "a standard stream"}; }
};

/// Waits for bytes, and appends them. False at the end.
inline bool read_some(const descriptor& from, std::string& into) {
    char bytes[1U << 16U];
    ssize_t size = 0;
    while ((size = ::read(from.number(), bytes, sizeof bytes)) < 0 && errno == EINTR) {}
    if (size > 0) into.append(bytes, static_cast<std::size_t>(size));
    return size > 0;
}

/// False if nobody reads any more.
inline bool write_all(const descriptor& to, std::string_view bytes) {
    while (!bytes.empty()) {
        const ssize_t size = ::write(to.number(), bytes.data(), bytes.size());
        if (size < 0 && errno != EINTR) return false;
        if (size > 0) bytes.remove_prefix(static_cast<std::size_t>(size));
    }
    return true;
}

inline int process_id() { return ::getpid(); }

} // namespace sleet::detail::system
