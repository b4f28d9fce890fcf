#pragma once

// The holder's side of a pin.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "cluster/metadata_calls.hpp"
#include "metastore/catalog.hpp"

namespace millrace::cluster {

/// The token under which a node holds each of its shards.
using Tokens = std::map<metastore::PartitionId, std::string>;

Tokens tokens_of(const std::string& node_id, const metastore::IndexMetadata& metadata);

struct RunOutline {
  std::vector<splitindex::TimeBounds> time_bounds;
  std::vector<metastore::CheckpointDelta> deltas;
  std::uint64_t document_count = 0;
  std::uint64_t size = 0;
};

struct PinnedIndex {
  metastore::MetadataPointer newer;  ///< Null unless the holder is ahead of the caller.
  Tokens vouched;                    ///< The shards of which `runs` has all that is searchable and not published.
  std::vector<RunOutline> runs;
};

/// The holder keeps the runs for the call's session.
struct PinRuns {
  static constexpr std::string_view method = "pin";
  using Reply = std::map<std::string, PinnedIndex>;

  std::map<std::string, std::uint64_t> revisions;  ///< The caller's, of each index.
  bool publishes = false;                          ///< Whether to flush, and keep nothing.
};

void serve_pins(Calls& calls, std::string node_id, LocalWrites& writes, const metastore::Catalog& catalog);

/// What this node keeps of an index for a session of the sender's.
std::vector<metastore::FreshRun> pinned_runs(const Sender& sender, std::uint64_t session, const std::string& index);

}  // namespace millrace::cluster
