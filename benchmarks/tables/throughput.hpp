// The races: who runs, on how many inputs, and what sleet aims for.
#pragma once

#include "../contestants.hpp"
#include "../harness/chart.hpp"
#include "../harness/race.hpp"
#include "../harness/table.hpp"
#include "../peers/external.hpp"

#include <set>
#include <string>
#include <vector>

namespace bench {
namespace races {

using std::size_t;
using program = decltype(contestant::run);

#ifdef SLEET_BENCH_TBB
// The batch sizes are the best of a search.
inline const program tbb_hop = with_tbb::hop;
inline const program tbb_pipeline = with_tbb::pipeline;
inline const program tbb_batched_pipeline = [](size_t n) { return with_tbb::batched_pipeline(n, 16'384, 2); };
inline program tbb_word_count(layout threads, bool batched) {
    return [=](size_t n) { return with_tbb::word_count(n, threads, batched ? 2048 : 1); };
}
inline program tbb_keyed(size_t tasks, bool batched) {
    return [=](size_t n) { return with_tbb::keyed(n, tasks, batched ? 32'768 : 1); };
}
#else
inline const program tbb_hop, tbb_pipeline, tbb_batched_pipeline;
inline program tbb_word_count(layout /*threads*/, bool /*batched*/) { return {}; }
inline program tbb_keyed(size_t /*tasks*/, bool /*batched*/) { return {}; }
#endif

inline constexpr layout usual{1, 2, 2};

inline std::uint64_t keyed_loop(size_t count) { return reference::keyed_loop(count); }
inline std::uint64_t combined_keyed(size_t count) { return with_sleet::combined_keyed(count); }

inline program sleet_word_count(layout threads, decltype(with_sleet::word_count)* run = with_sleet::word_count) {
    return [=](size_t n) { return run(n, threads); };
}
inline program sleet_keyed(size_t tasks) {
    return [=](size_t n) { return with_sleet::keyed(n, tasks); };
}

inline workload of_words(std::string name, std::vector<contestant> contestants, size_t rounds = 9) {
    return {std::move(name), reference::word_count_loop, std::move(contestants), words_per_sentence, 1, rounds};
}

inline workload word_count(layout threads) {
    using std::to_string;
    return of_words("word count " + to_string(threads.spouts) + "/" + to_string(threads.splits) + "/" +
                        to_string(threads.counts) + "/1",
                    {{"sleet", million, sleet_word_count(threads)},
                     {"loop", million, reference::word_count_loop, 0.8, 1.6},
                     {"oneTBB, batched", million, tbb_word_count(threads, true), 0, 1},
                     {"oneTBB", million / 20, tbb_word_count(threads, false)}});
}

inline workload keyed(size_t tasks) {
    return {"keyed " + std::to_string(tasks),
            keyed_loop,
            {{"sleet", 40 * million, sleet_keyed(tasks)},
             {"loop", 40 * million, keyed_loop, 0.6, 1.3},
             {"oneTBB, batched", 40 * million, tbb_keyed(tasks, true), 0, 1},
             {"oneTBB", million / 4, tbb_keyed(tasks, false)}}};
}

inline std::vector<workload> in_process() {
    return {
        {"hop",
         reference::hop_loop,
         {{"sleet", 200 * million, [](size_t n) { return with_sleet::hop(n); }},
          {"ring", 200 * million, reference::hop_ring, 0.2, 0.6},
          {"oneTBB", million / 2, tbb_hop}}},
        {"pipeline",
         reference::pipeline_loop,
         {{"sleet", 60 * million, with_sleet::pipeline},
          {"loop", 60 * million, reference::pipeline_loop},
          {"oneTBB", million / 4, tbb_pipeline, 60, 150}}},
        {"chained",
         reference::pipeline_loop,
         {{"sleet", 100 * million, with_sleet::chained}, {"loop", 100 * million, reference::pipeline_loop, 0.5, 0.9}}},
        {"blocks hop",
         reference::hop_loop,
         {{"sleet", 200 * million, with_sleet::block_hop}, {"ring", 200 * million, reference::hop_ring}}},
        {.name = "blocks pipeline",
         .oracle = reference::pipeline_loop,
         .contestants = {{"sleet, shuffle", 200 * million, with_sleet::block_pipeline},
                         {"sleet, chained", 200 * million, with_sleet::block_chained},
                         {"oneTBB, batched", 200 * million, tbb_batched_pipeline, 0, 1},
                         {"loop", 200 * million, reference::pipeline_loop}},
         .ours = 2},
        word_count({1, 1, 1}),
        word_count(usual),
        word_count({2, 4, 4}),
        of_words("tracked word count 1/2/2/1",
                 {{"sleet", million, sleet_word_count(usual, with_sleet::tracked_word_count)},
                  {"untracked", million, sleet_word_count(usual), 0.7}}),
        of_words("metered word count 1/2/2/1",
                 {{"sleet", million / 4, sleet_word_count(usual, with_sleet::metered_word_count)},
                  {"unmetered", million / 4, sleet_word_count(usual), 0.98}},
                 101),
        keyed(4),
        keyed(64),
        of_words("combined word count", {{"sleet", million, with_sleet::combined_word_count},
                                         {"loop", million, reference::word_count_loop},
                                         {"oneTBB, batched", million, tbb_word_count(usual, true), 0, 2}}),
        {"combined keyed",
         keyed_loop,
         {{"sleet", 40 * million, combined_keyed},
          {"loop", 40 * million, keyed_loop},
          {"oneTBB, batched", 40 * million, tbb_keyed(2, true), 0, 2}}},
        {"yahoo",
         reference::yahoo_loop,
         {{"sleet", 40 * million, with_sleet::yahoo}, {"loop", 40 * million, reference::yahoo_loop}}},
        {"spikes",
         reference::spikes_loop,
         {{"sleet", 40 * million, with_sleet::spikes}, {"loop", 40 * million, reference::spikes_loop}}}};
}

struct peer {
    std::string folder;
    std::string name;
    size_t pairs;
    double goal;
    size_t spare_rounds; ///< A call to Storm outlasts the cores' state, so it is no use to run it again.

    [[nodiscard]] std::vector<workload> races() const {
        const auto run = [this](auto job) { return [job, id = folder](size_t n) { return job(id, n); }; };
        return {{folder + " word count",
                 reference::word_count_loop,
                 {{"sleet, plain", million, sleet_word_count(usual)},
                  {"sleet, combined", million, with_sleet::combined_word_count},
                  {name, million, run(external::word_count), 0, goal}},
                 words_per_sentence,
                 2,
                 3,
                 spare_rounds},
                {folder + " keyed",
                 keyed_loop,
                 {{"sleet, plain", 40 * million, sleet_keyed(4)},
                  {"sleet, combined", 40 * million, combined_keyed},
                  {name, pairs, run(external::keyed), 0, goal}},
                 1,
                 2,
                 3,
                 spare_rounds}};
    }
};

/// Those that were asked for, with the contestants that this machine has.
inline std::vector<workload> line_up(const options& asked) {
    const auto is_wanted = [&](const workload& work) { return asked.wants(work.name); };
    std::vector<workload> all = in_process();
    for (const peer& other :
         {peer{"timely", "timely", 40 * million, 2, 6}, peer{"storm", "Storm", 10 * million, 20, 0}}) {
        const std::vector<workload> more = other.races();
        if (!asked.quick && std::ranges::any_of(more, is_wanted) && external::builds(other.folder))
            all.insert(all.end(), more.begin(), more.end());
    }
    std::erase_if(all, std::not_fn(is_wanted));
    for (workload& work : all) std::erase_if(work.contestants, [](const contestant& entry) { return !entry.run; });
    return all;
}

inline bool is_headline(const workload& work) {
    return !std::set<std::string>{"word count 1/1/1/1",         "word count 2/4/4/1", "tracked word count 1/2/2/1",
                                  "metered word count 1/2/2/1", "keyed 64",           "blocks hop"}
                .contains(work.name);
}

inline void add_rows(table& rows, const workload& work, const heat& result) {
    for (size_t ours = 0; ours < work.ours; ++ours) {
        const std::string variant = work.contestants[ours].name.substr(std::string_view{"sleet"}.size());
        for (size_t i = work.ours; i < work.contestants.size(); ++i) {
            const contestant& other = work.contestants[i];
            const double ratio = result.ratio(ours, i);
            rows.add({work.name + variant,
                      result.rounds.size(),
                      {result.trip(), 0},
                      {result.speed(ours), 1},
                      other.name,
                      {result.speed(i), 1},
                      {ratio, 2},
                      target(other.floor, ratio >= other.floor),
                      target(other.goal, ratio >= other.goal)});
        }
    }
}

} // namespace races

/// The chart gets each headline race's longer heat.
inline table throughput_table(const options& asked, chart& picture) {
    table rows{"throughput",
               {"Workload", "Rounds", "Round trip, ns", "sleet, M/s", "Against", "M/s", "Ratio", "Floor", "Goal"}};
    for (const workload& work : races::line_up(asked)) {
        const auto [near, far] = race(work, asked);
        for (const heat& result : {near, far}) {
            if (!result.rounds.empty()) races::add_rows(rows, work, result);
        }
        if (races::is_headline(work)) picture.add(work, near.rounds.size() > far.rounds.size() ? near : far);
    }
    return rows;
}

} // namespace bench
