#pragma once

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <system_error>
#include <utility>

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace sleet::detail::system {

[[noreturn]] inline void throw_file_error(int code, const std::string& path) {
    throw std::system_error(code, std::generic_category(), path);
}

/// The size of a regular file, or nothing for what must be read in order: a pipe, a device, a file under /proc.
/// Throws for a folder, and for a file that cannot be read.
inline std::optional<std::uint64_t> seekable_size(const std::string& path) {
    struct stat status{};
    if (::stat(path.c_str(), &status) != 0 || ::faccessat(AT_FDCWD, path.c_str(), R_OK, AT_EACCESS) != 0) {
        throw_file_error(errno, path);
    }
    if (S_ISDIR(status.st_mode)) throw_file_error(EISDIR, path);
    if (!S_ISREG(status.st_mode) || status.st_size == 0) return std::nullopt;
    return status.st_size;
}

/// An open file descriptor. Failures throw a `std::system_error` that names it.
class file {
public:
    /// Does not wait for a named pipe's writer.
    static file open(const std::string& path) {
        return {::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK), path};
    }

    static file standard_input() { return {::fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0), "standard input"}; }

    /// The reading and the writing end.
    static std::pair<file, file> pipe() {
        std::array ends{-1, -1};
        if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_file_error(errno, "pipe");
        return {file{ends[0], "pipe"}, file{ends[1], "pipe"}};
    }

    file(file&& other) noexcept : descriptor_(std::exchange(other.descriptor_, -1)), path_(std::move(other.path_)) {}
    file& operator=(file&&) = delete;
    ~file() {
        if (descriptor_ >= 0) ::close(descriptor_);
    }

    [[nodiscard]] const std::string& path() const { return path_; }

    /// Returns how many bytes were read: zero at the end of the file.
    [[nodiscard]] std::size_t read_at(std::uint64_t offset, std::span<char> into) const {
        for (;;) {
            const auto result = ::pread(descriptor_, into.data(), into.size(), static_cast<off_t>(offset));
            if (succeeded(result)) return static_cast<std::size_t>(result);
        }
    }

    /// Waits for bytes, as `read_at` but in order. Returns nothing once `cancel` is readable.
    [[nodiscard]] std::optional<std::size_t> read_unless(const file& cancel, std::span<char> into) const {
        for (;;) {
            std::array watched{pollfd{cancel.descriptor_, POLLIN, 0}, pollfd{descriptor_, POLLIN, 0}};
            if (!succeeded(::poll(watched.data(), watched.size(), -1))) continue;
            if (watched[0].revents != 0) return std::nullopt;
            const auto result = ::read(descriptor_, into.data(), into.size());
            if (succeeded(result)) return static_cast<std::size_t>(result);
        }
    }

    /// Makes a pipe's other end readable for good.
    void hang_up() const {
        while (::write(descriptor_, "", 1) < 0 && errno == EINTR) {}
    }

private:
    file(int descriptor, std::string_view path) : descriptor_(descriptor) {
        const int code = errno;
        path_ = path;
        if (descriptor < 0) throw_file_error(code, path_);
    }

    /// False if the call should be repeated.
    [[nodiscard]] bool succeeded(ssize_t result) const {
        if (result < 0 && errno != EINTR && errno != EAGAIN) throw_file_error(errno, path_);
        return result >= 0;
    }

    int descriptor_;
    std::string path_;
};

} // namespace sleet::detail::system
