// The readers of text from outside. The first byte picks one.

#include <sleet/report/escape.hpp>
#include <sleet/storm/codec.hpp>
#include <sleet/storm_yaml.hpp>
#include <sleet/web/http.hpp>

#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

namespace {

using namespace sleet::detail;

void require(bool holds) {
    if (!holds) std::abort();
}

void read_request(std::string_view bytes) {
    http::request whole;
    http::request part;
    const int status = http::parse(bytes, whole);
    // However it arrives, a request that is good is never refused or taken early.
    const int early = http::parse(bytes.substr(0, bytes.size() / 2), part);
    require(status != 200 || early == 0 || (early == 200 && part.body == whole.body));
    for (const auto& field : http::decode(whole.body)) {
        require(http::decode(http::encode({{"e", field.second}})).at(0).second == field.second);
        require(printable(printable(field.second)) == printable(field.second));
    }
}

void read_config(std::string_view bytes) {
    try {
        (void)yaml_reader{std::string{bytes}, "fuzz"}.read();
    } catch (const sleet::config_error& error) {
        require(std::string_view{error.what()}.starts_with("fuzz"));
    }
}

struct Sample {
    std::string text;
    std::vector<std::optional<std::int64_t>> numbers;
    std::variant<double, std::pair<bool, char>> either;
};

void read_frame(std::string_view bytes) {
    storm::json_value values;
    std::string once;
    try {
        storm::json_reader::read(bytes, values);
        storm::write_tuple(once, storm::read_tuple<Sample>(values));
    } catch (const storm::protocol_error&) {
        return;
    }
    std::string twice;
    storm::json_reader::read(once, values);
    storm::write_tuple(twice, storm::read_tuple<Sample>(values));
    require(once == twice);
}

} // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    sleet::set_log_sink([](sleet::log_level /*level*/, std::string_view /*text*/) {});
    const std::string_view bytes{reinterpret_cast<const char*>(data), size};
    if (bytes.starts_with('h')) read_request(bytes.substr(1));
    if (bytes.starts_with('y')) read_config(bytes.substr(1));
    if (bytes.starts_with('j')) read_frame(bytes.substr(1));
    return 0;
}
