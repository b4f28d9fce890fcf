#pragma once

#include <cstddef>
#include <string>

#include "base/completion.hpp"
#include "ingest/byte_budget.hpp"
#include "splitindex/document/batch.hpp"
#include "splitindex/document/value.hpp"

namespace millrace::ingest {

/// The write side of a node, as the APIs see it. Thread-safe.
///
/// Each callback runs exactly once, within the call or on another thread, which it must not keep for long. A failure
/// of kind `unavailable` means that nothing was done and the client should try again.
class IngestService {
 public:
  virtual ~IngestService() = default;

  /// Waits a few seconds at most for room to hold a request's body. Keep the reservation until the body is freed and
  /// its batches have been given to `append`, which accounts for them from then on.
  virtual void reserve(std::size_t bytes, Callback<Reservation> done) = 0;

  /// Adds a batch of at least one document, creating the index if need be, and gives the id of its first document once
  /// it is durable. After `unknown_outcome` the whole batch may or may not appear; after any other failure it will not.
  /// It compresses the batch on the calling thread.
  virtual void append(const std::string& index, splitindex::DocumentBatch batch,
                      Callback<splitindex::DocumentId> done) = 0;

  /// Completes when all that the index has acknowledged is searchable.
  virtual void refresh(const std::string& index, Callback<> done) = 0;

  /// Completes when all that the index has acknowledged is in published splits.
  virtual void flush(const std::string& index, Callback<> done) = 0;

  /// Whether the node takes writes: false once it has begun to drain.
  [[nodiscard]] virtual bool ready() const = 0;
};

}  // namespace millrace::ingest
