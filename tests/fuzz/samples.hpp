#pragma once

// A few documents with every type of value, and the ways in which a node uses a split.

#include <absl/time/time.h>

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/document/batch_builder.hpp"
#include "splitindex/search/reduce.hpp"
#include "splitindex/writer/split_writer.hpp"

namespace millrace::fuzz {

using SplitPointer = std::shared_ptr<const splitindex::Split>;

inline constexpr absl::Time now = absl::FromUnixSeconds(1'900'000'000);

std::vector<std::string> sample_documents();

/// Gives the parser its padding and not a byte more.
Result<> add_document(splitindex::BatchBuilder& builder, std::string_view json, std::string_view id = {});

splitindex::DocumentBatch batch_of(std::span<const std::string> documents);

Result<std::string> write_split(std::span<const splitindex::DocumentBatch> batches);
Result<std::string> merge_splits(std::span<const SplitPointer> splits,
                                 const splitindex::Query& left_out = {splitindex::MatchNone{}});
Result<SplitPointer> open_split(std::string bytes);

/// Searches, reduces, and fetches the hits.
Result<> search(const SplitPointer& split, const splitindex::SearchSpec& spec);

/// The `_search` bodies that between them read every column of the samples in every way.
std::vector<std::string> sample_searches();

/// Reads a `_search` body for an index with no mapping.
Result<splitindex::SearchSpec> read_search(std::string_view body);

}  // namespace millrace::fuzz
