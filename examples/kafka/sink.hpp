#pragma once

#include "client.hpp"

#include <array>
#include <chrono>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <utility>

namespace kafka {

/// Writes records to a topic. An input is acked when the broker has it, and fails otherwise. With no tracked spout to
/// send it again, a failed delivery is an error.
class Sink : Client {
public:
    Sink(std::string topic, Properties properties) : Client(std::move(topic), std::move(properties)) {}

    void open(auto& ctx) {
        require("delivery.report.only.error", "false");
        Conf conf{rd_kafka_conf_new()};
        rd_kafka_conf_set_dr_msg_cb(conf.get(), [](rd_kafka_t*, const rd_kafka_message_t* report, void* self) {
            static_cast<Sink*>(static_cast<Client*>(self))->settle(*static_cast<Entry*>(report->_private), report->err);
        });
        connect(RD_KAFKA_PRODUCER, std::move(conf),
                {{"enable.idempotence", "true"},
                 {"partitioner", "murmur2_random"},               // As Java's producer.
                 {"message.timeout.ms", "20000"},                 // Before the spout's own timeout resends.
                 {"topic.metadata.propagation.max.ms", "5000"}}); // A missing topic is named before that.
        watch(Queue{rd_kafka_queue_get_main(handle())}, ctx.waker());
    }

    sleet::task<> run(auto& ctx) {
        while (!ctx.input_ended()) {
            // After `stop`, whatever is held at the flush fails, though it may be about to arrive.
            ctx.delay_flush(!in_flight_.empty());
            const std::optional<Record> record = co_await ctx.next(patience); // Empty when a report wakes the task.
            if (record) {
                Entry& entry = *in_flight_.emplace(serials_++, ctx.hold()).first;
                while (!offer(*record, entry)) {
                    const auto deadline = ctx.now() + patience;
                    co_await ctx.answered(deadline);
                    serve();
                }
            }
            serve();
        }
        while (!in_flight_.empty()) {
            const auto deadline = ctx.now() + patience;
            co_await ctx.answered(deadline);
            serve();
        }
    }

private:
    using Entry = std::pair<const std::uint64_t, sleet::held>;

    static constexpr std::chrono::seconds patience{1};

    /// False if the producer's queue is full, and a report will make room.
    bool offer(const Record& record, Entry& entry) {
        const auto bytes = [](rd_kafka_vtype_t type, const std::optional<std::string>& text) {
            return rd_kafka_vu_t{type,
                                 {.mem = {text ? const_cast<char*>(text->data()) : nullptr, text ? text->size() : 0}}};
        };
        const std::array parts{rd_kafka_vu_t{RD_KAFKA_VTYPE_TOPIC, {.cstr = topic()}},
                               rd_kafka_vu_t{RD_KAFKA_VTYPE_MSGFLAGS, {.i = RD_KAFKA_MSG_F_COPY}},
                               rd_kafka_vu_t{RD_KAFKA_VTYPE_TIMESTAMP, {.i64 = record.time}},
                               rd_kafka_vu_t{RD_KAFKA_VTYPE_OPAQUE, {.ptr = &entry}},
                               bytes(RD_KAFKA_VTYPE_KEY, record.key),
                               bytes(RD_KAFKA_VTYPE_VALUE, record.value)};
        const Error refused{rd_kafka_produceva(handle(), parts.data(), parts.size())};
        if (!refused) return true;
        const rd_kafka_resp_err_t code = rd_kafka_error_code(refused.get());
        if (code == RD_KAFKA_RESP_ERR__QUEUE_FULL && in_flight_.size() > 1) return false;
        settle(entry, code);
        return true;
    }

    void settle(Entry& entry, rd_kafka_resp_err_t code) {
        sleet::held input = std::move(in_flight_.extract(entry.first).mapped());
        if (code == RD_KAFKA_RESP_ERR_NO_ERROR) return input.ack();
        const bool tracked{input};
        input.fail();
        const bool hopeless = code == RD_KAFKA_RESP_ERR_UNKNOWN_TOPIC_OR_PART ||
                              code == RD_KAFKA_RESP_ERR__UNKNOWN_TOPIC || code == RD_KAFKA_RESP_ERR_TOPIC_EXCEPTION ||
                              code == RD_KAFKA_RESP_ERR_TOPIC_AUTHORIZATION_FAILED || code == RD_KAFKA_RESP_ERR__FATAL;
        if (hopeless || !tracked) failure_ = code;
        else warn(code, std::string{"a record was not delivered: "} + rd_kafka_err2str(code));
    }

    /// Takes the delivery reports that have come, and throws what their callback could not.
    void serve() {
        rd_kafka_poll(handle(), 0);
        if (failure_ == RD_KAFKA_RESP_ERR_NO_ERROR) return;
        check_alive();
        check(std::exchange(failure_, RD_KAFKA_RESP_ERR_NO_ERROR));
    }

    std::map<std::uint64_t, sleet::held> in_flight_; ///< Each message points at its entry.
    std::uint64_t serials_ = 0;
    rd_kafka_resp_err_t failure_ = RD_KAFKA_RESP_ERR_NO_ERROR;
};

} // namespace kafka
