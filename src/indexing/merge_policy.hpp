#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "config/indexing_config.hpp"
#include "metastore/index_metadata.hpp"

namespace millrace::indexing {

/// A split of this share of the target size is merged no more.
inline constexpr double full_weight = 0.5;

/// Which of a row of splits to merge. The count is zero if none.
struct Neighbours {
  std::size_t first = 0;
  std::size_t count = 0;
};

/// Takes the sizes of splits that are not full, as shares of the target size, and picks as many neighbours as it can
/// whose merge stays within the target and is either full or `growth` times the largest of them. A document that starts
/// in a split of weight w is therefore rewritten at most 1 + log(1/w) / log(growth) times.
Neighbours pick_neighbours(std::span<const double> weights, double growth);

enum class Traffic : std::uint8_t {
  busy,   ///< More splits are coming, so only merges that gain much are worth their cost.
  quiet,  ///< Searches gain from every split fewer.
};

struct MergeScope {
  const metastore::IndexMetadata& index;
  const config::IndexingConfig& config;
  Time now;
  const std::set<std::string>& set_aside;  ///< Ids of splits to leave alone.
  /// Whether a node may still be merging its young splits.
  std::function<bool(const std::string&)> is_present = [](const std::string& /*node_id*/) { return true; };
  /// The node whose planner gathers the small splits that a node has left when it stopped writing.
  std::function<std::string(const std::string&)> heir_of = [](const std::string& node_id) { return node_id; };
};

/// For how long a node must have published nothing of a source for its small splits to pass to its heir.
inline Duration bequest_delay(const config::IndexingConfig& config) {
  return config.quiet_period * 3 / 2;
}

/// When the newest published document of a source arrived, by the node that has it in a split. A node's own merges
/// leave that as it is.
using Arrivals = std::map<std::string, Time, std::less<>>;
Arrivals last_arrivals(const metastore::IndexMetadata& index, std::string_view source_id);

/// The next splits that a source's planner should merge, or none. It considers only the young splits of that source
/// that its node has made or inherited, since other planners are merging the rest.
std::vector<metastore::SplitMetadata> plan_merge(const MergeScope& scope, std::string_view source_id,
                                                 std::string_view node_id, Traffic traffic);

/// The next splits that the compactor should merge, or none. It considers only those that no planner owns any more,
/// and joins neighbours in time from the same day, whatever their sources.
std::vector<metastore::SplitMetadata> plan_compaction(const MergeScope& scope);

}  // namespace millrace::indexing
