// market_bars [TASKS]   Turns a made-up feed of trades into bars of a minute, each with that minute's last quote.
//
//     feed thread --> trades => timed_trades --fields--> seconds --fields--> minutes --fields--+
//                 +-> quotes => timed_quotes --fields--> last_quotes --------------fields----> bars --> main thread

#include "text.hpp"

#include <sleet/operators.hpp>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <random>
#include <string>
#include <thread>
#include <tuple>

using namespace std::chrono_literals;
using Time = std::chrono::sys_time<std::chrono::milliseconds>;

struct Trade {
    std::string symbol;
    Time time;
    std::int64_t cents;
    std::int64_t shares;
};

struct Quote {
    std::string symbol;
    Time time;
    std::int64_t bid;
    std::int64_t ask;
};

/// Trades come out of order, so the open and the close go by their times.
struct Bar {
    Time first = Time::max();
    Time last = Time::min();
    std::int64_t open = 0;
    std::int64_t high = 0;
    std::int64_t low = INT64_MAX;
    std::int64_t close = 0;
    std::int64_t volume = 0;

    void add(const Trade& trade) {
        merge({trade.time, trade.time, trade.cents, trade.cents, trade.cents, trade.cents, trade.shares});
    }
    void add(const sleet::windowed<std::string, Time, Bar>& shorter) { merge(shorter.value); }

    void merge(const Bar& other) {
        if (other.first < first) std::tie(first, open) = std::tie(other.first, other.open);
        if (other.last >= last) std::tie(last, close) = std::tie(other.last, other.close);
        high = std::max(high, other.high);
        low = std::min(low, other.low);
        volume += other.volume;
    }
};

struct LastQuote {
    Quote quote{};

    void add(const Quote& other) {
        if (other.time >= quote.time) quote = other;
    }
    [[nodiscard]] Quote result() const { return quote; }
};

using Seconds = sleet::window<sleet::tumbling<1s>, Bar, sleet::by_key<&Trade::symbol>, sleet::by_time<&Trade::time>>;
using Bars = Seconds::result;
using Minutes = sleet::window<sleet::tumbling<1min>, Bar, sleet::by_key<&Bars::key>, sleet::by_time<&Bars::start>>;
using LastQuotes =
    sleet::window<sleet::tumbling<1min>, LastQuote, sleet::by_key<&Quote::symbol>, sleet::by_time<&Quote::time>>;
using Quotes = LastQuotes::result;
using Quoted =
    sleet::left_join<sleet::tumbling<1min>,
                     sleet::side<"minutes", sleet::by_key<&Bars::key>, sleet::by_time<&Bars::start>>,
                     sleet::side<"last_quotes", sleet::by_key<&Quotes::key>, sleet::by_time<&Quotes::start>>>;

using Market = sleet::topology<
    sleet::spout<"trades", sleet::from_port<Trade>>, sleet::spout<"quotes", sleet::from_port<Quote>>,
    sleet::bolt<"timed_trades", sleet::event_time<&Trade::time, 500ms>, sleet::from<"trades", sleet::chained>>,
    sleet::bolt<"timed_quotes", sleet::event_time<&Quote::time, 500ms>, sleet::from<"quotes", sleet::chained>>,
    sleet::bolt<"seconds", Seconds, sleet::from<"timed_trades", sleet::fields<&Trade::symbol>>>,
    sleet::bolt<"minutes", Minutes, sleet::from<"seconds", sleet::fields<&Bars::key>>>,
    sleet::bolt<"last_quotes", LastQuotes, sleet::from<"timed_quotes", sleet::fields<&Quote::symbol>>>,
    sleet::bolt<"bars", Quoted, sleet::from<"minutes", sleet::fields<&Bars::key>>,
                sleet::from<"last_quotes", sleet::fields<&Quotes::key>>>,
    sleet::bolt<"out", sleet::to_port<Quoted::result>, sleet::from<"bars", sleet::global>>>;

/// Ten minutes of a market, with up to 400 ms of disorder. The last symbol is never quoted.
void feed(const sleet::port<Trade>& trades, const sleet::port<Quote>& quotes) {
    const std::array<std::string, 6> symbols{"ASH", "BEECH", "CEDAR", "ELM", "FIR", "YEW"};
    std::array<std::int64_t, symbols.size()> prices{};
    prices.fill(10'000);
    std::minstd_rand random; // NOLINT(cert-msc51-cpp): the same feed on every run.
    const auto below = [&](unsigned limit) { return static_cast<std::int64_t>(random() % limit); };
    const Time start = std::chrono::sys_days{std::chrono::year{2024} / 3 / 1} + 14h;
    for (Time now = start + 400ms; now < start + 10min; now += 5ms) {
        const std::size_t i = random() % symbols.size();
        const Time time = now - std::chrono::milliseconds{below(400)};
        prices[i] += below(7) - 3;
        if (!trades.push({symbols[i], time, prices[i], 1 + below(100)})) break;
        if (i + 1 < symbols.size() && below(4) == 0 && !quotes.push({symbols[i], time, prices[i] - 1, prices[i] + 1}))
            break;
    }
    trades.close();
    quotes.close();
}

int main(int argc, char** argv) try {
    sleet::config config;
    for (const char* bolt : {"seconds", "minutes", "last_quotes", "bars"})
        config.set(bolt, "sleet.executors", argc > 1 ? argv[1] : "2");

    const sleet::port<Trade> trades;
    const sleet::port<Quote> quotes;
    const sleet::port<Quoted::result> bars;
    std::jthread feeder; // It outlives the job, whose end closes the ports and so ends the feed.
    const auto job = sleet::start<Market>(config, sleet::with<"trades">(trades), sleet::with<"quotes">(quotes),
                                          sleet::with<"out">(bars));
    feeder = std::jthread{feed, trades, quotes};

    print("minute,symbol,open,high,low,close,volume,bid,ask\n");
    for (const auto& [start, end, minute, quoted] : bars) {
        const Bar& bar = minute.value;
        std::string row = utc(start, "%FT%RZ,") + minute.key;
        for (const std::int64_t figure : {bar.open, bar.high, bar.low, bar.close, bar.volume})
            row += ',' + std::to_string(figure);
        print(row +
              (quoted ? ',' + std::to_string(quoted->value.bid) + ',' + std::to_string(quoted->value.ask) : ",,") +
              '\n');
    }
    job.wait();
} catch (const std::exception& error) {
    (void)std::fprintf(stderr, "market_bars: %s\n", error.what());
    return 1;
}
