// The user code and the inputs of each workload. Every contestant runs these same types.
#pragma once

#include "seed.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <random>
#include <span>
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

auto generated(std::size_t count, auto next) {
    std::vector<decltype(next())> all;
    all.reserve(count);
    while (all.size() < count) all.push_back(next());
    return all;
}

/// Goes round and round an input, whose size is a power of two, and gives copies.
template <class T, const std::vector<T>& (*Usual)()>
class cycle {
public:
    cycle(const std::vector<T>& input = Usual()) : all_(input.data()), mask_(input.size() - 1) {}
    T operator()(std::size_t index) const { return all_[index & mask_]; }

private:
    const T* all_;
    std::size_t mask_;
};

/// It sums in a local, which no tuple can alias, so the loop vectorises.
template <class Sink, class Tuple>
std::uint64_t checksum_of_block(std::span<const Tuple> block) {
    Sink sink;
    for (const Tuple& tuple : block) sink.execute(tuple, sink);
    return sink.checksum;
}

// hop

struct Numbers {
    std::uint64_t operator()(std::size_t index) const { return index; }
};

/// The checksum of that many `Numbers`.
inline std::uint64_t sum_below(std::uint64_t count) { return count * (count - 1) / 2; }

struct Sum {
    std::uint64_t checksum = 0;
    void execute(std::uint64_t number, auto& /*ctx*/) { checksum += number; }
};

// pipeline and chained

struct Pair {
    std::uint64_t key;
    std::uint64_t value;
};

struct Pairs {
    Pair operator()(std::size_t index) const { return {index, index}; }
};

struct Scramble {
    using output = Pair;
    static Pair apply(Pair pair) {
        pair.value *= 0x9e3779b97f4a7c15U;
        pair.value ^= pair.value >> 29U;
        return pair;
    }
    static void apply_to(std::span<Pair> block) {
        for (Pair& pair : block) pair = apply(pair);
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

/// The weights of ranks 0 to `count - 1` fall as 1, 1/2, 1/3 and so on.
inline std::discrete_distribution<std::size_t> zipf(std::size_t count) {
    std::vector<double> weights(count);
    for (std::size_t rank = 0; rank < count; ++rank) weights[rank] = 1.0 / static_cast<double>(rank + 1);
    return {weights.begin(), weights.end()};
}

/// Makes up sentences. They are Zipf over 50,000 words of 2 to 12 letters.
class author {
public:
    author() {
        for (std::string& word : words_) {
            word.resize(2 + random_() % 11);
            for (char& letter : word) letter = static_cast<char>('a' + random_() % 26);
        }
    }

    std::string operator()() {
        std::string sentence;
        for (std::size_t i = 0; i < words_per_sentence; ++i) (sentence += words_[rank_(random_)]) += ' ';
        sentence.pop_back();
        return sentence;
    }

private:
    std::mt19937_64 random_{seed_for(1)};
    std::vector<std::string> words_{50'000};
    std::discrete_distribution<std::size_t> rank_ = zipf(words_.size());
};

inline const std::vector<std::string>& sentences() {
    static const auto made = generated(1U << 19U, author{});
    return made;
}

using Sentences = cycle<std::string, sentences>;

// keyed

/// Not linear in the sum, so it shows a key that was split between tasks.
inline std::uint64_t digest_of_sum(std::uint64_t key, std::uint64_t sum) {
    return Scramble::apply({0, key + sum}).value;
}

struct SumByKey {
    std::unordered_map<std::uint64_t, std::uint64_t> sums;
    void execute(Pair pair, auto& /*ctx*/) { sums[pair.key] += pair.value; }

    [[nodiscard]] std::uint64_t checksum() const {
        std::uint64_t total = 0;
        for (const auto& [key, sum] : sums) total += digest_of_sum(key, sum);
        return total;
    }
};

inline constexpr std::size_t key_count = 100'000;

/// Each key is `draw(random)`.
std::vector<Pair> pairs_with_keys(auto draw) {
    std::mt19937_64 random{seed_for(2)};
    return generated(1U << 22U, [&] { return Pair{draw(random), random() % 1000}; });
}

/// Uniform and dense.
inline const std::vector<Pair>& keyed_pairs() {
    static const auto made = pairs_with_keys([](auto& random) { return random() % key_count; });
    return made;
}

using KeyedPairs = cycle<Pair, keyed_pairs>;

} // namespace bench
