#include "metastore/snapshot_holds.hpp"

#include <algorithm>

namespace millrace::metastore {

void add_hold(OldestHolds& holds, const std::string& index, Time taken_at) {
  Time& oldest = holds.try_emplace(index, taken_at).first->second;
  oldest = std::min(oldest, taken_at);
}

void SnapshotHolds::add(const std::shared_ptr<const SnapshotHold>& hold) {
  const std::scoped_lock lock(mutex_);
  std::erase_if(holds_, [](const auto& other) { return other.expired(); });
  holds_.push_back(hold);
}

OldestHolds SnapshotHolds::own(Time now) const {
  const std::scoped_lock lock(mutex_);
  OldestHolds oldest;
  for (const auto& entry : holds_) {
    if (const auto hold = entry.lock(); hold && now < hold->until.load()) {
      std::ranges::for_each(hold->indexes, [&](const std::string& index) { add_hold(oldest, index, hold->taken_at); });
    }
  }
  return oldest;
}

void SnapshotHolds::set_others(OldestHolds holds) {
  const std::scoped_lock lock(mutex_);
  others_.swap(holds);
}

Time SnapshotHolds::collection_time(const std::string& index, Time now) const {
  const std::scoped_lock lock(mutex_);
  const auto other = others_.find(index);
  Time oldest = other == others_.end() ? now : std::min(now, other->second);
  for (const auto& entry : holds_) {
    const auto hold = entry.lock();
    if (hold && now < hold->until.load() && std::ranges::binary_search(hold->indexes, index)) {
      oldest = std::min(oldest, hold->taken_at);
    }
  }
  return oldest;
}

}  // namespace millrace::metastore
