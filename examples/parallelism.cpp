// Shows how workers, executors and tasks relate. Try:
//
//     parallelism plan -n 3 -e count=4
//     parallelism --forever --ui &
//     parallelism rebalance parallelism -n 3 -e count=4
//     parallelism kill parallelism
//
//     spout --shuffle--> split --fields--> count

#include <sleet/main.hpp>

#include <array>
#include <climits>
#include <cstddef>
#include <fstream>
#include <iostream>
#include <iterator>
#include <map>
#include <sstream>
#include <string>
#include <thread>
#include <vector>

using Counts = std::map<std::string, long>;

constexpr std::array sentences{"my dog has fleas", "the cow jumped over the moon", "an apple a day",
                               "the dog ate my homework"};

std::vector<std::string> words_of(const std::string& sentence) {
    std::istringstream text{sentence};
    return {std::istream_iterator<std::string>{text}, {}};
}

/// Remembers the threads that a task has run on.
struct Traveller {
    std::thread::id last;
    std::string threads;

    void note_thread() {
        if (std::exchange(last, std::this_thread::get_id()) == last) return;
        std::string name;
        std::ifstream{"/proc/thread-self/comm"} >> name;
        threads += ' ' + name;
    }
};

struct Spout : Traveller {
    using output = std::string;
    using message_id = std::size_t;
    long remaining;
    std::array<long, sentences.size()> acked{};

    explicit Spout(long count) : remaining(count) {}

    sleet::task<> run(auto& ctx) {
        for (std::size_t i = 0; remaining-- > 0 && co_await ctx.ready(); i = (i + 1) % sentences.size()) {
            note_thread();
            ctx.emit_tracked(i, sentences[i]);
        }
    }
    void ack(std::size_t sentence, auto&) { ++acked[sentence]; }
};

struct Split : Traveller {
    using output = std::string;

    void execute(const std::string& sentence, auto& ctx) {
        note_thread();
        for (std::string& word : words_of(sentence)) ctx.emit(std::move(word));
    }
};

struct Count : Traveller {
    Counts counts;

    void execute(const std::string& word, auto&) {
        note_thread();
        ++counts[word];
    }
};

using WordCount =
    sleet::topology<sleet::spout<"spout", Spout>, sleet::bolt<"split", Split, sleet::from<"spout", sleet::shuffle>>,
                    sleet::bolt<"count", Count, sleet::from<"split", sleet::fields<>>>>;

static_assert(sleet::plan_for<WordCount>().executor_count() == 4); // One each, and an acker.

void show(const char* component, const auto& tasks) {
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        std::cout << component << " task " << i << " (instance " << &tasks[i] << ") ran on" << tasks[i].threads << '\n';
    }
}

/// Checks the counts against the sentences that were acked.
int report(const sleet::job<WordCount>& job) {
    show("spout", job.instances<"spout">());
    show("split", job.instances<"split">());
    show("count", job.instances<"count">());

    Counts expected;
    long acked = 0;
    for (const Spout& task : job.instances<"spout">()) {
        for (std::size_t i = 0; i < sentences.size() && task.acked[i] > 0; ++i) {
            acked += task.acked[i];
            for (const std::string& word : words_of(sentences[i])) expected[word] += task.acked[i];
        }
    }
    Counts counted;
    for (const Count& task : job.instances<"count">()) counted.insert(task.counts.begin(), task.counts.end());
    std::cout << '\n'
              << acked << " sentences were acked, and "
              << (counted == expected ? "every count is exact\n" : "THE COUNTS DIFFER\n");
    return counted == expected ? 0 : 1;
}

auto read_arguments(const std::vector<std::string>& arguments) {
    for (const std::string& argument : arguments) {
        if (argument != "--forever") throw sleet::usage_error("unknown argument `" + argument + "`");
    }
    return sleet::with<"spout">(arguments.empty() ? 100'000 : LONG_MAX);
}

int main(int argc, char** argv) {
    sleet::config defaults = sleet::config{}.workers(2);
    for (const char* component : {"spout", "split", "count"}) defaults.executors(component, 2).tasks(component, 4);

    return sleet::main<WordCount>(
        argc, argv, defaults,
        sleet::usage{"[--forever]", "Counts the words of a few sentences, or with --forever until it is stopped."},
        read_arguments, report);
}
