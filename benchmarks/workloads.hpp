// The user code and the inputs of each workload. Every contestant runs these same types.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

namespace bench {

/// Lets code that is not sleet's call a component: `emit` is whatever it is given.
template <class Emit>
struct emitter {
    Emit emit;
};

template <class Emit>
emitter(Emit) -> emitter<Emit>;

/// Stops the compiler from vectorising or folding the loop that computes `value`.
inline void keep(std::uint64_t& value) { asm volatile("" : "+r"(value)); }

// hop

struct Sum {
    std::uint64_t checksum = 0;
    void execute(std::uint64_t number, auto& /*ctx*/) { checksum += number; }
};

// pipeline and chained

struct Pair {
    std::uint64_t key;
    std::uint64_t value;
};

inline Pair nth_pair(std::size_t index) { return {index, index}; }

struct Scramble {
    using output = Pair;
    static Pair apply(Pair pair) {
        pair.value *= 0x9e3779b97f4a7c15U;
        pair.value ^= pair.value >> 29U;
        return pair;
    }
    static void execute(Pair pair, auto& ctx) { ctx.emit(apply(pair)); }
};

struct SumPairs {
    std::uint64_t checksum = 0;
    void execute(Pair pair, auto& /*ctx*/) { checksum += pair.key ^ pair.value; }
};

// word count

inline constexpr std::size_t words_per_sentence = 10;

struct Word {
    std::string text;
};

struct Tally {
    std::string word;
    std::uint64_t count;
};

struct Split {
    using output = Word;
    static void execute(const std::string& sentence, auto& ctx) {
        for (std::size_t begin = 0; begin < sentence.size();) {
            const std::size_t end = std::min(sentence.find(' ', begin), sentence.size());
            ctx.emit(Word{sentence.substr(begin, end - begin)});
            begin = end + 1;
        }
    }
};

struct Count {
    using output = Tally;
    std::unordered_map<std::string, std::uint64_t> counts;
    void execute(Word&& word, auto& ctx) {
        const std::uint64_t count = ++counts[word.text];
        ctx.emit(Tally{std::move(word).text, count});
    }
};

struct SumTallies {
    std::uint64_t checksum = 0;
    void execute(const Tally& tally, auto& /*ctx*/) { checksum += tally.count * tally.word.size(); }
};

/// Zipf over 50,000 words of 2 to 12 letters.
inline const std::vector<std::string>& sentences() {
    static const auto made = [] {
        std::mt19937_64 random{1};
        std::vector<std::string> words(50'000);
        std::vector<double> weights;
        for (std::string& word : words) {
            word.resize(2 + random() % 11);
            for (char& letter : word) letter = static_cast<char>('a' + random() % 26);
            weights.push_back(1.0 / static_cast<double>(weights.size() + 1));
        }
        std::discrete_distribution<std::size_t> zipf{weights.begin(), weights.end()};
        std::vector<std::string> all(1U << 19U);
        for (std::string& sentence : all) {
            for (std::size_t i = 0; i < words_per_sentence; ++i) (sentence += words[zipf(random)]) += ' ';
            sentence.pop_back();
        }
        return all;
    }();
    return made;
}

/// Gives each sentence as a string of its own.
struct Sentences {
    const std::string* all = sentences().data();
    std::size_t mask = sentences().size() - 1;
    std::string operator()(std::size_t index) const { return all[index & mask]; }
};

// keyed

struct SumByKey {
    std::unordered_map<std::uint64_t, std::uint64_t> sums;
    void execute(Pair pair, auto& /*ctx*/) { sums[pair.key] += pair.value; }

    /// Not linear in the sums, so it shows a key that was split between tasks.
    [[nodiscard]] std::uint64_t checksum() const {
        std::uint64_t total = 0;
        for (const auto& [key, sum] : sums) total += Scramble::apply({0, key + sum}).value;
        return total;
    }
};

/// Uniform over 100,000 keys.
inline const std::vector<Pair>& keyed_pairs() {
    static const auto made = [] {
        std::mt19937_64 random{2};
        std::vector<Pair> all(1U << 22U);
        for (Pair& pair : all) pair = {random() % 100'000, random() % 1000};
        return all;
    }();
    return made;
}

struct KeyedPairs {
    const Pair* all = keyed_pairs().data();
    std::size_t mask = keyed_pairs().size() - 1;
    Pair operator()(std::size_t index) const { return all[index & mask]; }
};

} // namespace bench
