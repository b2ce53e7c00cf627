#include "support/process.hpp"
#include "support/support.hpp"

#include <sleet/storm_yaml.hpp>

using namespace support;
using namespace std::string_literals;
using sleet::config;
using sleet::layer;

namespace {

struct Reader {
    std::map<std::string, std::pair<std::string, layer>> seen;
    std::vector<std::string> keys;

    explicit Reader(std::vector<std::string> wanted = {}) : keys(std::move(wanted)) {}

    static constexpr config configuration() { return config{}.set("own", 4).set("outer", 4).set("topology.tasks", 4); }

    sleet::task<> run(auto& ctx) {
        for (const std::string& key : keys) {
            if (const sleet::setting* const found = ctx.settings().find(key))
                seen[key] = {found->as<std::string>(), found->layer()};
        }
        co_return;
    }
};

using Readers = topology<spout<"plain", Reader>, spout<"typed", Reader, tasks<5>>>;

static_assert(sleet::plan_for<Readers>().component("plain").tasks == 4);
static_assert(sleet::plan_for<Readers>().component("typed").tasks == 5);
static_assert(sleet::plan_for<Readers>(config{}.tasks("typed", 6)).component("typed").tasks == 6);

config load(const std::string& text) {
    const Scratch folder;
    return sleet::load_storm_yaml(folder.write("storm.yaml", text));
}

std::string refusal(const config& given) {
    return message_of<sleet::config_error>([&] { sleet::run<Hop<Numbers, Tally>>(given, with<"source">(0)); });
}

const std::string cluster_yaml = R"(# Licensed under a licence.
---
########### These MUST be filled in for a storm configuration
 storm.zookeeper.servers:
     - "zk1.example.com"   # the first
     - zk2.example.com

 nimbus.seeds: ["host1", "host2 ]", 'it''s',
   host3   # [ not a bracket
 ]
 storm.local.dir: "/mnt/storm #1"
 supervisor.slots.ports:
 - 6700
 - 6701
 topology.kryo.register:
   - org.example.MyType: org.example.MyTypeSerializer
 supervisor.scheduler.meta:
   topology.workers: 99
 worker.childopts: -Xmx768m -Dlog=%ID%#x   -Durl=http://localhost:80
   -verbose:gc
 motd: |
   topology.tasks: 99
 "topology.workers" : &few 3 # a comment
 topology.acker.executors: *few
 topology.max.spout.pending: ~
 topology.message.timeout.secs: !!int 45
 topology.debug: False
 greeting: "caf\u00e9 \"\U0001F600\""
 ratio: 0.25
)";

} // namespace

TEST_CASE("each layer overrides those before it, and a component can ask which one won") {
    config given = load("filed: 2\nwhole: 2\nown: 2\nouter: 2\n");
    given.set("plain", "outer", 5).set("whole", 3).set("own", 3).set("outer", 3).set("typed", "other", 5);
    const std::vector keys{"topology.message.timeout.secs"s, "filed"s, "whole"s, "own"s, "outer"s, "other"s};
    const auto job = sleet::run<Readers>(given, with<"plain">(keys));
    CHECK(job.instances<"plain">()[0].seen ==
          decltype(Reader::seen){{"topology.message.timeout.secs", {"30", layer::defaults}},
                                 {"filed", {"2", layer::file}},
                                 {"whole", {"3", layer::topology}},
                                 {"own", {"4", layer::component}},
                                 {"outer", {"5", layer::outside}}});
}

TEST_CASE("values come back as the types that they were set from") {
    const config given =
        config{}.set("a", -7).set("b", true).set("c", 0.1).set("d", 1500ms).set("e", "text"s).set("f", INT64_MIN);
    const sleet::settings view{given, ""};
    CHECK(view.get("a", 0) == -7);
    CHECK(view.get("b", false));
    CHECK(view.get("c", 0.0) == 0.1);
    CHECK(view.get("d", 0ms) == 1500ms);
    CHECK(view.get("d", "") == "1.5");
    CHECK(view.get("e", ""s) == "text");
    CHECK(view.get("f", std::int64_t{}) == INT64_MIN);
    CHECK(view.get("missing", 9) == 9);
    CHECK(message_of<sleet::config_error>([&] { (void)view.get("a", 0U); }) == "a: `-7` is out of range");
    CHECK(message_of<sleet::config_error>([&] { (void)view.get("e", 0.0); }) == "e: `text` is not a number");
}

TEST_CASE("a cluster's storm.yaml loads, however it was saved") {
    std::string text = cluster_yaml;
    if (GENERATE(false, true)) {
        for (std::size_t at = 0; (at = text.find('\n', at)) != std::string::npos; at += 2) text.insert(at, "\r");
        text = "\xEF\xBB\xBF" + text.substr(0, text.size() - 2);
    }
    const config given = load(text);
    const sleet::settings view{given, ""};
    CHECK(view.get("storm.local.dir", "") == "/mnt/storm #1");
    CHECK(view.get("worker.childopts", "") == "-Xmx768m -Dlog=%ID%#x   -Durl=http://localhost:80 -verbose:gc");
    CHECK(view.get("greeting", "") == "caf\u00e9 \"\U0001F600\"");
    CHECK(view.get("ratio", 0.0) == 0.25);
    CHECK(view.get("topology.max.spout.pending", -1) == -1);
    CHECK(view.get("topology.message.timeout.secs", 0s) == 45s);
    CHECK(view.find("topology.workers")->origin().ends_with("storm.yaml:23"));
    const auto plan = sleet::plan_for<Hop<Numbers, Tally>>(given);
    CHECK((plan.worker_count() == 3 && plan.task_count() == 5));
}

TEST_CASE("a bad storm.yaml gives the line and the cause") {
    const auto [text, cause] = GENERATE(table<std::string, std::string>({
        {"a: 1\n\ntopology.workers: two", ":3: topology.workers: `two` is not a whole number of at most 64 bits"},
        {"topology.workers: 99999999", ":1: topology.workers: `99999999` is not between 1 and 16384"},
        {"topology.workers:\n- 1\n- 2", ":1: topology.workers: `- 1 - 2` is not a whole number of at most 64 bits"},
        {"topology.debug: maybe", ":1: topology.debug: `maybe` is neither true nor false"},
        {"topology.message.timeout.secs: 0", ":1: topology.message.timeout.secs: `0` is not positive"},
        {"topology.worker: 2", ":1: topology.worker: `2` would be ignored; did you mean topology.workers?"},
        {"Topology.Workers: 2", ":1: Topology.Workers: `2` would be ignored; did you mean topology.workers?"},
        {"topology.workers:2", ":1: expected `key: value`, with a space after the colon"},
        {"a: 1\n topology.workers: 2", ":2: this key is indented further than the one above"},
        {" a: 1\ntopology.workers: 2", ":2: this key is indented less than the ones above"},
        {"a:\n\tb: 1", ":2: YAML does not allow a tab for indentation"},
        {"a: 1\nb: 'open\nc: 2", ":2: a quote is never closed"},
        {"b: [1, [2]\nc: 2", ":1: a bracket is never closed"},
        {"b: 'one' two", ":1: there is more after the end of the value"},
        {"b: \"C:\\storm\"", ":1: a backslash in double quotes starts no known escape; use single quotes"},
        {"a: 1\n---\nb: 2", ":2: a second document starts; keep one"},
        {"\xFF\xFEz\0:\0"s, ":1: it holds NUL bytes, as UTF-16 does; save it as UTF-8"},
    }));
    const std::string message = message_of<sleet::config_error>([&] { load(text); });
    CHECK(message.substr(std::min(message.find(':'), message.size())) == cause);
}

TEST_CASE("a storm.yaml that cannot be read gives its name and the cause") {
    CHECK(message_of<sleet::config_error>([] { sleet::load_storm_yaml("/missing.yaml"); }) ==
          "/missing.yaml: No such file or directory");
    CHECK(message_of<sleet::config_error>([] { sleet::load_storm_yaml("/"); }) == "/: Is a directory");
    CHECK(message_of<sleet::config_error>([] { sleet::load_storm_yaml("/dev/zero"); }) ==
          "/dev/zero: it is larger than 4 MiB");
}

TEST_CASE("a damaged storm.yaml loads or is refused, and does nothing worse") {
    std::mt19937 random{1};
    const std::string_view letters = " \t\n\r:#-'\"[]{}\\&*!|>u1";
    int refused = 0;
    for (int round = 0; round < 2000; ++round) {
        std::string text = cluster_yaml;
        for (int edits = draw(random, 1, 6); edits > 0; --edits) {
            const std::size_t at = random() % text.size();
            text.replace(at, random() % 3, 1, letters[random() % letters.size()]);
        }
        text.resize(text.size() - random() % 60);
        if (!message_of<sleet::config_error>([&] { sleet::detail::yaml_reader{text, "file"}.read(); }).empty())
            ++refused;
    }
    CHECK((refused > 100 && refused < 1900));
}

TEST_CASE("bad settings are refused before any thread starts") {
    CHECK(refusal(config{}.executors("snik", 2)) == "sleet.executors of `snik`: `2` is set for an unknown component");
    CHECK(refusal(config{}.executors("sink", 0)) == "sleet.executors of `sink`: `0` is not between 1 and 16384");
    CHECK(refusal(config{}.tasks("sink", -1)) == "topology.tasks of `sink`: `-1` is not between 0 and 1000000");
    CHECK(refusal(config{}.set("sink", "topology.workers", 2)) ==
          "topology.workers of `sink`: `2` can be set only for the whole topology");
    CHECK(refusal(config{}.message_timeout(-1s)) == "topology.message.timeout.secs: `-1` is not positive");
    CHECK(refusal(config{}.set("topology.tasks", 600'000)) ==
          "the topology would have 1200000 tasks, and the limit is 1000000");
    CHECK(refusal(config{}.set("topology.tasks", 5000)) ==
          "`source` and `sink` take the topology past its limit of 4194304 connected pairs of tasks");
    CHECK(message_of<sleet::config_error>([] {
              (void)sleet::plan_for<Hop<Numbers, Tally, sleet::chained>>(config{}.tasks("sink", 2));
          }) == "topology.tasks of `sink`: `2` is set for a chained bolt, which takes its counts from its sender");
}

TEST_CASE("topology.debug traces each emit and execute") {
    using Line = topology<spout<"a", Numbers>, bolt<"b", Relay, from<"a", sleet::chained>>,
                          bolt<"c", Relay, from<"b", shuffle>>>;
    CapturedLog log;
    sleet::run<Line>(config{}.debug(), with<"a">(300));
    std::map<std::string, int> counts;
    for (const std::string& line : log.events()) ++counts[line];
    CHECK(counts ==
          std::map<std::string, int>{{"debug: a task 0 on thread a-0: emit to b task 0, stream default", 300},
                                     {"debug: b task 0 on thread a-0: execute from a task 0, stream default", 300},
                                     {"debug: b task 0 on thread a-0: emit to c task 0, stream default", 300},
                                     {"debug: c task 0 on thread c-0: execute from b task 0, stream default", 300},
                                     {"debug: c task 0 on thread c-0: emit to nobody, stream default", 300}});
    CapturedLog one_component;
    sleet::run<Line>(config{}.set("c", "topology.debug", true), with<"a">(1));
    CHECK(one_component.events().size() == 2);
}
