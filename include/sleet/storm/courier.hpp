// The way out of a task that is a process: its emits and control records become frames.
#pragma once

#include <sleet/metrics/meters.hpp>
#include <sleet/storm/ledger.hpp>
#include <sleet/storm/placement.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

namespace sleet::detail::storm {

inline constexpr std::string_view record_names[] = {"watermark", "unblock", "at_cap",
                                                    "flush",     "end",     "idle"}; ///< By `mark`, and one more.

/// What the stages of the task share.
struct dispatch {
    link* host;
    const placement* place;
    ledger trees;
    tally calls; ///< Shows that the task is alive.
    /// The latest control records, by component and by whether they are marks. Guarded by the link's mutex.
    std::map<std::pair<std::string_view, bool>, std::string> standing;

    dispatch(link& to, const placement& at) : host(&to), place(&at), trees(to) {}

    /// Set only while the task is being built.
    static inline dispatch* current = nullptr;
};

/// A stage's meter on Storm.
class courier {
public:
    template <class Tracker>
    courier(const site& /*at*/, std::size_t component, [[maybe_unused]] Tracker& anchors)
        : shared_(dispatch::current), component_(component) {
        if constexpr (std::is_same_v<Tracker, tracker>) anchors_ = &anchors;
        for (const stream_outline& stream : topology().streams[component])
            openings_.push_back(shared_->place->is_read(stream.id) ? opening(stream.id) : "");
    }

    /// To the subscribers that Storm routes.
    template <class Tuple>
    void publish(std::size_t stream, const Tuple& tuple) {
        if (!openings_[stream].empty()) ship(openings_[stream], tuple);
    }

    template <class Tuple>
    void ship(std::string_view start, [[maybe_unused]] const Tuple& tuple) {
        if constexpr (carried<Tuple>) write_tuple((frame_ = start) += R"(,"tuple":)", tuple);
        else raise<std::logic_error>({"`", spelling<Tuple>, "` cannot be carried between processes"});
        post();
    }

    static std::string opening(std::string_view stream) {
        return R"({"command":"emit","need_task_ids":false,"stream":)" + json_string(stream);
    }

    void send(mark record) { control(record_names[static_cast<std::size_t>(record)], 0, record >= mark::flush, true); }
    void announce(progress reached) { control(reached.idle ? "idle" : "watermark", reached.time.count(), true, false); }

    void emits(std::size_t /*count*/ = 1) { shared_->calls.bump(); }
    void leave(std::size_t /*count*/) { shared_->calls.bump(); }
    void release() { shared_->calls.bump(); }
    void hears(pending_roots::verdict /*outcome*/) { shared_->calls.bump(); }
    // Storm keeps the metrics.
    static void enter(std::size_t /*count*/) {}
    static void take() {}
    static void fails(const auto& /*anchors*/) {}
    static void roots(std::uint32_t /*entry*/) {}
    static void completes(std::uint32_t /*entry*/, pending_roots::verdict /*outcome*/) {}

private:
    [[nodiscard]] const outline& topology() const { return *shared_->place->topology; }

    void post() {
        if (frame_.size() > link::max_frame - 4096) throw std::length_error("a tuple is larger than 64 MiB as JSON");
        std::unique_lock lock{shared_->host->mutex};
        shared_->host->wait_for_room(lock);
        if (anchors_ != nullptr) shared_->trees.trace(*anchors_, frame_);
        shared_->host->append(frame_ += '}');
    }

    /// What `stands` is repeated, for receivers that Storm has restarted.
    void control(std::string_view record, std::int64_t time, bool stands, bool is_mark) {
        const graph_shape graph = topology().graph;
        bool leaves_process = false;
        for (const edge_shape& edge : graph.edges)
            leaves_process |= edge.source == component_ && edge.how != delivery::chained;
        if (!leaves_process || !shared_->place->is_read(control_stream)) return;
        const std::string_view name = graph.components[component_].name;
        const std::string frame =
            join({opening(control_stream), R"(,"tuple":)", json{std::vector<json>{name, record, time}}.text, "}"});
        std::unique_lock lock{shared_->host->mutex};
        shared_->host->wait_for_room(lock);
        shared_->host->append(frame);
        if (stands) shared_->standing[{name, is_mark}] = frame;
    }

    dispatch* shared_;
    std::size_t component_;
    tracker* anchors_ = nullptr;
    std::vector<std::string> openings_; ///< For each stream: the start of its frames, or nothing if nobody reads it.
    std::string frame_;
};

template <class Graph>
struct remote_graph : Graph {
    static constexpr bool is_metered = true;
    static constexpr bool is_remote = true;
    using meter = courier;
};

} // namespace sleet::detail::storm

namespace sleet::detail {

/// Each lane is the start of a direct emit to one task, or nothing if Storm routes the edge.
template <class Graph, std::size_t Edge>
class lanes<storm::remote_graph<Graph>, Edge> {
public:
    explicit lanes(const site& at) : lanes_(at.parts->layout().components()[Graph::edges[Edge].target].tasks) {
        const storm::placement& place = *storm::dispatch::current->place;
        const std::span<const std::int64_t> ids = place.ids_of(Graph::edges[Edge].target);
        for (std::size_t i = 0; place.topology->is_direct(Edge) && i < ids.size(); ++i) {
            // Storm casts the id to a Long, which its parser makes only of a large number, and then narrows it.
            lanes_[i] = join({storm::courier::opening(place.topology->edges[Edge].id), R"(,"task":)",
                              decimal{ids[i] + (std::int64_t{1} << 32U)}});
        }
    }

    [[nodiscard]] std::size_t size() const { return lanes_.size(); }
    [[nodiscard]] const std::string* only() const { return size() == 1 ? lanes_.data() : nullptr; }

    [[nodiscard]] const std::string& operator[](std::size_t index) const {
        if (index >= size()) throw_no_such_task(Graph::components[Graph::edges[Edge].target].name, index, size());
        return lanes_[index];
    }

    void send_to(auto& task, std::size_t index, const auto& tuple) { deliver(task, (*this)[index], tuple); }

    static void deliver(auto& task, const std::string& lane, const auto& tuple) {
        if (!lane.empty()) task.template member<Graph::edges[Edge].source>().meter().ship(lane, tuple);
    }

    void prepare(const route& /*route*/) {}

private:
    std::vector<std::string> lanes_;
};

} // namespace sleet::detail
