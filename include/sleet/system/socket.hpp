// Stream sockets: TCP for the page, and Linux's abstract names for the command line. Those need no file, so a job that
// crashes leaves nothing behind. The core never includes this.
#pragma once

#include <sleet/support/join.hpp>
#include <sleet/system/descriptor.hpp>

#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <fstream>
#include <memory>
#include <set>
#include <stdexcept>
#include <string>
#include <string_view>

#include <arpa/inet.h>
#include <netdb.h>
#include <netinet/in.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

namespace sleet::detail::system {

inline unsigned user_id() { return ::geteuid(); }

inline bool is_ip_address(const std::string& text) {
    in6_addr address{};
    return ::inet_pton(AF_INET, text.c_str(), &address) == 1 || ::inet_pton(AF_INET6, text.c_str(), &address) == 1;
}

/// No call on one blocks.
class socket : public descriptor {
public:
    socket() = default;

    /// `address` is numeric. Port 0 takes any that is free.
    static socket listen_on(const std::string& address, std::uint16_t port) {
        const std::string what = join({"cannot listen on ", address, " port ", std::to_string(port)});
        addrinfo hints{};
        hints.ai_flags = AI_NUMERICHOST;
        addrinfo* found = nullptr;
        if (::getaddrinfo(address.c_str(), std::to_string(port).c_str(), &hints, &found) != 0)
            throw std::invalid_argument(what + ": that is not an IP address");
        const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owned{found, ::freeaddrinfo};
        socket made{found->ai_family};
        const int on = 1;
        ::setsockopt(made.number_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
        check(::bind(made.number_, found->ai_addr, found->ai_addrlen), what);
        check(::listen(made.number_, SOMAXCONN), what);
        return made;
    }

    /// Closed if the name is in use.
    static socket listen_as(std::string_view name) {
        socket made{AF_UNIX};
        const int result = at_name(name, made, ::bind);
        if (result < 0 && errno == EADDRINUSE) return {};
        check(result < 0 ? result : ::listen(made.number_, SOMAXCONN), "cannot listen for commands");
        return made;
    }

    /// Closed if nobody listens there.
    static socket connect_to_name(std::string_view name) {
        socket made{AF_UNIX};
        const int result = at_name(name, made, ::connect);
        if (result < 0 && errno == ECONNREFUSED) return {};
        check(result, "cannot reach the job");
        return made;
    }

    /// What follows `prefix` in each name that is bound.
    static std::set<std::string> names_under(const std::string& prefix) {
        std::set<std::string> names;
        std::ifstream table{"/proc/net/unix"};
        if (!table) check(-1, "/proc/net/unix");
        for (std::string line; std::getline(table, line);) {
            if (const std::size_t at = line.find(" @" + prefix); at != std::string::npos)
                names.insert(line.substr(at + 2 + prefix.size()));
        }
        return names;
    }

    /// Closed if there is none to be had.
    [[nodiscard]] socket accept() const {
        socket made;
        made.number_ = ::accept4(number_, nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK);
        return made;
    }

    [[nodiscard]] std::uint16_t port() const {
        sockaddr_in6 bound{}; // Both families have the port in one place.
        socklen_t size = sizeof bound;
        ::getsockname(number_, reinterpret_cast<sockaddr*>(&bound), &size);
        return ntohs(bound.sin6_port);
    }

    /// For a name: whether the other end is a process of this user.
    [[nodiscard]] bool peer_is_own_user() const {
        ucred peer{};
        socklen_t size = sizeof peer;
        return ::getsockopt(number_, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && peer.uid == user_id();
    }

    /// Appends what has arrived. False once nothing more will.
    bool receive(std::string& into) const {
        std::array<char, 16'384> bytes; // NOLINT(*-member-init)
        const ssize_t size = ::recv(number_, bytes.data(), bytes.size(), 0);
        if (size > 0) into.append(bytes.data(), static_cast<std::size_t>(size));
        return size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR));
    }

    /// Removes what it sends. False if nothing can be.
    bool send(std::string_view& bytes) const {
        const ssize_t size = ::send(number_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
        if (size > 0) bytes.remove_prefix(static_cast<std::size_t>(size));
        return size >= 0 || errno == EAGAIN || errno == EINTR;
    }

    void end_sending() const { ::shutdown(number_, SHUT_WR); }

private:
    explicit socket(int family)
        : descriptor(::socket(family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0), "socket") {}

    static int at_name(std::string_view name, const socket& end, int (*call)(int, const sockaddr*, socklen_t)) {
        sockaddr_un address{};
        address.sun_family = AF_UNIX;
        const std::size_t size = name.copy(&address.sun_path[1], sizeof address.sun_path - 1);
        return call(end.number_, reinterpret_cast<const sockaddr*>(&address),
                    static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + size));
    }
};

} // namespace sleet::detail::system
