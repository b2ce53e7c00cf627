// What both harnesses stand on: a simulation of one component, with a recorder chained to each of its streams.
#pragma once

#include <sleet/grouping/unkeyed.hpp>
#include <sleet/job.hpp>
#include <sleet/testing/simulated_crew.hpp>
#include <sleet/tracking/held.hpp>

#include <chrono>
#include <cstddef>
#include <memory>
#include <utility>
#include <vector>

namespace sleet::detail {

/// As `chained`, but it takes direct emits too, and hands the simulation control after each tuple.
struct recorded : chained {};

template <class Graph, std::size_t Edge>
class outlet<Graph, Edge, recorded> : public outlet<Graph, Edge, chained> {
public:
    static constexpr bool is_direct = true;

    using outlet<Graph, Edge, chained>::outlet;

    template <class Value>
    void send(auto& task, Value&& value) {
        task.calls.interrupt();
        outlet<Graph, Edge, chained>::send(task, std::forward<Value>(value));
    }

    template <class Tuple>
    void send_block(auto& task, std::span<Tuple> block) {
        for (Tuple& each : block) send(task, static_cast<passed<Tuple>>(each));
    }

    template <class Value>
    void send_to(auto& task, std::size_t index, Value&& value) {
        using type = typename Graph::template component<Graph::edges[Edge].target>;
        static_cast<type*>(task.template member<Graph::edges[Edge].target>().object)->targets.push_back(index);
        send(task, std::forward<Value>(value));
    }
};

struct recording {
    std::vector<std::size_t> targets;
    std::vector<held> handles;
    std::size_t count = 0;
};

template <class Tuple, bool Holds>
struct recorder : recording {
    std::vector<Tuple> tuples;

    void execute(Tuple tuple, auto& ctx) {
        tuples.push_back(std::move(tuple));
        if (Holds) handles.push_back(ctx.hold());
        ++count;
    }
};

template <class Component, std::size_t Stream>
constexpr auto stream_name() {
    constexpr std::string_view id = output_of<Component>::names[Stream];
    return name<id.size() + 1>{id};
}

template <name Stream>
constexpr auto recorder_name() {
    name<sizeof Stream.text + 1> id{std::string_view{">"}};
    for (std::size_t i = 0; i < sizeof Stream.text; ++i) id.text[i + 1] = Stream.text[i];
    return id;
}

template <class Component, bool Holds, class Streams, class... Declarations>
struct recorded_topology;

template <class Component, bool Holds, std::size_t... Streams, class... Declarations>
struct recorded_topology<Component, Holds, std::index_sequence<Streams...>, Declarations...> {
    using type = topology<Declarations..., bolt<recorder_name<stream_name<Component, Streams>()>(),
                                                recorder<nth<Streams, typename output_of<Component>::tuples>, Holds>,
                                                from<"subject", recorded, stream_name<Component, Streams>()>>...>;
};

/// `Subject` declares the component under the name "subject". With `Holds`, what it emits stays unacked.
template <class Component, bool Holds, class Subject, class... Others>
class rig {
    static constexpr std::size_t stream_count = output_of<Component>::names.size();
    using graph_type =
        typename recorded_topology<Component, Holds, std::make_index_sequence<stream_count>, Subject, Others...>::type;

public:
    /// Throws `std::logic_error` while it waits for a restart.
    Component& component() { return object<"subject">(); }

    /// All that was emitted to a stream, in order. You may clear it.
    template <name Stream = default_stream>
    auto& emitted() {
        return object<recorder_name<Stream>()>().tuples;
    }

    /// The task index of each `emit_direct` to a stream.
    template <name Stream = default_stream>
    const std::vector<std::size_t>& targets() {
        return object<recorder_name<Stream>()>().targets;
    }

    /// Moves the clock, which stands still otherwise. Ticks, sleeps and timeouts happen at their times on the way.
    template <class Rep, class Period>
    void advance(std::chrono::duration<Rep, Period> span) {
        crew_->run(crew_->time() + bounded(span), [] { return false; });
    }

protected:
    template <class... Arguments>
    explicit rig(const config& given, const Arguments&... arguments)
        : crew_(launch<graph_type, simulated_crew>({{.stalls = 0, .rebalances = 0}, false}, given,
                                                   with<"subject">(arguments...))) {}

    simulated_crew& driver() { return *crew_; }

    void settle() { advance(duration::zero()); }

    void run_to_end() {
        crew_->run(never, [] { return false; });
    }

    template <name Name>
    auto& object() {
        constexpr std::size_t index = graph_type::graph::shape.find(Name);
        if constexpr (index == missing)
            SLEET_REFUSE("the harness has no stream or input [name]; correct the name", Name);
        void* const built = crew_->parts().stages(index)[0]->object;
        if (built == nullptr) throw std::logic_error("the component is not built");
        return *static_cast<typename graph_type::graph::template component<index>*>(built);
    }

    [[nodiscard]] std::size_t emit_count() { return count_emits(std::make_index_sequence<stream_count>{}); }

private:
    template <std::size_t... Streams>
    std::size_t count_emits(std::index_sequence<Streams...> /*streams*/) {
        return (0 + ... + object<recorder_name<stream_name<Component, Streams>()>()>().count);
    }

    std::unique_ptr<simulated_crew> crew_;
};

} // namespace sleet::detail
