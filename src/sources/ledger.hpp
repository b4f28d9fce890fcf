#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "metastore/change.hpp"
#include "metastore/index_metadata.hpp"
#include "sources/reader.hpp"

namespace millrace::sources {

/// The checkpoint step that publishing a chunk makes, if it makes one.
std::optional<metastore::CheckpointDelta> delta_of(const Chunk& chunk);

/// Which partitions the readers of one pipeline have, how far they have read, and how much of that is published. Not
/// thread-safe.
class Ledger {
 public:
  /// The metadata has the source, as it was when the pipeline started.
  Ledger(std::string source_id, metastore::Holder holder, metastore::MetadataPointer metadata);

  /// Takes revisions in any order. One in which the source has been changed or reset says nothing of this pipeline.
  void learn(metastore::MetadataPointer metadata);

  [[nodiscard]] std::map<std::string, Progress> checkpoints() const;

  /// To claim partitions, commit `opening`, then `takeover` if there is one, learning each outcome, and then `grant`.
  [[nodiscard]] metastore::Operation opening(const std::vector<std::string>& partitions) const;
  [[nodiscard]] std::optional<metastore::Operation> takeover(const std::vector<std::string>& partitions) const;
  Outlet::Claim grant(const std::string& partition);
  void release(const std::string& partition) { claimed_.erase(partition); }

  void record(const Chunk& chunk);
  [[nodiscard]] Mark pushed() const { return published_ + unpublished_.size(); }
  [[nodiscard]] Mark published() const { return published_; }

 private:
  [[nodiscard]] bool uses_shards() const;
  [[nodiscard]] bool is_published(const metastore::CheckpointDelta& delta) const;

  std::string source_id_;
  metastore::Holder holder_;
  metastore::MetadataPointer metadata_;
  std::set<std::string> claimed_;
  std::deque<metastore::CheckpointDelta> unpublished_;
  Mark published_ = 0;
};

}  // namespace millrace::sources
