#pragma once

#include <cstdint>
#include <vector>

#include "metastore/index_settings.hpp"
#include "splitindex/document/batch.hpp"

namespace millrace::ingest {

/// Neighbouring documents of one partition.
struct BatchPart {
  std::uint64_t partition = 0;
  splitindex::DocumentBatch documents;
};

/// Puts the documents of each partition together, and gives the place that each had before; nothing if none has moved.
/// Ids count up through a batch, so this must come before they are given.
std::vector<std::uint32_t> sort_by_partition(splitindex::DocumentBatch& batch,
                                             const metastore::IndexSettings& settings);

/// Cuts a batch wherever the partition changes. One that was not sorted under these settings stays whole: partitions
/// only make tags selective, so no answer depends on them.
std::vector<BatchPart> cut_by_partition(const splitindex::DocumentBatch& batch,
                                        const metastore::IndexSettings& settings);

}  // namespace millrace::ingest
