#pragma once

#include <sleet/support/list.hpp>
#include <sleet/tracking/lineage.hpp>

#include <cstddef>
#include <cstdint>

namespace sleet::detail {

/// Follows each tree in one entry, whatever its size, and says once how it ended.
///
/// Messages may come in any order. The entry of a slot is taken over by the first message of a later generation, and
/// ignores earlier ones, so nothing needs to expire.
class tree_table {
public:
    /// `answer(spout, verdict)` is for the spout that opened the tree. `spoils()` may turn an ack into a fail.
    template <class Answer, class Spoils>
    [[gnu::always_inline]] void read(std::size_t row, const ack_message& message, Answer answer, Spoils spoils) {
        if (row >= trees_.size()) [[unlikely]]
            trees_.resize(row + 1);
        tree& known = trees_[row];
        const auto say = [&](signal says) {
            answer(std::size_t{known.spout}, ack_message{known.root, 0, known.entry, 0, says});
        };
        if (message.root > known.root) known = {message.root};
        if (message.root < known.root || known.answered) return;
        if (message.says == signal::open) {
            known.entry = message.entry;
            known.spout = message.spout;
            known.opened = true;
        } else if (message.says == signal::extend) {
            if (known.opened) say(signal::extend);
            return;
        } else if (message.says == signal::fail || spoils()) {
            known.failed = true;
        }
        known.edges ^= message.edges;
        if (!known.opened || (known.edges != 0 && !known.failed)) return;
        known.answered = true;
        say(known.failed ? signal::fail : signal::ack);
    }

private:
    struct tree {
        root_id root{};
        std::uint64_t edges = 0;
        std::uint32_t entry = 0;
        std::uint32_t spout : 24 = 0;
        bool opened : 1 = false;
        bool failed : 1 = false;
        bool answered : 1 = false;
    };

    list<tree> trees_;
};

} // namespace sleet::detail
