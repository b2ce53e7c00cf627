// One mistake for each macro. The comment lists, between bars, what the compiler's first error must say.

#include <sleet/operators.hpp>

#include <memory>
#include <string>

using namespace sleet;

struct Word {
    std::string text;
    int* pointer;
};

struct Timed {
    int key;
    std::chrono::seconds time;
};

using Unique = std::unique_ptr<int>;

template <class Output = int>
struct Source {
    using output = Output;
    static task<> run(auto& /*ctx*/) { co_return; }
};

template <auto Action, class Output = int>
struct Does {
    using output = Output;
    static task<> run(auto& ctx) {
        Action(ctx);
        co_return;
    }
};

template <class Output, class Value>
struct Emits {
    using output = Output;
    std::remove_reference_t<Value> value{};
    task<> run(auto& ctx) {
        ctx.emit(static_cast<Value&&>(value));
        co_return;
    }
};

struct Relay {
    using output = int;
    static void execute(int number, auto& ctx) { ctx.emit(number); }
};

struct Sink {
    static void execute(const auto& /*tuple*/, auto& /*ctx*/) {}
};

template <class Giver, class Taker, class Grouping = shuffle, class... Options>
using Hop = topology<spout<"giver", Giver>, bolt<"taker", Taker, from<"giver", Grouping>, Options...>>;

using Right = Hop<Emits<int, short>, Relay>;

#if defined(DUPLICATE_NAME) // twin|is a duplicate
using Wrong = topology<spout<"twin", Source<>>, spout<"twin", Source<>>>;
#elif defined(RESERVED_NAME)            // __mine|is reserved
using Wrong = topology<spout<"__mine", Source<>>>;
#elif defined(UNKNOWN_SOURCE)           // taker|givre|an unknown component
using Wrong = topology<spout<"giver", Source<>>, bolt<"taker", Sink, from<"givre", shuffle>>>;
#elif defined(UNKNOWN_STREAM)           // taker|errors|giver|unknown stream
using Wrong = topology<spout<"giver", Source<>>, bolt<"taker", Sink, from<"giver", shuffle, "errors">>>;
#elif defined(RESERVED_STREAM)          // giver|__tick|a reserved name
using Wrong = topology<spout<"giver", Source<stream<"__tick", int>>>>;
#elif defined(DUPLICATE_STREAM)         // giver|default|a duplicate
using Wrong = topology<spout<"giver", Source<streams<int, long>>>>;
#elif defined(NO_INPUT)                 // taker|has no input
using Wrong = topology<spout<"giver", Source<>>, bolt<"taker", Sink>>;
#elif defined(SPOUT_WITH_INPUT)         // second|cannot have an input
using Wrong = topology<spout<"giver", Source<>>, spout<"second", Source<>, from<"giver", shuffle>>>;
#elif defined(CYCLE)                    // ping|pong|pang|has the cycle
using Wrong = topology<spout<"giver", Source<>>, bolt<"ping", Relay, from<"giver", shuffle>, from<"pang", shuffle>>,
                       bolt<"pong", Relay, from<"ping", shuffle>>, bolt<"pang", Relay, from<"pong", chained>>>;
#elif defined(CHAINED_TO_ITSELF)        // loop|has the cycle
using Wrong = topology<bolt<"loop", Relay, from<"loop", chained>>>;
#elif defined(SUBSCRIBED_TWICE)         // taker|giver|subscribes twice
using Wrong = Hop<Source<>, Sink, shuffle, from<"giver", all>>;
#elif defined(UNKNOWN_OPTION)           // taker|unknown option
using Wrong = Hop<Source<>, Sink, shuffle, global>;
#elif defined(OPTION_TWICE)             // taker|the same option twice
using Wrong = Hop<Source<>, Sink, shuffle, tasks<1>, tasks<2>>;
#elif defined(NO_EXECUTORS)             // taker|has no executors
using Wrong = Hop<Source<>, Sink, shuffle, executors<0>>;
#elif defined(BARE_COMPONENT)           // Sink|wrap each component
using Wrong = topology<Sink>;
#elif defined(CHAINED_WITH_COUNTS)      // taker|giver|takes its counts
using Wrong = Hop<Source<>, Sink, chained, tasks<2>>;
#elif defined(CHAINED_WITH_OTHERS)      // taker|only one input
using Wrong =
    topology<spout<"a", Source<>>, spout<"b", Source<>>, bolt<"taker", Sink, from<"a", chained>, from<"b", all>>>;
#elif defined(CHAINED_COROUTINE)        // taker|execute instead of run
using Wrong = Hop<Source<>, Source<>, chained>;
#elif defined(WRONG_TUPLE)              // taker|Word|giver|cannot take
using Wrong = Hop<Source<Word>, Relay>;
#elif defined(MISSING_KEY)              // taker|int|lacks
using Wrong = Hop<Emits<int, int>, Sink, fields<&Word::text>>;
#elif defined(UNHASHABLE_KEY)           // taker|Word|cannot be hashed
using Wrong = Hop<Source<Word>, Sink, fields<&Word::pointer>>;
#elif defined(NOT_A_GROUPING)           // taker|Word|not a grouping
using Wrong = Hop<Source<>, Sink, Word>;
#elif defined(MOVE_ONLY_TO_ALL)         // taker|move-only|several tasks
using Wrong = Hop<Source<Unique>, Sink, all>;
#elif defined(MOVE_ONLY_TO_TWO_BOLTS)   // giver|move-only|several bolts
using Wrong = topology<spout<"giver", Emits<Unique, Unique>>, bolt<"a", Sink, from<"giver", shuffle>>,
                       bolt<"b", Sink, from<"giver", chained>>>;
#elif defined(MOVE_ONLY_COPIED)         // giver|std::move
using Wrong = Hop<Emits<Unique, Unique&>, Sink>;
#elif defined(EMIT_WITHOUT_OUTPUT)      // giver|undeclared stream
using Wrong = topology<spout<"giver", Emits<void, int>>>;
#elif defined(EMIT_OF_OTHER_TYPE)       // giver|Word|emits an undeclared
using Wrong = Hop<Emits<int, Word>, Sink>;
#elif defined(EMIT_TO_UNKNOWN_STREAM)   // giver|errors|undeclared stream
using Wrong = Hop<Does<[](auto& ctx) { ctx.emit(to<"errors">, 1); }>, Sink>;
#elif defined(EMIT_TO_DIRECT)           // giver|call emit_direct
using Wrong = Hop<Emits<int, int>, Sink, direct>;
#elif defined(EMIT_DIRECT_TO_ORDINARY)  // giver|are not direct
using Wrong = Hop<Does<[](auto& ctx) { ctx.emit_direct(0, 1); }>, Sink>;
#elif defined(EMIT_RANGE_OF_ONE)        // giver|not a range|call emit
using Wrong = Hop<Does<[](auto& ctx) { ctx.emit_range(1); }>, Sink>;
#elif defined(HAND_ON_CONST)            // giver|hands on|call emit_range
using Wrong = Hop<Does<[](auto& ctx) { ctx.hand_on(std::span<const int>{}); }>, Sink>;
#elif defined(DIRECT_AND_ORDINARY)      // giver|mix direct and ordinary
using Wrong =
    topology<spout<"giver", Source<>>, bolt<"a", Sink, from<"giver", direct>>, bolt<"b", Sink, from<"giver", all>>>;
#elif defined(NARROWING_EMIT)           // giver|double|narrowing
using Wrong = Hop<Emits<int, double>, Sink>;
#elif defined(NARROWING_EXECUTE)        // taker|long|narrowing
using Wrong = Hop<Source<long>, Relay>;
#elif defined(CLOSE_WITHOUT_CONTEXT)    // taker|close|wrong signature
struct Bolt : Sink {
    void close() {}
};
using Wrong = Hop<Source<>, Bolt>;
#elif defined(CLOSE_AS_COROUTINE)       // taker|close|wrong signature
struct Bolt : Sink {
    task<> close(auto&) { co_return; }
};
using Wrong = Hop<Source<>, Bolt>;
#elif defined(PRIVATE_OPEN)             // taker|open|wrong signature
class Bolt : public Sink {
    void open(auto&) {}
};
using Wrong = Hop<Source<>, Bolt>;
#elif defined(FLUSH_OF_FINAL_CLASS)     // taker|flush|wrong signature
struct Bolt final : Sink {
    void flush(auto&, int) {}
};
using Wrong = Hop<Source<>, Bolt>;
#elif defined(EXECUTE_AS_COROUTINE)     // taker|cannot be a coroutine
struct Bolt {
    task<> execute(int, auto&) { co_return; }
};
using Wrong = Hop<Source<>, Bolt>;
#elif defined(RUN_AND_EXECUTE)          // taker|both run and execute
struct Bolt : Source<>, Sink {};
using Wrong = Hop<Source<>, Bolt>;
#elif defined(SPOUT_WITHOUT_RUN)        // giver|has no run
using Wrong = topology<spout<"giver", Word>>;
#elif defined(NEXT_IN_SPOUT)            // giver|no input to await
using Wrong = Hop<Does<[](auto& ctx) { (void)ctx.next(); }>, Sink>;
#elif defined(CAME_FROM_STRANGER)       // taker|other|no such subscription
struct Bolt {
    bool seen;
    void execute(int, auto& ctx) { seen = ctx.template came_from<"other">(); }
};
using Wrong = Hop<Source<>, Bolt>;
#elif defined(FOREIGN_AWAITABLE)        // nothing would resume
task<> wrong() { co_await std::suspend_always{}; }
using Wrong = Right;
#elif defined(WITH_UNKNOWN_NAME)        // givre|unknown component
using Wrong = Right;
void wrong() { run<Right>(with<"givre">()); }
#elif defined(WITH_TWICE)               // giver|twice
using Wrong = Right;
void wrong() { run<Right>(with<"giver">(), with<"giver">()); }
#elif defined(WITH_WRONG_ARGUMENTS)     // giver|cannot be built
using Wrong = Right;
void wrong() { run<Right>(with<"giver">(1, 2)); }
#elif defined(WITH_MOVE_ONLY)           // giver|its own copy
using Wrong = Right;
void wrong() { run<Right>(with<"giver">(Unique{})); }
#elif defined(INSTANCES_OF_STRANGER)    // other|unknown component
using Wrong = Right;
void wrong(job<Right>& ended) { (void)ended.instances<"other">(); }
#elif defined(INSTANCES_OF_TEMPORARY)   // giver|temporary job
using Wrong = Right;
void wrong() { run<Right>().instances<"giver">(); }
#elif defined(TICK_WITHOUT_HOOK)        // taker|no tick
using Wrong = Hop<Source<>, Sink, shuffle, tick_every_ms<10>>;
#elif defined(SPOUT_THAT_SKIPS)         // giver|no input to skip
using Wrong = topology<spout<"giver", Source<>, skip_errors>>;
#elif defined(TRACKED_WITHOUT_ID)       // giver|not a tracked spout
using Wrong = Hop<Does<[](auto& ctx) { ctx.emit_tracked(1, 1); }>, Sink>;
#elif defined(ACK_WITHOUT_ID)           // giver|would never be called
struct Spout : Source<> {
    void ack(int, auto&) {}
};
using Wrong = Hop<Spout, Sink>;
#elif defined(ACK_WITHOUT_CONTEXT)      // giver|ack|wrong signature
struct Spout : Source<> {
    using message_id = int;
    void ack(int) {}
};
using Wrong = Hop<Spout, Sink>;
#elif defined(RETRY_WITHOUT_HOOK)       // giver|has no retry
struct Spout : Source<> {
    using message_id = int;
    void fail(int id, auto& ctx) { ctx.retry_after(std::chrono::seconds{1}, id); }
};
using Wrong = Hop<Spout, Sink>;
#elif defined(CONFIGURATION_NOT_STATIC) // giver|make it static
struct Spout : Source<> {
    config configuration() { return {}; }
};
using Wrong = Hop<Spout, Sink>;
#elif defined(NARROWING_ACK)            // giver|ack|narrowing
struct Spout : Source<> {
    using message_id = long;
    void ack(int, auto&) {}
};
using Wrong = Hop<Spout, Sink>;
#elif defined(HOLD_IN_SPOUT)            // giver|no input to fail
using Wrong = Hop<Does<[](auto& ctx) { (void)ctx.hold(); }>, Sink>;
#elif defined(VIEW_OF_TEMPORARY)        // giver|would dangle
using Wrong = Hop<Emits<std::string_view, std::string>, Sink>;
#elif defined(ARGUMENT_WITHOUT_WITH)    // wrapped in sleet::with
using Wrong = Right;
void wrong() { run<Right>(1000); }
#elif defined(KEYS_SHUFFLED)            // taker|giver|would scatter a key
using Wrong = Hop<Source<Word>, count_by<&Word::text>, shuffle>;
#elif defined(KEYS_SPLIT)               // taker|would scatter a key
using Wrong = Hop<Source<Word>, keyed<Sink, by_key<&Word::text>>, partial_key<&Word::text>>;
#elif defined(KEYS_DIFFER)              // taker|would scatter a key
using Wrong = Hop<Source<Timed>, window<tumbling<4>, count, by_key<&Timed::key>>, fields<&Timed::key, &Timed::time>>;
#elif defined(KEYS_CHAINED)             // taker|would scatter a key
using Wrong =
    topology<spout<"giver", Source<Word>, tasks<2>>, bolt<"taker", count_by<&Word::text>, from<"giver", chained>>>;
#elif defined(JOIN_SCATTERED)           // taker|would scatter a key
using Wrong = topology<spout<"a", Source<Timed>>, spout<"b", Source<Timed>>,
                       bolt<"taker",
                            inner_join<tumbling<std::chrono::seconds{1}>, side<"a", by_key<&Timed::key>, by_wall_clock>,
                                       side<"b", by_key<&Timed::key>, by_wall_clock>>,
                            from<"a", global>, from<"b", fields<&Timed::key>>>>;
#elif defined(NO_WATERMARKS)            // taker|no watermarks
using Wrong = Hop<Source<Timed>, window<tumbling<std::chrono::seconds{1}>, count, by_time<&Timed::time>>, global>;
#elif defined(SOME_WATERMARKS)          // taker|no watermarks
using Wrong = topology<
    spout<"a", Source<Timed>>, spout<"b", Source<Timed>>, bolt<"timed", event_time<&Timed::time>, from<"a", chained>>,
    bolt<"both", map<itself<Timed>>, from<"timed", global>, from<"b", global>>,
    bolt<"taker", window<tumbling<std::chrono::seconds{1}>, count, by_time<&Timed::time>>, from<"both", global>>>;
#elif defined(FILTER_CONVERTS)          // taker|takes the tuple itself
using Wrong = Hop<Source<double>, filter<[](int number) { return number != 0; }>>;
#elif defined(EVENT_TIME_NOT_CHAINED)   // taker|sleet::chained
using Wrong = Hop<Source<Timed>, event_time<&Timed::time>, global>;
#elif defined(EVENT_TIME_WITHOUT_UNIT)  // std::chrono time point or duration
using Wrong = Hop<Source<Timed>, event_time<&Timed::key>, chained>;
#elif defined(WINDOW_WITHOUT_CLOCK)     // needs one clock
using Wrong = Hop<Source<Timed>, window<tumbling<std::chrono::seconds{1}>, count>, global>;
#elif defined(GENERIC_LAMBDA)           // name the type of its parameter
using Wrong = Hop<Source<>, map<[](auto number) { return number; }>, shuffle>;
#elif defined(METRICS_NOT_KEPT)         // sleet::metered
using Wrong = Right;
void wrong() { run<Right>().metrics(); }
#elif defined(TEMPORARY_TASK)           // only a named task
static_assert(detail::has_gcc_12_faults, "this compiler needs no rule that it can await only a named task");
task<> write(Word word);
task<> wrong() { co_await write(Word{}); }
using Wrong = Right;
#else
using Wrong = Right;
#endif

int main() { // NOLINT(bugprone-exception-escape)
    run<Wrong>();
}
