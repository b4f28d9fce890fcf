#include "sources/kafka/rdkafka_consumer.hpp"

#include <librdkafka/rdkafka.h>
#include <syslog.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <span>
#include <tuple>
#include <utility>

#include "sources/chunk.hpp"

namespace millrace::sources {
namespace {

template <auto Destroy>
struct Destroyer {
  void operator()(auto* handle) const { Destroy(handle); }
};

void destroy_client(rd_kafka_t* client) {
  rd_kafka_destroy_flags(client, RD_KAFKA_DESTROY_F_NO_CONSUMER_CLOSE);
}

using Settings = std::unique_ptr<rd_kafka_conf_t, Destroyer<rd_kafka_conf_destroy>>;
using Client = std::unique_ptr<rd_kafka_t, Destroyer<destroy_client>>;
using EventQueue = std::unique_ptr<rd_kafka_queue_t, Destroyer<rd_kafka_queue_destroy>>;
using Delivery = std::unique_ptr<rd_kafka_message_t, Destroyer<rd_kafka_message_destroy>>;
using Failure = std::unique_ptr<rd_kafka_error_t, Destroyer<rd_kafka_error_destroy>>;
using PartitionList =
    std::unique_ptr<rd_kafka_topic_partition_list_t, Destroyer<rd_kafka_topic_partition_list_destroy>>;
using ErrorText = std::array<char, 512>;

constexpr std::size_t burst_bytes = 4 << 20;
constexpr int request_timeout_ms = 5000;
constexpr int farewell_polls = 20;
constexpr int farewell_poll_ms = 100;

Result<Settings> make_settings(const ClientParams& params) {
  Settings settings(rd_kafka_conf_new());
  for (const auto& [name, value] : params) {
    ErrorText error{};
    if (rd_kafka_conf_set(settings.get(), name.c_str(), value.c_str(), error.data(), error.size()) !=
        RD_KAFKA_CONF_OK) {
      return fail(ErrorKind::invalid_argument, "[client_params]: {}", error.data());
    }
  }
  return settings;
}

/// Whether the pause after a full queue is a setting, as it is from librdkafka 2.2 on.
bool has_queue_backoff() {
  return rd_kafka_version() >= 0x02020000;
}

int syslog_level(std::string_view name) {
  return name == "debug" ? LOG_DEBUG : name == "info" ? LOG_INFO : name == "warn" ? LOG_WARNING : LOG_ERR;
}

Result<> check(std::string_view what, rd_kafka_resp_err_t code) {
  return code == RD_KAFKA_RESP_ERR_NO_ERROR ? Result<>()
                                            : fail(ErrorKind::io, "kafka: cannot {}: {}", what, rd_kafka_err2str(code));
}

Result<> check(std::string_view what, const Failure& failure) {
  return check(what, rd_kafka_error_code(failure.get()));
}

class RdkafkaConsumer final : public Consumer {
 public:
  RdkafkaConsumer(std::string topic, ClientLog log) : topic_(std::move(topic)), log_(std::move(log)) {}
  RdkafkaConsumer(const RdkafkaConsumer&) = delete;
  RdkafkaConsumer& operator=(const RdkafkaConsumer&) = delete;

  /// Saying goodbye spares the group a session's timeout, but a broker that is down must not hold up the node.
  ~RdkafkaConsumer() override {
    delivery_.reset();
    if (!events_) {
      return;
    }
    leaving_ = true;
    if (rebalancing_) {
      drop_everything();
    }
    const Failure refused(rd_kafka_consumer_close_queue(client_.get(), events_.get()));
    for (int polls = 0; !refused && polls < farewell_polls && rd_kafka_consumer_closed(client_.get()) == 0; ++polls) {
      const Delivery ignored(rd_kafka_consumer_poll(client_.get(), farewell_poll_ms));
    }
  }

  Result<> join(const KafkaParams& params) {
    ClientParams values = params.client_params;
    values.try_emplace("log_level", std::to_string(syslog_level(params.client_log_level)));
    if (has_queue_backoff()) {
      values.try_emplace("fetch.queue.backoff.ms", "10");
    }
    Settings settings = TRY(make_settings(values));
    rd_kafka_conf_set_opaque(settings.get(), this);
    rd_kafka_conf_set_rebalance_cb(settings.get(), on_rebalance);
    rd_kafka_conf_set_error_cb(settings.get(), on_error);
    rd_kafka_conf_set_log_cb(settings.get(), on_log);
    // Commits fail in every rebalance and nothing depends on them, but with no callback each failure is logged.
    rd_kafka_conf_set_offset_commit_cb(settings.get(), [](auto... /*outcome*/) {});

    ErrorText error{};
    rd_kafka_conf_t* const given = settings.release();
    client_.reset(rd_kafka_new(RD_KAFKA_CONSUMER, given, error.data(), error.size()));
    if (!client_) {
      settings.reset(given);
      return fail(ErrorKind::invalid_argument, "kafka: {}", error.data());
    }
    TRY(check("start", rd_kafka_poll_set_consumer(client_.get())));
    events_.reset(rd_kafka_queue_get_consumer(client_.get()));
    return check("subscribe", rd_kafka_subscribe(client_.get(), list_of({RD_KAFKA_PARTITION_UA}).get()));
  }

  Result<Event> poll(Duration patience) override {
    const auto milliseconds = std::chrono::ceil<std::chrono::milliseconds>(patience).count();
    delivery_.reset(rd_kafka_consumer_poll(client_.get(), static_cast<int>(milliseconds)));
    if (!delivery_) {
      wake_fetchers();
      return std::exchange(called_back_, Nothing{});
    }
    const rd_kafka_message_t& message = *delivery_;
    const auto offset = static_cast<std::uint64_t>(message.offset);
    switch (message.err) {
      case RD_KAFKA_RESP_ERR_NO_ERROR:
        unbroken_bytes_ += std::max(message.len, min_record_weight);
        return Message{message.partition, offset, {static_cast<const char*>(message.payload), message.len}};
      case RD_KAFKA_RESP_ERR__PARTITION_EOF:
        return CaughtUp{message.partition, offset};
      case RD_KAFKA_RESP_ERR__AUTO_OFFSET_RESET:
        return OutOfRange{message.partition};
      // After these the client would go on past records that it could not read, or not go on at all.
      case RD_KAFKA_RESP_ERR__BAD_COMPRESSION:
      case RD_KAFKA_RESP_ERR__BAD_MSG:
      case RD_KAFKA_RESP_ERR__NOT_IMPLEMENTED:
      case RD_KAFKA_RESP_ERR__FATAL:
        return fail(ErrorKind::io, "kafka: {}", rd_kafka_message_errstr(&message));
      default:
        return Trouble{rd_kafka_message_errstr(&message)};
    }
  }

  Result<> accept(const Offsets& starts) override {
    rebalancing_.reset();
    const PartitionList list = starts_of(starts);
    return is_cooperative() ? check("assign", Failure(rd_kafka_incremental_assign(client_.get(), list.get())))
                            : check("assign", rd_kafka_assign(client_.get(), list.get()));
  }

  Result<> give_back(const std::vector<Partition>& partitions) override {
    rebalancing_.reset();
    const PartitionList list = list_of(partitions);
    return is_cooperative() ? check("unassign", Failure(rd_kafka_incremental_unassign(client_.get(), list.get())))
                            : check("unassign", rd_kafka_assign(client_.get(), nullptr));
  }

  // librdkafka cannot seek in a partition that it has stopped fetching, but it can be assigned anew.
  Result<> start_over(const Offsets& starts) override {
    if (is_cooperative()) {
      TRY(check("unassign", Failure(rd_kafka_incremental_unassign(client_.get(), starts_of(starts).get()))));
    }
    return accept(starts);
  }

  Result<> pause(const std::vector<Partition>& partitions) override {
    return check("pause", rd_kafka_pause_partitions(client_.get(), list_of(partitions).get()));
  }

  Result<> resume(const std::vector<Partition>& partitions) override {
    return check("resume", rd_kafka_resume_partitions(client_.get(), list_of(partitions).get()));
  }

  Result<Watermarks> ask_watermarks(Partition partition) override {
    std::int64_t low = 0;
    std::int64_t high = 0;
    TRY(check("get a partition's offsets", rd_kafka_query_watermark_offsets(client_.get(), topic_.c_str(), partition,
                                                                            &low, &high, request_timeout_ms)));
    return Watermarks{static_cast<std::uint64_t>(low), static_cast<std::uint64_t>(high)};
  }

  std::optional<std::uint64_t> known_end(Partition partition) override {
    std::int64_t low = -1;
    std::int64_t high = -1;
    rd_kafka_get_watermark_offsets(client_.get(), topic_.c_str(), partition, &low, &high);
    return high >= 0 ? std::optional<std::uint64_t>(high) : std::nullopt;
  }

  void commit(const Offsets& offsets) override { rd_kafka_commit(client_.get(), starts_of(offsets).get(), 1); }

 private:
  static void on_rebalance(rd_kafka_t* client, rd_kafka_resp_err_t change, rd_kafka_topic_partition_list_t* list,
                           void* opaque) {
    auto& self = *static_cast<RdkafkaConsumer*>(opaque);
    std::vector<Partition> partitions;
    for (const rd_kafka_topic_partition_t& entry : std::span(list->elems, list->cnt)) {
      partitions.push_back(entry.partition);
    }
    self.rebalancing_ = change == RD_KAFKA_RESP_ERR__ASSIGN_PARTITIONS ? Event(Assigned{std::move(partitions)})
                                                                       : Event(Revoked{std::move(partitions)});
    if (self.leaving_) {
      self.drop_everything();
    } else {
      self.hand_over(client, *self.rebalancing_);
    }
  }

  /// A connection that fails is in the client's own log already.
  static void on_error(rd_kafka_t* client, int code, const char* reason, void* opaque) {
    if (code != RD_KAFKA_RESP_ERR__TRANSPORT) {
      const char* said = code == RD_KAFKA_RESP_ERR__ALL_BROKERS_DOWN ? "no broker can be reached" : reason;
      static_cast<RdkafkaConsumer*>(opaque)->hand_over(client, Trouble{said});
    }
  }

  static void on_log(const rd_kafka_t* client, int level, const char* /*facility*/, const char* line) {
    static_cast<RdkafkaConsumer*>(rd_kafka_opaque(client))->log_(level, line);
  }

  /// Once its queue has been full, librdkafka fetches no more for up to a second after it has been emptied, unless
  /// something else wakes its broker threads. So after a burst they get a request, whose answer is of no interest.
  void wake_fetchers() {
    rd_kafka_topic_partition_list_t* assignment = nullptr;
    if (std::exchange(unbroken_bytes_, 0) < burst_bytes || has_queue_backoff() ||
        rd_kafka_assignment(client_.get(), &assignment) != RD_KAFKA_RESP_ERR_NO_ERROR) {
      return;
    }
    const PartitionList list(assignment);
    for (rd_kafka_topic_partition_t& entry : std::span(list->elems, list->cnt)) {
      entry.offset = RD_KAFKA_OFFSET_END;
    }
    rd_kafka_offsets_for_times(client_.get(), list.get(), 1);
  }

  /// Makes the poll that is running a callback return this.
  void hand_over(rd_kafka_t* client, Event event) {
    called_back_ = std::move(event);
    rd_kafka_yield(client);
  }

  /// Answers the rebalance that the group is waiting for.
  void drop_everything() {
    const auto* revoked = std::get_if<Revoked>(&*rebalancing_);
    std::ignore = revoked != nullptr ? give_back(std::vector(revoked->partitions)) : accept({});
  }

  [[nodiscard]] bool is_cooperative() const {
    const char* protocol = rd_kafka_rebalance_protocol(client_.get());
    return protocol != nullptr && std::string_view(protocol) == "COOPERATIVE";
  }

  [[nodiscard]] PartitionList list_of(const std::vector<Partition>& partitions) const {
    PartitionList list(rd_kafka_topic_partition_list_new(0));
    for (const Partition partition : partitions) {
      rd_kafka_topic_partition_list_add(list.get(), topic_.c_str(), partition);
    }
    return list;
  }

  [[nodiscard]] PartitionList starts_of(const Offsets& offsets) const {
    PartitionList list = list_of({});
    for (const auto& [partition, offset] : offsets) {
      rd_kafka_topic_partition_list_add(list.get(), topic_.c_str(), partition)->offset =
          offset == 0 ? RD_KAFKA_OFFSET_BEGINNING : static_cast<std::int64_t>(offset);
    }
    return list;
  }

  std::string topic_;
  ClientLog log_;
  Event called_back_;
  std::optional<Event> rebalancing_;  ///< What the group is waiting for an answer to.
  bool leaving_ = false;
  std::size_t unbroken_bytes_ = 0;  ///< Delivered since the queue was last empty.
  Client client_;
  EventQueue events_;
  Delivery delivery_;
};

}  // namespace

Result<> check_with_rdkafka(const ClientParams& params) {
  TRY(make_settings(params));
  return {};
}

Result<std::unique_ptr<Consumer>> open_consumer(const KafkaParams& params, ClientLog log) {
  auto consumer = std::make_unique<RdkafkaConsumer>(params.topic, std::move(log));
  TRY(consumer->join(params));
  return consumer;
}

}  // namespace millrace::sources
