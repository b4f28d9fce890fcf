#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "base/clock.hpp"

namespace millrace::metastore {

/// Asks that the files of some indexes' snapshots be kept, for longer than the collector's grace if need be.
struct SnapshotHold {
  std::vector<std::string> indexes;  ///< Ascending.
  Time taken_at;
  std::atomic<Time> until;
};

/// When the oldest snapshot that is held of each index was taken.
using OldestHolds = std::map<std::string, Time>;

void add_hold(OldestHolds& holds, const std::string& index, Time taken_at);

/// The holds on this node, and those that the others tell of in their leases. One ends at its time, or when its last
/// owner lets it go. Thread-safe.
class SnapshotHolds {
 public:
  void add(const std::shared_ptr<const SnapshotHold>& hold);

  [[nodiscard]] OldestHolds own(Time now) const;
  void set_others(OldestHolds holds);

  /// The time that an index's collector is to go by: `now`, or else that of the oldest snapshot that is held.
  [[nodiscard]] Time collection_time(const std::string& index, Time now) const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::weak_ptr<const SnapshotHold>> holds_;
  OldestHolds others_;
};

}  // namespace millrace::metastore
