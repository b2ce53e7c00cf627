#pragma once

#include "client.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

namespace kafka {

/// Emits a topic's records at least once. Each task is a member of the consumer group `group.id`, which shares out the
/// partitions. A partition's committed offset never passes a record that is not acked.
class Spout : Client {
public:
    using output = Record;

    /// Serials are never used again, so an answer from before a rebalance or a restart finds nothing.
    struct message_id {
        std::int32_t partition;
        std::uint64_t serial;
    };

    Spout(std::string topic, Properties properties) : Client(std::move(topic), std::move(properties)) {}

    void open(auto& ctx) {
        if (ctx.settings().get("topology.max.spout.pending", 0L) == 0)
            throw error("set max_spout_pending, which bounds the records kept for resending");
        // librdkafka commits what `store` gives it: periodically, before it gives a partition up, and at the close.
        require("enable.auto.commit", "true");
        require("enable.auto.offset.store", "false");
        Conf conf{rd_kafka_conf_new()};
        rd_kafka_conf_set_rebalance_cb(conf.get(), [](rd_kafka_t*, rd_kafka_resp_err_t event, auto* list, void* self) {
            static_cast<Spout*>(static_cast<Client*>(self))->rebalance(event, list);
        });
        connect(
            RD_KAFKA_CONSUMER, std::move(conf),
            {{"auto.offset.reset", "earliest"}, {"auto.commit.interval.ms", "1000"}, {"session.timeout.ms", "10000"}});
        if (rd_kafka_poll_set_consumer(handle()) != RD_KAFKA_RESP_ERR_NO_ERROR) throw error("set group.id");
        watch(Queue{rd_kafka_queue_get_consumer(handle())}, ctx.waker());
        const List topics{rd_kafka_topic_partition_list_new(1)};
        rd_kafka_topic_partition_list_add(topics.get(), topic(), RD_KAFKA_PARTITION_UA);
        check(rd_kafka_subscribe(handle(), topics.get()));
        ctx.set_timer(ctx.now() + period);
    }

    sleet::task<> run(auto& ctx) {
        while (co_await ctx.ready()) {
            held_for_ = 0;
            set_paused(false);
            if (poll(ctx)) continue;
            const auto deadline = ctx.now() + period;
            if (!co_await ctx.woken(deadline)) break;
        }
    }

    /// A member that does not poll is expelled, so while `run` is held back this polls with the partitions paused.
    /// After `stop` it does not: a rebalance then waits for the last acks, and nothing is read twice.
    void on_timer(auto& ctx) {
        ctx.set_timer(ctx.now() + period);
        store();
        check_alive();
        if (++held_for_ < 4 || ctx.stop_token().stop_requested()) return;
        set_paused(true);
        poll(ctx);
    }

    void ack(message_id id, auto&) {
        if (find(id) != nullptr) partitions_[id.partition].unacked.erase(id.serial);
    }

    /// Resends without end, after 0.1 s at first and 6.4 s at most. After `stop` the record is left for the next run.
    void fail(message_id id, auto& ctx) {
        if (Unacked* const kept = find(id)) {
            ctx.retry_after(kept->backoff, id);
            kept->backoff = std::min(kept->backoff * 2, std::chrono::milliseconds{6400});
        }
    }

    void retry(message_id id, auto& ctx) {
        if (const Unacked* const kept = find(id)) ctx.emit_tracked(id, kept->record);
    }

    /// Commits and leaves the group. Unlike `rd_kafka_consumer_close`, it gives up if the broker is away.
    void close(auto&) {
        store();
        const Queue queue{rd_kafka_queue_new(handle())};
        if (const Error refused{rd_kafka_consumer_close_queue(handle(), queue.get())})
            throw error(rd_kafka_error_string(refused.get()));
        const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds{5};
        while (rd_kafka_consumer_closed(handle()) == 0) {
            if (std::chrono::steady_clock::now() > deadline)
                throw error("the broker did not answer the last commit, so records may be read again");
            const Message unwanted{rd_kafka_consume_queue(queue.get(), 10)};
        }
    }

private:
    using List = Owned<rd_kafka_topic_partition_list_t, rd_kafka_topic_partition_list_destroy>;
    using Message = Owned<rd_kafka_message_t, rd_kafka_message_destroy>;

    struct Unacked {
        Record record;
        std::chrono::milliseconds backoff{100};
    };

    /// Acked records leave no trace, so gaps in the offsets do not matter, and a record that keeps failing costs only
    /// itself.
    struct Partition {
        std::map<std::uint64_t, Unacked> unacked; ///< By serial, which is the order of reading.
        std::int64_t next = RD_KAFKA_OFFSET_INVALID;

        [[nodiscard]] std::int64_t resume_at() const {
            return unacked.empty() ? next : unacked.begin()->second.record.offset;
        }
    };

    static constexpr std::chrono::milliseconds period{250};

    static std::optional<std::string> bytes(const void* data, std::size_t size) {
        if (data == nullptr) return std::nullopt;
        return std::string{static_cast<const char*>(data), size};
    }

    /// Serves callbacks and emits at most one record, without waiting. False if nothing was there.
    bool poll(auto& ctx) {
        const Message got{rd_kafka_consumer_poll(handle(), 0)};
        if (!got) return false;
        if (got->err == RD_KAFKA_RESP_ERR__MAX_POLL_EXCEEDED) {
            warn(got->err, rd_kafka_message_errstr(got.get())); // The executor was blocked. The task joins again.
            return true;
        }
        // After some errors librdkafka skips what it could not read, and a commit must not pass that.
        if (got->err != RD_KAFKA_RESP_ERR_NO_ERROR) throw error(rd_kafka_message_errstr(got.get()));
        Record record{bytes(got->key, got->key_len), bytes(got->payload, got->len),
                      std::max<std::int64_t>(rd_kafka_message_timestamp(got.get(), nullptr), 0), got->partition,
                      got->offset};
        const message_id id{got->partition, serials_++};
        Partition& from = partitions_[id.partition];
        from.unacked.emplace(id.serial, Unacked{record});
        from.next = got->offset + 1;
        ctx.emit_tracked(id, std::move(record));
        return true;
    }

    Unacked* find(message_id id) {
        const auto from = partitions_.find(id.partition);
        if (from == partitions_.end()) return nullptr;
        const auto kept = from->second.unacked.find(id.serial);
        return kept == from->second.unacked.end() ? nullptr : &kept->second;
    }

    /// The assigned partitions, with the offsets that are safe to commit.
    [[nodiscard]] List positions() const {
        List list{rd_kafka_topic_partition_list_new(static_cast<int>(partitions_.size()))};
        for (const auto& [number, partition] : partitions_)
            rd_kafka_topic_partition_list_add(list.get(), topic(), number)->offset = partition.resume_at();
        return list;
    }

    /// It is refused only for partitions that are no longer this task's to commit.
    void store() const { rd_kafka_offsets_store(handle(), positions().get()); }

    void set_paused(bool paused) {
        if (std::exchange(paused_, paused) == paused) return;
        (paused ? rd_kafka_pause_partitions : rd_kafka_resume_partitions)(handle(), positions().get());
    }

    /// A revoked partition's unacked records are forgotten: its next owner reads them again.
    void rebalance(rd_kafka_resp_err_t event, rd_kafka_topic_partition_list_t* list) {
        const bool gained = event == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS;
        store();
        if (paused_ && !gained) rd_kafka_resume_partitions(handle(), list); // A pause would outlast the assignment.
        for (int i = 0; i < list->cnt; ++i) {
            if (gained) partitions_[list->elems[i].partition] = {};
            else partitions_.erase(list->elems[i].partition);
        }
        const char* const protocol = rd_kafka_rebalance_protocol(handle());
        if (protocol != nullptr && protocol == std::string_view{"COOPERATIVE"}) {
            const Error refused{(gained ? rd_kafka_incremental_assign : rd_kafka_incremental_unassign)(handle(), list)};
            if (refused) warn(event, rd_kafka_error_string(refused.get()));
        } else if (const auto code = rd_kafka_assign(handle(), gained ? list : nullptr)) {
            warn(code, rd_kafka_err2str(code));
        }
        if (paused_ && gained) rd_kafka_pause_partitions(handle(), list);
    }

    static inline std::atomic<std::uint64_t> serials_;
    std::map<std::int32_t, Partition> partitions_;
    long held_for_ = 0; ///< Timer periods since `run` last had a turn.
    bool paused_ = false;
};

} // namespace kafka
