#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "base/clock.hpp"
#include "base/randomness.hpp"
#include "ingest/byte_budget.hpp"
#include "metastore/checkpoint.hpp"
#include "splitindex/document/batch.hpp"
#include "splitindex/document/value.hpp"

namespace millrace::ingest {

std::uint64_t count_documents(const std::vector<splitindex::DocumentBatch>& batches);

/// What a source gives its pipeline: documents, and the stretches of its partitions that they came from. The two are
/// published together or not at all. There may be no documents, as when every record was bad.
struct SourceBatch {
  std::vector<splitindex::DocumentBatch> documents;
  std::vector<metastore::CheckpointDelta> deltas;

  // The indexer fills these in for a source that has no log to keep them in.
  std::optional<splitindex::DocumentId> first_id = {};
  std::optional<Time> arrival = {};

  std::vector<Reservation> reservations = {};  ///< Held until the documents are in a run.

  [[nodiscard]] std::uint64_t document_count() const { return count_documents(documents); }
  [[nodiscard]] std::size_t memory_bytes() const;
};

/// The `origin` for documents that are numbered from now on: 52 bits of microseconds since 1970, then 12 random ones.
std::uint64_t new_origin(Time now, Randomness& randomness);

}  // namespace millrace::ingest
