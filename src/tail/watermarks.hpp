#pragma once

#include <cstdint>
#include <map>

#include "splitindex/query/query.hpp"

namespace millrace::tail {

/// How far each log of an index has been read. A log's documents become searchable in the order of their ids, so one
/// number for each tells the old from the new, wherever seals, publishes and merges have moved them.
class Watermarks {
 public:
  /// Counts the document as read, with all that come before it in its log.
  void pass(splitindex::DocumentId id);

  /// The matches of the query that have not been read.
  [[nodiscard]] splitindex::Query unread(splitindex::Query query = {}) const;

  bool operator==(const Watermarks&) const = default;

 private:
  std::map<splitindex::DocumentId, std::uint64_t> first_unread_;  ///< By the first id of the log.
};

}  // namespace millrace::tail
