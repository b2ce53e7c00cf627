// Copies one Kafka topic into another, at least once, until it is stopped. Try:
//
//     kafka_copy localhost:9092 orders orders-copy -e read=2 -e write=2
//
//     read --fields--> write

#include "sink.hpp"
#include "spout.hpp"

#include <sleet/main.hpp>

#include <cstddef>
#include <string>
#include <tuple>
#include <vector>

// Grouping by partition keeps each partition's order, apart from resends.
using Copy =
    sleet::topology<sleet::spout<"read", kafka::Spout>,
                    sleet::bolt<"write", kafka::Sink, sleet::from<"read", sleet::fields<&kafka::Record::partition>>>>;

auto read_arguments(const std::vector<std::string>& arguments) {
    if (arguments.size() < 3) throw sleet::usage_error("give the brokers and two topics");
    const std::string& brokers = arguments[0];
    const std::string& from = arguments[1];
    const std::string& to = arguments[2];
    kafka::Properties consumer{{"bootstrap.servers", brokers}, {"group.id", "copy-to-" + to}};
    kafka::Properties producer{{"bootstrap.servers", brokers}};

    for (std::size_t i = 3; i < arguments.size(); i += 2) {
        const std::string& option = arguments[i];
        if (option != "--consumer" && option != "--producer")
            throw sleet::usage_error("unknown argument `" + option + "`");
        const std::string property = i + 1 < arguments.size() ? arguments[i + 1] : "";
        const std::size_t equals = property.find('=');
        if (equals == std::string::npos) throw sleet::usage_error(option + " needs KEY=VALUE");
        (option == "--consumer" ? consumer : producer)[property.substr(0, equals)] = property.substr(equals + 1);
    }
    return std::tuple{sleet::with<"read">(from, consumer), sleet::with<"write">(to, producer)};
}

int main(int argc, char** argv) {
    return sleet::main<Copy>(argc, argv, sleet::config{}.max_spout_pending(10'000),
                             sleet::usage{"BROKERS FROM TO [--consumer KEY=VALUE]... [--producer KEY=VALUE]...",
                                          "Copies the topic FROM into the topic TO. The keys are librdkafka's."},
                             read_arguments);
}
