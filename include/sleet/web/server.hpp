#pragma once

#include <sleet/calls/call_pool.hpp>
#include <sleet/support/log.hpp>
#include <sleet/system/socket.hpp>
#include <sleet/web/http.hpp>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <list>
#include <memory>
#include <string>
#include <thread>
#include <utility>
#include <variant>
#include <vector>

namespace sleet::detail::http {

/// Serves all its connections on one thread, which waits for none of them.
class server {
public:
    /// A response, or work that makes one and may block. That gets a thread of its own.
    using answer = std::variant<response, std::function<response()>>;

    struct site {
        std::function<answer(const request&)> serve;
        bool own_user_only = false;
        std::function<void()> each_second{};
    };

    server(system::socket listener, site content) : listener_(std::move(listener)), site_(std::move(content)) {
        thread_ = system::start_thread("sleet", "server", [](void* self) { static_cast<server*>(self)->run(); }, this);
    }
    server(const server&) = delete;
    server& operator=(const server&) = delete;

    /// Sends the answers that are under way, for up to a second.
    ~server() {
        closing_ = true;
        wake_.set();
        thread_.join();
    }

private:
    static constexpr std::size_t max_connections = 128;
    static constexpr std::size_t max_working = 16;
    static constexpr std::chrono::seconds time_to_ask{2};
    static constexpr std::chrono::seconds time_to_read{10};

    struct result {
        std::string bytes;
        std::atomic<bool> ready{false}; ///< Sequentially consistent. It hands `bytes` over.
    };

    /// After answering, it reads until the client closes: unread bytes would turn the close into a reset.
    enum class phase : unsigned char { asking, working, answering, lingering, done };

    struct connection {
        system::socket socket;
        instant deadline;
        phase at = phase::asking;
        std::string input{};
        std::shared_ptr<result> output = std::make_shared<result>();
        std::string_view unsent{};
        std::size_t dropped = 0;

        [[nodiscard]] system::interest::kind wants() const {
            if (at == phase::working) return system::interest::nothing;
            return at == phase::answering ? system::interest::writing : system::interest::reading;
        }
    };

    void run() {
        instant give_up = never;
        for (instant second = site_.each_second ? clock::now() : never; clock::now() < give_up;) try {
                if (clock::now() >= second) {
                    second = clock::now() + std::chrono::seconds{1};
                    site_.each_second();
                }
                if (closing_) {
                    give_up = std::min(give_up, clock::now() + std::chrono::seconds{1});
                    std::erase_if(open_, [](const connection& each) {
                        return each.at == phase::asking || each.at == phase::lingering;
                    });
                    if (open_.empty()) return;
                }
                turn(std::min(second, give_up));
            } catch (const std::exception& error) {
                log(log_level::error, join({"the server: ", error.what()}));
                open_.clear();
            }
    }

    void turn(instant deadline) {
        const bool accepts = clock::now() >= accept_after_;
        std::vector<system::interest> watched{
            {wake_, system::interest::reading},
            {listener_, accepts ? system::interest::reading : system::interest::nothing}};
        for (const connection& each : open_) {
            watched.emplace_back(each.socket, each.wants());
            deadline = std::min(deadline, each.deadline);
        }
        system::wait_for(watched, accepts ? deadline : std::min(deadline, accept_after_));
        wake_.reset();
        for (std::size_t i = 2; connection & each : open_) advance(each, watched[i++].is_ready());
        std::erase_if(open_, [](const connection& each) { return each.at == phase::done; });
        if (watched[1].is_ready()) admit();
    }

    /// When there are too many, the oldest that is not waiting for us goes. So none can keep a newcomer out.
    void admit() {
        system::socket fresh = listener_.accept();
        if (!fresh) accept_after_ = clock::now() + std::chrono::milliseconds{50}; // Descriptors may have run out.
        if (!fresh || (site_.own_user_only && !fresh.peer_is_own_user())) return;
        if (open_.size() == max_connections)
            open_.erase(std::ranges::find_if(open_, [](const connection& each) { return each.at != phase::working; }));
        open_.push_back({std::move(fresh), clock::now() + time_to_ask});
    }

    void advance(connection& each, bool ready) {
        if (each.at == phase::asking && ready) read(each);
        if (each.at == phase::working && each.output->ready) begin_answer(each);
        if (clock::now() >= each.deadline) {
            if (each.at == phase::asking) respond(each, {408, "the request took too long\n"});
            else each.at = phase::done;
        }
        if (each.at == phase::answering) {
            if (!each.socket.send(each.unsent)) each.at = phase::done;
            if (!each.unsent.empty()) return;
            each.socket.end_sending();
            each.at = phase::lingering;
            each.deadline = clock::now() + std::chrono::milliseconds{500};
            each.output.reset();
        } else if (each.at == phase::lingering && ready) {
            each.input.clear();
            const bool open = each.socket.receive(each.input);
            each.dropped += each.input.size();
            if (!open || each.dropped > max_body * 64) each.at = phase::done;
        }
    }

    void read(connection& each) {
        const bool open = each.socket.receive(each.input);
        request asked;
        const int status = parse(each.input, asked);
        if (status == 0 && !open) each.at = phase::done;
        if (status == 0) return;
        if (status != 200)
            return respond(each, {status, status == 413 || status == 431 ? "the request is too large\n"
                                                                         : "the request is malformed\n"});
        answer made = site_.serve(asked);
        if (const auto* const now = std::get_if<response>(&made)) return respond(each, *now);
        if (std::ranges::count(open_, phase::working, &connection::at) == max_working)
            return respond(each, {503, "too many commands are under way\n"});
        each.at = phase::working;
        each.deadline = never;
        workers_.submit(
            [this, work = std::get<1>(std::move(made)), output = each.output] {
                try {
                    output->bytes = work().bytes();
                } catch (const std::invalid_argument& error) {
                    output->bytes = response{400, join({error.what(), "\n"})}.bytes();
                } catch (const std::exception& error) {
                    output->bytes = response{500, join({error.what(), "\n"})}.bytes();
                }
                output->ready = true;
                wake_.set();
            },
            [] { return true; }, max_working, "sleet");
    }

    static void respond(connection& each, const response& made) {
        each.output->bytes = made.bytes();
        begin_answer(each);
    }

    static void begin_answer(connection& each) {
        each.at = phase::answering;
        each.unsent = each.output->bytes;
        each.deadline = clock::now() + time_to_read;
    }

    system::socket listener_;
    site site_;
    system::event wake_;
    std::atomic<bool> closing_{false}; ///< Sequentially consistent: it is set once.
    std::list<connection> open_;       ///< Oldest first.
    instant accept_after_;
    call_pool workers_;
    std::thread thread_;
};

} // namespace sleet::detail::http
