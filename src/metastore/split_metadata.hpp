#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/bytes.hpp"
#include "base/clock.hpp"
#include "metastore/checkpoint.hpp"
#include "metastore/tags.hpp"
#include "splitindex/query/pruning.hpp"

namespace millrace::metastore {

/// A split is staged before its file is put, and marked before its file is deleted.
enum class SplitState : std::uint8_t { staged, published, marked_for_deletion };

/// Who made a split, and of what.
struct Provenance {
  std::string source_id;
  std::string node_id;
  std::uint64_t partition = 0;    ///< Splits of different partitions are never merged.
  std::uint64_t merge_count = 0;  ///< The most merges that any of its documents has been through.
  Time first_arrival = Time::max();
  Time last_arrival = Time::min();

  bool operator==(const Provenance&) const = default;
};

struct SplitMetadata {
  std::string id;
  SplitState state = SplitState::staged;
  Time state_since;
  Provenance provenance;
  std::uint64_t document_count = 0;
  ByteRange footer;  ///< It ends where the file does.
  std::vector<splitindex::TimeBounds> time_bounds;
  Time newest_time;  ///< Of any document: the date in its time field or, if it has none, its arrival.
  Tags tags;
  std::uint64_t purged_up_to = 0;  ///< It has no document that this delete task, or an earlier one, deletes.

  [[nodiscard]] std::uint64_t size() const { return footer.end(); }
  [[nodiscard]] bool is_published() const { return state == SplitState::published; }

  bool operator==(const SplitMetadata&) const = default;
};

/// What a split's footer tells of it, for whoever has the files and not `index.json`.
struct SplitAnnotation {
  Provenance provenance;
  std::vector<CheckpointDelta> deltas = {};  ///< What was read to fill it; after merges, only the latest.
  std::vector<std::string> parents = {};     ///< The published splits that it replaces.

  bool operator==(const SplitAnnotation&) const = default;
};

}  // namespace millrace::metastore
