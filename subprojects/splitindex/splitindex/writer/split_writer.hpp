#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "base/result.hpp"
#include "splitindex/document/batch.hpp"
#include "splitindex/document/value.hpp"
#include "splitindex/file/split.hpp"
#include "splitindex/query/pruning.hpp"

namespace millrace::splitindex {

inline constexpr std::uint32_t max_split_documents = 2'000'000'000;

/// Takes a split's bytes in order, in pieces of about a megabyte.
using ByteSink = std::function<Result<>(std::string_view)>;

struct NumberedBatch {
  DocumentBatch batch;
  DocumentId first_id;  ///< The later documents count up from it.
};

struct WriteOptions {
  std::string annotation;                ///< Kept in the footer for the caller.
  std::vector<std::string> time_fields;  ///< The fields to give `TimeBounds` for.
  std::stop_token stop;
  Query left_out = {MatchNone{}};  ///< A merge keeps no trace of the documents that match it, and so may keep none.
};

struct SplitSummary {
  std::uint64_t document_count = 0;
  ByteRange footer;  ///< It ends where the file does.
  std::vector<TimeBounds> time_bounds;
};

/// Writes the documents of the batches, in order, as one split. It runs on the calling thread.
Result<SplitSummary> write_split(std::span<const NumberedBatch> batches, const WriteOptions& options,
                                 const ByteSink& sink);

/// Writes the documents of the splits, in order, as one split, a column at a time. The inputs' files must never answer
/// that they would have to wait.
Result<SplitSummary> merge_splits(std::span<const std::shared_ptr<const Split>> splits, const WriteOptions& options,
                                  const ByteSink& sink);

}  // namespace millrace::splitindex
