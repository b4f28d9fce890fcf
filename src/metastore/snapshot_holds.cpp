#include "metastore/snapshot_holds.hpp"

#include <algorithm>

namespace millrace::metastore {

void SnapshotHolds::add(const std::shared_ptr<const SnapshotHold>& hold) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(holds_, [](const auto& other) { return other.expired(); });
  holds_.push_back(hold);
}

Time SnapshotHolds::collection_time(const std::string& index, Time now) const {
  const std::scoped_lock lock(mutex_);
  Time oldest = now;
  for (const auto& entry : holds_) {
    const auto hold = entry.lock();
    if (hold && now < hold->until.load() && std::ranges::binary_search(hold->indexes, index)) {
      oldest = std::min(oldest, hold->taken_at);
    }
  }
  return oldest;
}

}  // namespace millrace::metastore
