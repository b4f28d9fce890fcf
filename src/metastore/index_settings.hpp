#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "mapping/mapping_pointer.hpp"

namespace millrace::metastore {

/// A published split is dropped when either limit says so.
struct Retention {
  std::optional<Duration> period = {};          ///< Since the time of its newest document.
  std::optional<std::uint64_t> max_bytes = {};  ///< Of all published splits; the oldest go first.

  bool operator==(const Retention&) const = default;
};

/// What a user may choose for an index. Where a size or time is absent, the node's own applies.
struct IndexSettings {
  mapping::MappingPointer mapping = {};
  std::optional<std::string> timestamp_field = {};
  std::vector<std::string> tag_fields = {};
  std::vector<std::string> partition_fields = {};  ///< Documents that differ in these go to different splits.
  std::uint64_t max_partitions = 200;

  std::optional<Duration> publish_interval = {};
  std::optional<std::uint64_t> split_documents = {};
  std::optional<Duration> maturation_period = {};
  bool merge = true;

  Retention retention = {};

  /// The fields that may hold a document's time, in order of preference.
  [[nodiscard]] std::vector<std::string> time_fields() const {
    return timestamp_field ? std::vector{*timestamp_field} : std::vector<std::string>{"@timestamp", "timestamp"};
  }

  bool operator==(const IndexSettings&) const = default;
};

}  // namespace millrace::metastore
