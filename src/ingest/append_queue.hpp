#pragma once

#include <deque>
#include <string>
#include <vector>

#include "base/completion.hpp"
#include "ingest/byte_budget.hpp"
#include "ingest/segment.hpp"

namespace millrace::ingest {

/// A batch on its way to the log. If it is dropped before it is written, it fails as `unavailable`.
struct Append {
  splitindex::DocumentBatch batch;
  std::string compressed;  ///< What `compress_batch` gave.
  Reservation reservation;
  Completion<splitindex::DocumentId> done;
};

/// A segment that is being written, and those who wait for it. If it is dropped, they hear `unknown_outcome`.
struct SegmentWrite {
  Segment segment;
  std::vector<std::string> compressed = {};
  std::vector<Reservation> reservations = {};
  std::vector<Completion<splitindex::DocumentId>> completions = {};

  void acknowledge() const;

  /// Takes the failure of `ShardLog::append`.
  void refuse(const Error& cause) const;
};

/// Gathers the batches that arrive while a segment is being written, so that they share the next write.
class AppendQueue {
 public:
  [[nodiscard]] bool empty() const { return appends_.empty(); }

  void push(Append append) { appends_.push_back(std::move(append)); }

  /// Takes the oldest batches: at least one, and no more once they make a few megabytes.
  SegmentWrite take_segment(std::uint64_t origin, metastore::Position position, Time now);

 private:
  std::deque<Append> appends_;
};

}  // namespace millrace::ingest
