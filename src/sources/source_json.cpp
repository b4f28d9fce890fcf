#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include "sources/kafka/client_params.hpp"
#include "sources/source_config.hpp"

namespace millrace::sources {
namespace {

class ConfigWriter {
 public:
  explicit ConfigWriter(Secrets secrets) : secrets_(secrets) {}

  std::string write(const SourceConfig& config) && {
    json_.StartObject();
    text("version", "0.9");
    text("source_id", config.id);
    count("num_pipelines", config.readers);
    flag("enabled", config.enabled);
    text("source_type", std::holds_alternative<KafkaParams>(config.params) ? "kafka" : "file");
    json_.Key("params");
    json_.StartObject();
    std::visit([this](const auto& params) { write_params(params); }, config.params);
    json_.EndObject();
    text("input_format", config.input_format == InputFormat::json ? "json" : "plain_text");
    json_.EndObject();
    return {buffer_.GetString(), buffer_.GetSize()};
  }

 private:
  void write_params(const FileParams& file) { text("filepath", file.filepath); }

  void write_params(const QueueParams& queue) {
    json_.Key("notifications");
    json_.StartArray();
    json_.StartObject();
    text("type", "sqs");
    text("queue_url", queue.queue_url);
    text("message_type", queue.message_type == MessageType::raw_uri ? "raw_uri" : "s3_notification");
    count("visibility_timeout_secs", queue.visibility_timeout.count());
    count("deduplication_window_duration_secs", queue.window_duration.count());
    count("deduplication_window_max_messages", queue.window_files);
    count("deduplication_cleanup_interval_secs", queue.cleanup_interval.count());
    json_.EndObject();
    json_.EndArray();
  }

  void write_params(const KafkaParams& kafka) {
    text("topic", kafka.topic);
    text("client_log_level", kafka.client_log_level);
    json_.Key("client_params");
    json_.StartObject();
    for (const auto& [name, value] : kafka.client_params) {
      text(name.c_str(), secrets_ == Secrets::hidden && is_secret(name) ? hidden_secret : value);
    }
    json_.EndObject();
    flag("enable_backfill_mode", kafka.backfill);
  }

  void text(const char* key, std::string_view value) {
    json_.Key(key);
    json_.String(value.data(), value.size());
  }

  void count(const char* key, std::uint64_t value) {
    json_.Key(key);
    json_.Uint64(value);
  }

  void flag(const char* key, bool value) {
    json_.Key(key);
    json_.Bool(value);
  }

  Secrets secrets_;
  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> json_{buffer_};
};

}  // namespace

std::string to_json(const SourceConfig& config, Secrets secrets) {
  return ConfigWriter(secrets).write(config);
}

}  // namespace millrace::sources
