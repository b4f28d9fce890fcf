#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>

#include "base/clock.hpp"

namespace millrace::config {

inline constexpr std::size_t mebibyte = std::size_t{1} << 20;

/// The sizes and times that shape the write path.
struct IndexingConfig {
  /// For all documents of the node that have arrived and are not yet searchable.
  std::size_t ingest_memory = 128 * mebibyte;
  /// How long a write waits for memory, or for its pipeline, before it is refused.
  Duration patience = std::chrono::seconds(5);

  /// A run is sealed when this much of parsed documents is waiting, or the oldest has waited for `run_delay`.
  std::size_t run_bytes = 24 * mebibyte;
  Duration run_delay = std::chrono::milliseconds(300);

  /// An index's runs are published when they reach this size, when the oldest document is as old as
  /// `publish_interval`, or when the runs of all indexes reach `fresh_memory`.
  std::size_t publish_bytes = 32 * mebibyte;
  Duration publish_interval = std::chrono::seconds(10);
  std::size_t fresh_memory = 96 * mebibyte;

  /// No merge makes a split larger than either of these.
  std::uint64_t split_documents = 10'000'000;
  std::size_t split_bytes = 1024 * mebibyte;
  /// A source that has published nothing for this long has its splits merged as a flush would.
  Duration quiet_period = std::chrono::seconds(30);
  /// A split whose first document is this old passes from its source's planner to the compactor.
  Duration maturation_period = std::chrono::hours(1);

  /// How long after its last sign of life a node's shards are taken over.
  Duration lease = std::chrono::seconds(10);

  /// How long the files of replaced splits are kept for searches that are still reading them.
  Duration grace = std::chrono::minutes(10);
};

}  // namespace millrace::config
