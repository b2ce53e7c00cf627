#pragma once

#include <sleet/component/basic_context.hpp>
#include <sleet/graph/declarations.hpp>

#include <cstdint>
#include <utility>

namespace sleet::detail {

/// Counts an operator's late tuples, and emits them to "late". If nobody reads that, it says so in the log.
class late_tuples {
public:
    [[nodiscard]] std::uint64_t late_count() const { return count_; }

protected:
    template <name Stream = "late", class Context, class Tuple>
    [[gnu::noinline]] void divert(Tuple&& tuple, Context& ctx) {
        ++count_;
        if constexpr (Context::template may_be_read<Stream>) ctx.emit(to<Stream>, std::forward<Tuple>(tuple));
        if (!Context::template has_subscriber<Stream> && dropped_++ == 0) {
            warn(ctx, join({"is dropping late tuples; allow a longer lag, or subscribe to its stream `", Stream, "`"}));
        }
    }

    void report_late(const basic_context& ctx) const {
        if (dropped_ > 1) warn(ctx, join({"dropped ", decimal{dropped_}, " late tuples"}));
    }

private:
    [[gnu::cold]] static void warn(const basic_context& ctx, std::string_view what) {
        log(log_level::warning, join({ctx.component(), " task ", decimal{ctx.task_index()}, " ", what}));
    }

    std::uint64_t count_ = 0;
    std::uint64_t dropped_ = 0;
};

} // namespace sleet::detail
