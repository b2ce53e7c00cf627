// What the Kafka spout and sink have in common.
#pragma once

#include <sleet/sleet.hpp>

#include <librdkafka/rdkafka.h>

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string>
#include <tuple>
#include <utility>

namespace kafka {

/// What the spout emits and the sink takes. A null key or value differs from an empty one.
struct Record {
    std::optional<std::string> key;
    std::optional<std::string> value;
    std::int64_t time = 0;      ///< Milliseconds since 1970. For the sink, 0 means now.
    std::int32_t partition = 0; ///< Where it was read. The sink ignores this and the offset.
    std::int64_t offset = 0;
};

/// librdkafka's configuration, such as `bootstrap.servers`.
using Properties = std::map<std::string, std::string>;

template <class T, auto Destroy>
struct Deleter {
    void operator()(T* object) const { Destroy(object); }
};

template <class T, auto Destroy>
using Owned = std::unique_ptr<T, Deleter<T, Destroy>>;

using Conf = Owned<rd_kafka_conf_t, rd_kafka_conf_destroy>;
using Error = Owned<rd_kafka_error_t, rd_kafka_error_destroy>;
using Queue = Owned<rd_kafka_queue_t, rd_kafka_queue_destroy>;

/// One task's connection. Its callbacks run inside that task's polls, and must not throw.
class Client {
public:
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;

protected:
    Client(std::string topic, Properties properties) : topic_(std::move(topic)), properties_(std::move(properties)) {}
    ~Client() = default;

    [[nodiscard]] rd_kafka_t* handle() const { return handle_.get(); }
    [[nodiscard]] const char* topic() const { return topic_.c_str(); }

    /// The user's properties are stronger than `defaults`. Each callback's opaque is this `Client`.
    void connect(rd_kafka_type_t type, Conf conf, const Properties& defaults) {
        std::array<char, 512> why{};
        properties_.insert(defaults.begin(), defaults.end());
        for (const auto& [key, value] : properties_) {
            if (rd_kafka_conf_set(conf.get(), key.c_str(), value.c_str(), why.data(), why.size()) != RD_KAFKA_CONF_OK)
                throw error(why.data());
        }
        rd_kafka_conf_set_opaque(conf.get(), this);
        rd_kafka_conf_set_error_cb(conf.get(), [](rd_kafka_t*, int code, const char* reason, void* self) {
            static_cast<Client*>(self)->warn(code, reason); // Passing, unless `check_alive` says otherwise.
        });
        handle_.reset(rd_kafka_new(type, conf.get(), why.data(), why.size()));
        if (!handle_) throw error(why.data());
        std::ignore = conf.release(); // The handle has taken it.
    }

    /// Sets a property that the guarantees depend on.
    void require(const std::string& key, const std::string& value) {
        if (properties_.emplace(key, value).first->second != value) throw error(key + " must be " + value);
    }

    /// Wakes the task whenever `queue` stops being empty.
    void watch(const Queue& queue, sleet::waker waker) {
        waker_ = std::move(waker);
        rd_kafka_queue_cb_event_enable(
            queue.get(), [](rd_kafka_t*, void* task) { static_cast<sleet::waker*>(task)->wake(); }, &waker_);
    }

    void check_alive() const {
        std::array<char, 512> why{};
        if (rd_kafka_fatal_error(handle(), why.data(), why.size()) != RD_KAFKA_RESP_ERR_NO_ERROR)
            throw error(why.data());
    }

    void check(rd_kafka_resp_err_t code) const {
        if (code != RD_KAFKA_RESP_ERR_NO_ERROR) throw error(rd_kafka_err2str(code));
    }

    [[nodiscard]] std::runtime_error error(const std::string& what) const {
        return std::runtime_error{"Kafka topic `" + topic_ + "`: " + what};
    }

    /// At most one line in five seconds for each code, since an outage repeats itself.
    void warn(int code, const std::string& what) {
        const auto now = std::chrono::steady_clock::now();
        if (now < quiet_until_[code]) return;
        quiet_until_[code] = now + std::chrono::seconds{5};
        sleet::log(sleet::log_level::warning, error(what).what());
    }

private:
    /// Closing would call back into a spout that is already destroyed.
    static void destroy(rd_kafka_t* handle) { rd_kafka_destroy_flags(handle, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE); }

    std::string topic_;
    Properties properties_;
    std::map<int, std::chrono::steady_clock::time_point> quiet_until_;
    sleet::waker waker_; ///< Outlives the handle, whose threads use it.
    Owned<rd_kafka_t, destroy> handle_;
};

} // namespace kafka
