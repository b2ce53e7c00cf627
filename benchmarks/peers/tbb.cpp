// The workloads on oneTBB's flow graph. A serial node stands for a task.

#include "../contestants.hpp"
#include "../workloads.hpp"

#include <oneapi/tbb/flow_graph.h>

#include <deque>
#include <functional>
#include <memory>
#include <span>

namespace bench::with_tbb {
namespace {

namespace flow = oneapi::tbb::flow;

/// The flow graph copies its messages, so a batch travels by pointer.
template <class T>
using batch = std::shared_ptr<std::vector<T>>;

template <class T>
batch<T> make_batch(std::size_t room) {
    auto made = std::make_shared<std::vector<T>>();
    made->reserve(room);
    return made;
}

/// Sends `make(0)`, `make(step)` and so on, while that is below `count`.
template <class Make>
auto make_source(flow::graph& graph, std::size_t count, std::size_t step, Make make) {
    using message = decltype(make(0));
    return flow::input_node<message>{graph, [=, next = std::size_t{0}](oneapi::tbb::flow_control& control) mutable {
                                         if (next < count) return make(std::exchange(next, next + step));
                                         control.stop();
                                         return message{};
                                     }};
}

template <class Source, class Node>
void run(flow::graph& graph, Source& source, Node& first) {
    flow::make_edge(source, first);
    source.activate();
    graph.wait_for_all();
}

template <class T>
using stages = std::deque<flow::function_node<T>>;

/// Adds a serial node for each of `states`, which calls `body(state, message)`.
template <class T, class State, class Body>
stages<T> make_stages(flow::graph& graph, std::vector<State>& states, Body body) {
    stages<T> nodes;
    for (State& state : states) {
        nodes.emplace_back(graph, flow::serial, [&state, body](const T& message) {
            body(state, message);
            return flow::continue_msg{};
        });
    }
    return nodes;
}

/// Calls `produce(put)`, and sends each `put(index, tuple)` to that node in one batch.
template <class T, class Produce>
void scatter(stages<batch<T>>& nodes, std::size_t expected, Produce produce) {
    std::vector<batch<T>> parts(nodes.size());
    for (batch<T>& part : parts) part = make_batch<T>(expected * 5 / 4 / nodes.size());
    produce([&](std::size_t index, T&& tuple) { parts[index]->push_back(std::move(tuple)); });
    for (std::size_t i = 0; i < nodes.size(); ++i) nodes[i].try_put(parts[i]);
}

std::size_t task_of(std::uint64_t hash, std::size_t tasks) {
    return ((hash * 0x9e3779b97f4a7c15U >> 32U) * tasks) >> 32U;
}

std::size_t task_of(const Word& word, std::size_t tasks) { return task_of(std::hash<std::string>{}(word.text), tasks); }

/// Counters on cache lines of their own.
template <class T>
struct alignas(128) padded : T {};

std::uint64_t word_count_by_tuple(std::size_t count, layout threads) {
    flow::graph graph;
    std::vector<SumTallies> sink(1);
    auto sinks = make_stages<Tally>(graph, sink, [](SumTallies& sum, const Tally& tally) { sum.execute(tally, sum); });
    std::vector<padded<Count>> counts(threads.counts);
    auto counters = make_stages<Word>(graph, counts, [&](Count& counter, Word word) {
        emitter ctx{[&](const Tally& tally) { sinks[0].try_put(tally); }};
        counter.execute(std::move(word), ctx);
    });
    flow::function_node<std::string, flow::continue_msg, flow::rejecting> split{
        graph, threads.splits, [&](const std::string& sentence) {
            emitter ctx{[&](const Word& word) { counters[task_of(word, counters.size())].try_put(word); }};
            Split::execute(sentence, ctx);
            return flow::continue_msg{};
        }};
    auto source = make_source(graph, count, 1, Sentences{});
    run(graph, source, split);
    return sink[0].checksum;
}

std::uint64_t word_count_by_batch(std::size_t count, layout threads, std::size_t size) {
    flow::graph graph;
    std::vector<SumTallies> sink(1);
    auto sinks = make_stages<batch<Tally>>(graph, sink, [](SumTallies& sum, const batch<Tally>& tallies) {
        for (const Tally& tally : *tallies) sum.execute(tally, sum);
    });
    std::vector<padded<Count>> counts(threads.counts);
    auto counters = make_stages<batch<Word>>(graph, counts, [&](Count& counter, const batch<Word>& words) {
        const auto tallies = make_batch<Tally>(words->size());
        emitter ctx{[&](Tally&& tally) { tallies->push_back(std::move(tally)); }};
        for (Word& word : *words) counter.execute(std::move(word), ctx);
        sinks[0].try_put(tallies);
    });
    flow::function_node<batch<std::string>, flow::continue_msg, flow::rejecting> split{
        graph, threads.splits, [&](const batch<std::string>& sentences) {
            scatter<Word>(counters, size * words_per_sentence, [&](auto put) {
                emitter ctx{[&](Word&& word) { put(task_of(word, threads.counts), std::move(word)); }};
                for (const std::string& sentence : *sentences) Split::execute(sentence, ctx);
            });
            return flow::continue_msg{};
        }};
    auto source = make_source(graph, count, size, [count, size, make = Sentences{}](std::size_t first) {
        auto sentences = make_batch<std::string>(size);
        for (std::size_t i = first; i < std::min(first + size, count); ++i) sentences->push_back(make(i));
        return sentences;
    });
    run(graph, source, split);
    return sink[0].checksum;
}

} // namespace

std::uint64_t hop(std::size_t count) {
    flow::graph graph;
    std::vector<Sum> sink(1);
    auto sinks =
        make_stages<std::uint64_t>(graph, sink, [](Sum& sum, std::uint64_t number) { sum.execute(number, sum); });
    auto source = make_source(graph, count, 1, Numbers{});
    run(graph, source, sinks[0]);
    return sink[0].checksum;
}

std::uint64_t pipeline(std::size_t count) {
    flow::graph graph;
    std::vector<SumPairs> sink(1);
    auto sinks = make_stages<Pair>(graph, sink, [](SumPairs& sum, Pair pair) { sum.execute(pair, sum); });
    std::deque<flow::function_node<Pair, Pair>> maps;
    for (std::size_t i = 0; i < 4; ++i) {
        maps.emplace_back(graph, flow::serial, [](Pair pair) { return Scramble::apply(pair); });
        if (i > 0) flow::make_edge(maps[i - 1], maps[i]);
    }
    flow::make_edge(maps.back(), sinks[0]);
    auto source = make_source(graph, count, 1, Pairs{});
    run(graph, source, maps.front());
    return sink[0].checksum;
}

/// A few buffers go round the graph and are changed in place, so nothing is allocated or copied.
std::uint64_t batched_pipeline(std::size_t count, std::size_t batch_size, std::size_t buffers) {
    using block = std::span<Pair>;
    flow::graph graph;
    std::deque<flow::function_node<block, block>> nodes;
    flow::function_node<block> source{graph, flow::serial, [&, next = std::size_t{0}](block pairs) mutable {
                                          pairs = pairs.first(std::min(pairs.size(), count - next));
                                          for (std::size_t i = next; Pair & pair : pairs) pair = Pairs{}(i++);
                                          next += pairs.size();
                                          if (!pairs.empty()) nodes.front().try_put(pairs);
                                          return flow::continue_msg{};
                                      }};
    for (int map = 0; map < 4; ++map) {
        nodes.emplace_back(graph, flow::serial, [](block pairs) {
            Scramble::apply_to(pairs);
            return pairs;
        });
    }
    std::uint64_t checksum = 0;
    nodes.emplace_back(graph, flow::serial, [&](block pairs) {
        checksum += checksum_of_block<SumPairs, Pair>(pairs);
        return pairs;
    });
    for (std::size_t i = 1; i < nodes.size(); ++i) flow::make_edge(nodes[i - 1], nodes[i]);
    flow::make_edge(nodes.back(), source);
    std::vector<Pair> storage(buffers * batch_size);
    for (std::size_t i = 0; i < buffers; ++i) source.try_put(block{storage}.subspan(i * batch_size, batch_size));
    graph.wait_for_all();
    return checksum;
}

std::uint64_t word_count(std::size_t count, layout threads, std::size_t batch_size) {
    return batch_size > 1 ? word_count_by_batch(count, threads, batch_size) : word_count_by_tuple(count, threads);
}

std::uint64_t keyed(std::size_t count, std::size_t tasks, std::size_t batch_size) {
    flow::graph graph;
    const KeyedPairs make;
    std::vector<padded<SumByKey>> sums(tasks);
    auto singles = make_stages<Pair>(graph, sums, [](SumByKey& sum, Pair pair) { sum.execute(pair, sum); });
    auto batches = make_stages<batch<Pair>>(graph, sums, [](SumByKey& sum, const batch<Pair>& pairs) {
        for (const Pair pair : *pairs) sum.execute(pair, sum);
    });
    flow::function_node<std::size_t, flow::continue_msg, flow::rejecting> route{
        graph, flow::serial, [&](std::size_t first) {
            if (batch_size > 1) {
                scatter<Pair>(batches, batch_size, [&](auto put) {
                    for (std::size_t i = first; i < std::min(first + batch_size, count); ++i)
                        put(task_of(make(i).key, tasks), make(i));
                });
            } else {
                singles[task_of(make(first).key, tasks)].try_put(make(first));
            }
            return flow::continue_msg{};
        }};
    auto source = make_source(graph, count, batch_size, [](std::size_t first) { return first; });
    run(graph, source, route);
    std::uint64_t checksum = 0;
    for (const SumByKey& sum : sums) checksum += sum.checksum();
    return checksum;
}

} // namespace bench::with_tbb
