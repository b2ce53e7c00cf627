#pragma once

#include <sleet/storm/solo.hpp>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

namespace sleet::detail::storm {

/// Storm's multi-lang protocol for one task, from the handshake until the process exits.
class session {
public:
    session(link& host, const placement& place, solo_design design)
        : host_(&host), place_(&place), graph_(place.topology->graph), design_(std::move(design)),
          is_spout_(graph_.components[place.component].is_spout) {
        host.gathers = !is_spout_;
        const json_value& storms = host.handshake["conf"];
        const json_value& own = storms["topology.subprocess.timeout.secs"];
        patience_ = std::chrono::seconds{
            parse_decimal((own.is == json_value::kind::null ? storms["supervisor.worker.timeout.secs"] : own).text, 0)
                .value_or(30)};
    }

    [[noreturn]] void run() {
        try {
            system::start_thread(
                "sleet", "watch", [](void* self) { static_cast<session*>(self)->watch(); }, this)
                .detach();
            begin();
            for (json_value frame; host_->next(frame, [this] { task_->hurry(); });) {
                if (frame.is == json_value::kind::array) continue; // Task ids, which nobody has asked for.
                if (is_spout_) obey(frame);
                else take(frame);
            }
            // Finishes what it was given, if that takes under a second.
            for (int look = 0; look < 50 && !is_spout_; ++look) {
                const std::uint64_t before = task_->progress();
                std::this_thread::sleep_for(std::chrono::milliseconds{20});
                if (task_->progress() == before && task_->is_idle()) break;
            }
            host_->leave(0);
        } catch (const std::exception& error) {
            host_->leave(1, error.what());
        }
    }

private:
    static constexpr std::string_view sync = R"({"command":"sync"})";

    void begin() {
        std::unique_lock lock{host_->mutex};
        std::unique_ptr<solo> old = std::move(task_);
        lock.unlock();
        old.reset();
        auto fresh = std::make_unique<solo>(*host_, *place_, design_);
        lock.lock();
        task_ = std::move(fresh);
    }

    /// A spout emits whenever it can. Storm reads that as far as the next `sync`, or holds it back by not reading.
    void obey(const json_value& frame) {
        const std::string& command = frame["command"].text;
        if (command == "ack" || command == "fail")
            task_->shared.trees.resolve(frame["id"].text, command == "ack" ? signal::ack : signal::fail);
        else if (command == "next" || command == "activate" || command == "deactivate")
            task_->set_active(command != "deactivate");
        else raise<protocol_error>({"a spout got the unknown command `", printable(command.substr(0, 40)), "`"});
        host_->send(sync);
    }

    void take(const json_value& frame) {
        const std::string& source = frame["comp"].text;
        const std::string& stream = frame["stream"].text;
        if (stream == "__heartbeat") return host_->send(sync);
        if (frame["id"].is != json_value::kind::string) throw protocol_error("a bolt got a frame that is not a tuple");
        if (stream == "__tick" || stream == control_stream) {
            host_->send(ledger::answer_frame(json_string(frame["id"].text), signal::ack));
            return stream == "__tick" ? task_->tick() : take_record(frame);
        }
        const component_shape& self = graph_.components[place_->component];
        for (std::size_t e = self.first_input; e < self.first_input + self.input_count; ++e) {
            if (place_->topology->edges[e].id == stream &&
                graph_.components[graph_.host(graph_.edges[e].source)].name == source)
                return take_tuple(e, frame);
        }
        raise<protocol_error>({"`", self.name, "` has no subscription to `", stream, "` of `", source, "`"});
    }

    [[nodiscard]] std::size_t sender_of(std::size_t edge, const json_value& frame) const {
        return place_->index_of(graph_.edges[edge].source, read_field<std::int64_t>(frame["task"], "task"));
    }

    void take_tuple(std::size_t edge, const json_value& frame) try {
        if (place_->topology->edges[edge].deliver == nullptr) throw protocol_error("it cannot be carried");
        if (task_->has_input_ended()) {
            log(log_level::warning, "a sender has started again after the end, so this task does too");
            begin();
        }
        task_->deliver(edge, sender_of(edge, frame), frame["id"].text, frame["tuple"]);
    } catch (const protocol_error& error) {
        raise<protocol_error>(
            {"a tuple on `", frame["stream"].text, "` of `", frame["comp"].text, "` is wrong: ", error.what()});
    }

    void take_record(const json_value& frame) {
        const auto [component, record, time] = read<std::tuple<std::string, std::string, timestamp>>(frame["tuple"]);
        const std::size_t kind = position(record_names, record);
        if (kind == missing) raise<protocol_error>({"the control record `", printable(record), "` is unknown"});
        const component_shape& self = graph_.components[place_->component];
        for (std::size_t e = self.first_input; e < self.first_input + self.input_count; ++e) {
            if (graph_.edges[e].source_name != component) continue;
            if (record == "watermark" || record == "idle")
                task_->deliver(e, sender_of(e, frame), progress{time, record == "idle"});
            else task_->deliver(e, sender_of(e, frame), static_cast<mark>(kind));
        }
    }

    /// Storm's heartbeats wait behind the tuples, so a bolt also proves unasked that it lives. A task that has been in
    /// one call for as long as Storm would wait is hung, unless it is Storm that holds it up.
    void watch() {
        std::uint64_t before = 0;
        for (instant moved = clock::now();
             !host_->has_hung_up(clock::now() + std::min<duration>(patience_ / 4, std::chrono::seconds{1}));) {
            std::unique_lock lock{host_->mutex};
            if (host_->is_full() ||
                (task_ && (std::exchange(before, task_->progress()) != task_->progress() || !task_->is_running())))
                moved = clock::now();
            if (clock::now() - moved > patience_) {
                lock.unlock();
                host_->leave(1, join({graph_.components[place_->component].name, " task ", decimal{place_->task_index},
                                      " has been in one call for over ", decimal{patience_ / std::chrono::seconds{1}},
                                      " s; wait by co_await, or raise topology.subprocess.timeout.secs"}));
            }
            if (host_->is_full()) continue;
            if (!is_spout_) host_->append(sync);
            if (!task_) continue;
            for (const auto& [what, frame] : task_->shared.standing) host_->append(frame);
        }
        std::this_thread::sleep_for(std::chrono::seconds{1});
        host_->leave(0);
    }

    link* host_;
    const placement* place_;
    graph_shape graph_;
    solo_design design_;
    bool is_spout_;
    duration patience_{};
    std::unique_ptr<solo> task_; ///< Changed under the link's mutex.
};

} // namespace sleet::detail::storm
