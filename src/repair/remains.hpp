#pragma once

// What the files of an index tell without `index.json`.

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "repair/split_choice.hpp"
#include "storage/storage.hpp"

namespace millrace::repair {

struct FoundShard {
  std::optional<std::uint64_t> seal;  ///< Its number.
  /// By number. One that cannot be read has no ids.
  std::map<std::uint64_t, std::optional<splitindex::IdRange>> segments;
};

/// The files of one incarnation.
struct Remains {
  std::vector<FoundSplit> splits;
  std::map<std::string, std::string> unreadable_splits;  ///< By id, what is wrong.
  std::map<metastore::PartitionId, FoundShard> shards;
  Time last_arrival = Time::min();

  [[nodiscard]] bool holds_documents() const;
};

/// Reads every segment, and the footer of every split. By incarnation.
Result<std::map<std::string, Remains>> find_remains(storage::Storage& storage, const std::string& index);

}  // namespace millrace::repair
