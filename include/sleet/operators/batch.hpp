#pragma once

#include <sleet/state/clocks.hpp>
#include <sleet/state/holdings.hpp>

#include <chrono>
#include <cstddef>
#include <stdexcept>
#include <utility>
#include <variant>
#include <vector>

namespace sleet {

/// Emits a `std::vector` of its inputs when it has `Size` of them, or the first has waited for `Patience`. They are
/// acked when the batch is, so a sink that writes it is all that a user adds.
template <class Tuple, std::size_t Size, period Patience>
class batch {
public:
    using output = std::vector<Tuple>;

    explicit batch(std::size_t size = Size, std::chrono::nanoseconds patience = Patience.span())
        : size_(size), patience_(detail::bounded(patience)) {
        if (size == 0) throw std::invalid_argument("a batch needs a size of at least 1");
    }

    void execute(Tuple&& input, auto& ctx) {
        if (items_.empty()) [[unlikely]]
            begin(ctx);
        items_.push_back(std::move(input));
        inputs_.hold([] { return std::monostate{}; }, ctx);
        if (items_.size() == size_ || ctx.flushed()) flush(ctx);
    }

    void on_timer(auto& ctx) {
        inputs_.on_timer(ctx);
        if (ctx.now() >= deadline_) flush(ctx);
        else ctx.set_timer(deadline_);
    }

    void unblock(auto& ctx) { flush(ctx); }

    void flush(auto& ctx) {
        if (items_.empty()) return;
        deadline_ = detail::never;
        last_size_ = items_.size();
        ctx.hold_watermark();
        inputs_.release([] { return std::monostate{}; }, ctx, [&] { ctx.emit(std::exchange(items_, {})); });
    }

private:
    void begin(auto& ctx) {
        items_.reserve(last_size_);
        ctx.hold_watermark(ctx.watermark());
        ctx.set_timer(deadline_ = ctx.coarse_now() + patience_);
    }

    std::size_t size_;
    detail::duration patience_;
    std::size_t last_size_ = 0;
    detail::instant deadline_ = detail::never;
    output items_;
    detail::holdings<std::monostate> inputs_;
};

} // namespace sleet
