#include "sources/source_config.hpp"

#include <re2/re2.h>

#include "base/overloaded.hpp"
#include "metastore/layout.hpp"
#include "query/options.hpp"
#include "sources/file/file_address.hpp"
#include "sources/kafka/client_params.hpp"

namespace millrace::sources {
namespace {

using query::Json;
using query::Options;
using std::chrono::seconds;

constexpr std::uint64_t max_readers = 16;
constexpr seconds longest_visibility = std::chrono::hours(12);
constexpr seconds longest_window = std::chrono::days(365);

Result<std::string> text_like(Options& options, std::string_view key, const char* pattern, std::string_view wanted) {
  std::string text = TRY(query::as_text(*TRY(options.require(key))));
  if (!RE2::FullMatch(text, pattern)) {
    return fail(ErrorKind::invalid_argument, "[{}] must be {}", key, wanted);
  }
  return text;
}

Result<std::uint64_t> count_up_to(Options& options, std::string_view key, std::uint64_t otherwise, std::uint64_t most) {
  const std::uint64_t count = TRY(options.count(key, otherwise));
  if (count == 0 || count > most) {
    return fail(ErrorKind::invalid_argument, "[{}] must be from 1 to {}, not {}", key, most, count);
  }
  return count;
}

Result<> read_seconds(Options& options, std::string_view key, seconds most, seconds& value) {
  value = seconds(TRY(count_up_to(options, key, value.count(), most.count())));
  return {};
}

Result<QueueParams> parse_queue(const Json& notifications) {
  const std::span<const Json> queues = query::as_list(notifications);
  if (queues.size() != 1) {
    return fail(ErrorKind::invalid_argument, "[notifications] must name exactly one queue");
  }
  Options options = TRY(Options::of(queues.front()));
  TRY(query::as_choice(*TRY(options.require("type")), {"sqs"}));

  QueueParams queue;
  queue.queue_url = TRY(text_like(options, "queue_url", R"(https?://[\w.:\[\]-]+(/[\w.-]+)+)",
                                  "a queue's URL, such as https://sqs.us-east-1.amazonaws.com/123456789012/logs"));
  const std::string_view type =
      TRY(query::as_choice(*TRY(options.require("message_type")), {"s3_notification", "raw_uri"}));
  queue.message_type = type == "raw_uri" ? MessageType::raw_uri : MessageType::s3_notification;
  TRY(read_seconds(options, "visibility_timeout_secs", longest_visibility, queue.visibility_timeout));
  TRY(read_seconds(options, "deduplication_window_duration_secs", longest_window, queue.window_duration));
  TRY(read_seconds(options, "deduplication_cleanup_interval_secs", longest_window, queue.cleanup_interval));
  queue.window_files = TRY(count_up_to(options, "deduplication_window_max_messages", queue.window_files, 1'000'000));
  TRY(options.finish());
  return queue;
}

Result<decltype(SourceConfig::params)> parse_file(Options& options) {
  const Json* filepath = options.take("filepath");
  const Json* notifications = options.take("notifications");
  if ((filepath == nullptr) == (notifications == nullptr)) {
    return fail(ErrorKind::invalid_argument, "a file source needs either [filepath] or [notifications]");
  }
  if (notifications != nullptr) {
    return TRY(parse_queue(*notifications));
  }
  FileParams file{TRY(query::as_text(*filepath))};
  TRY(parse_file_address(file.filepath));
  return file;
}

Result<ClientParams> parse_client_params(const Json& object) {
  if (!object.is_object()) {
    return fail(ErrorKind::invalid_argument, "[client_params] must be an object");
  }
  ClientParams params;
  for (const Json& param : object.children) {
    if (!params.try_emplace(param.key, TRY(query::as_text(param))).second) {
      return fail(ErrorKind::invalid_argument, "[{}] is given twice in [client_params]", param.key);
    }
  }
  TRY(check_client_params(params));
  return params;
}

Result<KafkaParams> parse_kafka(Options& options) {
  KafkaParams kafka;
  kafka.topic = TRY(text_like(options, "topic", R"([\w.-]{1,249})", "up to 249 letters, digits, '.', '_' and '-'"));
  kafka.client_params = TRY(parse_client_params(*TRY(options.require("client_params"))));
  kafka.client_log_level = TRY(options.choice("client_log_level", {"warn", "error", "info", "debug"}));
  kafka.backfill = TRY(options.flag("enable_backfill_mode", false));
  return kafka;
}

}  // namespace

Result<SourceConfig> parse_source_config(const Json& json) {
  Options options = TRY(Options::of(json));
  TRY(options.choice("version", {"0.9", "0.8", "0.7"}));

  SourceConfig config;
  config.id = TRY(query::as_text(*TRY(options.require("source_id"))));
  TRY(metastore::check_source_id(config.id));
  config.enabled = TRY(options.flag("enabled", true));
  const std::string_view format = TRY(options.choice("input_format", {"json", "plain_text", "plain"}));
  config.input_format = format == "json" ? InputFormat::json : InputFormat::plain_text;
  config.readers = TRY(count_up_to(options, "num_pipelines", 1, max_readers));

  const std::string_view type = TRY(query::as_choice(*TRY(options.require("source_type")), {"file", "kafka"}));
  Options params = TRY(Options::of(*TRY(options.require("params"))));
  if (type == "kafka") {
    config.params = TRY(parse_kafka(params));
  } else {
    config.params = TRY(parse_file(params));
  }
  TRY(params.finish());
  TRY(options.finish());

  if (config.readers > 1 && std::holds_alternative<FileParams>(config.params)) {
    return fail(ErrorKind::invalid_argument, "[num_pipelines] must be 1 for a single file");
  }
  return config;
}

Result<SourceConfig> stored_config(const metastore::Source& source) {
  SourceConfig config = TRY(parse_source_config(TRY(query::parse_json(source.config, "the stored source config"))));
  config.enabled = source.enabled;
  return config;
}

metastore::SourceType SourceConfig::type() const {
  return std::visit(Overloaded{[](const FileParams&) { return metastore::SourceType::file; },
                               [](const QueueParams&) { return metastore::SourceType::file_notifications; },
                               [](const KafkaParams&) { return metastore::SourceType::kafka; }},
                    params);
}

}  // namespace millrace::sources
