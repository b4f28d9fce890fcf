#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/log.hpp"
#include "base/result.hpp"
#include "config/http_config.hpp"
#include "config/indexing_config.hpp"

namespace millrace::config {

struct ListenAddress {
  std::string host = "127.0.0.1";
  std::uint16_t port = 7280;  ///< Zero lets the system choose.
};

struct StorageLocation {
  enum class Kind : std::uint8_t { folder, bucket, memory };

  Kind kind = Kind::folder;
  std::string path;  ///< Of a folder; the whole URI of a bucket.
};

struct ClusterConfig {
  std::optional<ListenAddress> listen;     ///< Without it, the node is alone.
  std::optional<ListenAddress> advertise;  ///< What the others connect to, if that is not `listen`.
  std::string id = "millrace";
  std::string certificates;  ///< A folder that `millrace certs` has filled. Empty for no TLS.
  bool indexes = true;
  bool searches = true;
  /// A search whose splits have fewer documents than this in all runs on the node that was asked.
  std::uint64_t spread_documents = 5'000'000;
  Duration drain_delay = std::chrono::seconds(2);  ///< From no longer being ready to taking no more requests.
};

struct NodeConfig {
  std::string data_dir = "./millrace-data";
  std::optional<std::string> node_id;
  ListenAddress listen;
  std::optional<StorageLocation> storage;
  std::vector<std::string> source_roots;  ///< The folders in which sources may read.
  LogFormat log_format = LogFormat::text;
  std::optional<std::size_t> memory;  ///< See `plan_memory` for these three.
  std::optional<std::size_t> cache_memory;
  std::optional<std::size_t> ingest_memory;
  std::size_t cache_disk = 10'240 * mebibyte;
  std::size_t max_concurrent_searches = 64;
  IndexingConfig indexing;
  ClusterConfig cluster;
  HttpConfig http;

  /// Where none is given, a folder under the data directory.
  [[nodiscard]] StorageLocation storage_location() const;

  /// Where none is given, a file in the data directory.
  [[nodiscard]] std::string credentials_file() const;
};

Result<std::string> parse_node_id(std::string_view text);

/// Sets one value by its name in the config file. Flags go through here too, so both are checked alike.
Result<> apply_setting(NodeConfig& config, std::string_view name, std::string_view value);

/// Applies a YAML mapping of names to values. An unknown or repeated name is a failure.
Result<> apply_yaml(NodeConfig& config, const std::string& yaml);

/// Applies each `MILLRACE_NAME=value` of a null-ended list. Other programs use the prefix too, so an unknown name is a
/// failure only if it looks like a slip for a setting.
Result<> apply_environment(NodeConfig& config, const char* const* variables);

}  // namespace millrace::config
