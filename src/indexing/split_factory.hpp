#pragma once

#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <variant>
#include <vector>

#include "base/randomness.hpp"
#include "base/result.hpp"
#include "ingest/source_batch.hpp"
#include "metastore/index_metadata.hpp"
#include "metastore/layout.hpp"
#include "splitindex/file/split.hpp"
#include "storage/storage.hpp"

namespace millrace::indexing {

/// A split in memory.
struct RunPart {
  metastore::SplitMetadata metadata;
  std::shared_ptr<const std::string> bytes;
  std::shared_ptr<const splitindex::Split> split;
};

/// Documents that are indexed but not yet published: a part for each partition that has any.
struct Run {
  std::vector<metastore::CheckpointDelta> deltas;
  std::vector<RunPart> parts = {};

  [[nodiscard]] std::uint64_t size() const;
};

/// A split that is ready to be put in storage.
struct PackagedSplit {
  metastore::SplitMetadata metadata;
  std::variant<std::shared_ptr<const std::string>, std::shared_ptr<const storage::ScratchFile>> contents;
};

/// What is published in one step: new splits with their deltas, or one merged split in place of its parents.
struct Package {
  std::vector<PackagedSplit> files;
  std::vector<metastore::CheckpointDelta> deltas = {};
  std::vector<std::string> parents = {};

  [[nodiscard]] bool is_merge() const { return !parents.empty(); }
};

/// Makes one source's splits. Calls take long, and fail as `cancelled` on a stop. Thread-safe, and cheap to copy.
struct SplitFactory {
  metastore::IndexLocation location;
  std::string source_id;
  std::string node_id;
  metastore::IndexSettings settings;
  storage::Storage& storage;
  Randomness& randomness;
  std::shared_ptr<splitindex::PageCache> page_cache;
  std::string scratch_folder;
  std::stop_token stop;
  splitindex::Query left_out = {splitindex::MatchNone{}};  ///< By `merge`.

  /// Each batch must have its first id and its time of arrival.
  [[nodiscard]] Result<Run> seal(std::span<const ingest::SourceBatch> batches) const;

  /// Makes one run of several small ones.
  [[nodiscard]] Result<Run> join(std::span<const Run> runs) const;

  [[nodiscard]] Result<Package> package(std::span<const Run> runs) const;

  /// Reads published splits from storage. One that is missing is `damaged`.
  [[nodiscard]] Result<Package> merge(std::span<const metastore::SplitMetadata> parents) const;

  /// How many documents of a published split match.
  [[nodiscard]] Result<std::uint64_t> count(const metastore::SplitMetadata& split, splitindex::Query query) const;

  [[nodiscard]] Result<> upload(const Package& package) const;
};

}  // namespace millrace::indexing
