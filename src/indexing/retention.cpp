#include "indexing/retention.hpp"

#include <algorithm>

namespace millrace::indexing {

using metastore::SplitMetadata;

std::vector<std::string> expired_splits(const metastore::IndexMetadata& index, Time now) {
  const auto& [period, max_bytes] = index.settings.retention;
  if (!period && !max_bytes) {
    return {};
  }
  std::vector<std::pair<Time, const SplitMetadata*>> oldest_first;
  for (const SplitMetadata& split : index.splits) {
    if (split.is_published()) {
      oldest_first.emplace_back(split.newest_time, &split);
    }
  }
  std::ranges::sort(oldest_first);

  std::uint64_t kept_bytes = index.published_totals().bytes;
  std::vector<std::string> expired;
  for (const auto& [time, split] : oldest_first) {
    // The size limit spares the newest split, or a limit below the size of one would empty the index.
    const bool too_much = max_bytes && kept_bytes > *max_bytes && split != oldest_first.back().second;
    if (too_much || (period && time < now - *period)) {
      expired.push_back(split->id);
      kept_bytes -= split->size();
    }
  }
  return expired;
}

}  // namespace millrace::indexing
