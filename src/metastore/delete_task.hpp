#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "base/clock.hpp"
#include "mapping/mapping_pointer.hpp"

namespace millrace::metastore {

inline constexpr std::size_t max_pending_delete_tasks = 256;
inline constexpr std::size_t max_finished_delete_tasks = 100;

/// Deletes the matching documents of the splits that were published before it: that is, of every shard and partition up
/// to its checkpoint of that moment. It keeps all that its query is read by, so that the query never changes meaning.
struct DeleteTask {
  enum class Language : std::uint8_t { elastic, quickwit };

  Language language = Language::elastic;
  std::string request;  ///< As JSON: Elasticsearch's query, or Quickwit's delete query.

  std::uint64_t number = 0;  ///< They count from 1.
  Time created_at = {};
  std::optional<Time> finished_at = {};  ///< When the last published split became free of its documents.
  mapping::MappingPointer mapping = {};  ///< Until it is finished.
  std::vector<std::string> time_fields = {};

  bool operator==(const DeleteTask&) const = default;
};

}  // namespace millrace::metastore
