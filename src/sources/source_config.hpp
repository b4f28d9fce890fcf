#pragma once

#include <chrono>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <variant>

#include "base/result.hpp"
#include "metastore/index_metadata.hpp"
#include "query/json.hpp"

namespace millrace::sources {

enum class InputFormat : std::uint8_t { json, plain_text };

struct FileParams {
  std::string filepath;

  bool operator==(const FileParams&) const = default;
};

enum class MessageType : std::uint8_t { s3_notification, raw_uri };

struct QueueParams {
  std::string queue_url;
  MessageType message_type = MessageType::s3_notification;
  std::chrono::seconds visibility_timeout{60};
  std::chrono::seconds window_duration{3600};
  std::uint64_t window_files = 100'000;
  std::chrono::seconds cleanup_interval{60};

  bool operator==(const QueueParams&) const = default;
};

using ClientParams = std::map<std::string, std::string>;

struct KafkaParams {
  std::string topic;
  ClientParams client_params = {};
  std::string client_log_level = "warn";
  bool backfill = false;  ///< Whether to stop at the end of the topic.

  bool operator==(const KafkaParams&) const = default;
};

/// A pull source, as Quickwit's source config describes it.
struct SourceConfig {
  std::string id;
  std::variant<FileParams, QueueParams, KafkaParams> params;
  InputFormat input_format = InputFormat::json;
  std::uint64_t readers = 1;  ///< `num_pipelines`.
  bool enabled = true;

  [[nodiscard]] metastore::SourceType type() const;

  bool operator==(const SourceConfig&) const = default;
};

/// Checks all that does not depend on the node. No error repeats a secret.
Result<SourceConfig> parse_source_config(const query::Json& json);

Result<SourceConfig> stored_config(const metastore::Source& source);

enum class Secrets : std::uint8_t { hidden, kept };

/// With secrets kept, `parse_source_config` gives the same config back.
std::string to_json(const SourceConfig& config, Secrets secrets);

}  // namespace millrace::sources
