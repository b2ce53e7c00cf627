// The lines of `topology.debug`.
#pragma once

#include <sleet/channel/channel.hpp>
#include <sleet/support/join.hpp>
#include <sleet/support/log.hpp>
#include <sleet/support/text.hpp>
#include <sleet/system/thread.hpp>

#include <cstddef>
#include <string_view>

namespace sleet::detail {

enum class event : unsigned char { emit, execute };

/// `peer` is the other end of the stream, and is empty if that has no subscriber.
[[gnu::cold, gnu::noinline]] inline void trace(event what, std::string_view component, std::size_t task,
                                               std::string_view stream, std::string_view peer, std::size_t peer_task) {
    const bool emits = what == event::emit;
    const decimal peer_index{peer_task};
    log(log_level::debug,
        join({component, " task ", decimal{task}, " on thread ", system::thread_name(),
              emits ? ": emit to " : ": execute from ", peer.empty() ? "nobody" : peer, peer.empty() ? "" : " task ",
              peer.empty() ? std::string_view{} : peer_index, ", stream ", stream}));
}

[[gnu::cold, gnu::noinline]] inline void trace(event what, const channel& by) {
    const channel_kind& kind = by.kind();
    if (kind.stream.empty()) return; // The ackers' own traffic.
    if (what == event::emit) trace(what, kind.source, by.sender().index, kind.stream, kind.target, by.receiver().index);
    else trace(what, kind.target, by.receiver().index, kind.stream, kind.source, by.sender().index);
}

} // namespace sleet::detail
