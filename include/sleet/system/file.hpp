// Files, as far as the standard library cannot wait on them or read them at an offset.
#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace sleet::detail::system {

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_file_error(int code, const char* path) {
    throw std::system_error(code, std::generic_category(), path);
}

/// The size of a regular file, or zero for what must be read in order: a pipe, a device, a file under /proc.
/// Throws for a folder, and for a file that cannot be read.
inline std::uint64_t seekable_size(const char* path) {
    struct stat status{};
    if (::stat(path, &status) != 0 || ::faccessat(AT_FDCWD, path, R_OK, AT_EACCESS) != 0) throw_file_error(errno, path);
    if (S_ISDIR(status.st_mode)) throw_file_error(EISDIR, path);
    return S_ISREG(status.st_mode) ? static_cast<std::uint64_t>(status.st_size) : 0;
}

inline bool is_regular(const char* path) {
    struct stat status{};
    return ::stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/// A file descriptor, for reading. Failures throw a `std::system_error` that names it. Its path must outlive it.
class file {
public:
    file() = default;
    file(const file&) = delete;
    file& operator=(const file&) = delete;
    ~file() { close(); }

    /// Does not wait for a named pipe's writer.
    void open(const char* path) { take(::open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK), path); }

    void open_standard_input() { take(::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input"); }

    /// Closing `writing` makes `reading` readable.
    static void open_pipe(file& reading, file& writing) {
        int ends[2] = {-1, -1};
        if (::pipe2(ends, O_CLOEXEC) != 0) throw_file_error(errno, "pipe");
        reading.take(ends[0], "pipe");
        writing.take(ends[1], "pipe");
    }

    [[gnu::noinline]] void close() {
        if (descriptor_ >= 0) ::close(std::exchange(descriptor_, -1));
    }

    [[nodiscard]] const char* path() const { return path_; }

    /// Whether its path now names another file, which is not empty.
    [[nodiscard]] bool is_replaced() const {
        struct stat opened{};
        struct stat named{};
        return ::fstat(descriptor_, &opened) == 0 && ::stat(path_, &named) == 0 && named.st_size > 0 &&
               (named.st_ino != opened.st_ino || named.st_dev != opened.st_dev);
    }

    /// Returns how many bytes were read: zero at the end of the file.
    [[nodiscard]] std::size_t read_at(std::uint64_t offset, char* into, std::size_t size) const {
        ssize_t result = 0;
        while (!succeeded(result = ::pread(descriptor_, into, size, static_cast<off_t>(offset)))) {}
        return static_cast<std::size_t>(result);
    }

    /// Waits for bytes and reads them in order, as `read_at` does. Returns `cancelled` once `cancel` is readable.
    [[nodiscard]] std::size_t read_unless(const file& cancel, char* into, std::size_t size) const {
        for (;;) {
            pollfd watched[2] = {{cancel.descriptor_, POLLIN, 0}, {descriptor_, POLLIN, 0}};
            if (!succeeded(::poll(watched, 2, -1))) continue;
            if (watched[0].revents != 0) return cancelled;
            if (const ssize_t result = ::read(descriptor_, into, size); succeeded(result))
                return static_cast<std::size_t>(result);
        }
    }

    static constexpr std::size_t cancelled = static_cast<std::size_t>(-1);

private:
    [[gnu::noinline]] void take(int descriptor, const char* path) {
        if (descriptor < 0) throw_file_error(errno, path);
        close();
        descriptor_ = descriptor;
        path_ = path;
    }

    /// False if the call should be repeated.
    [[nodiscard]] bool succeeded(ssize_t result) const {
        if (result < 0 && errno != EINTR && errno != EAGAIN) throw_file_error(errno, path_);
        return result >= 0;
    }

    int descriptor_ = -1;
    const char* path_ = "";
};

} // namespace sleet::detail::system
