#pragma once

// Drives the split library as a node would, with the splits in memory.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/document/batch_builder.hpp"
#include "splitindex/search/document_fetch.hpp"
#include "splitindex/search/reduce.hpp"
#include "splitindex/writer/split_writer.hpp"
#include "support/model/document.hpp"
#include "support/seeds.hpp"

namespace millrace::testing {

/// Ends the test on an error.
template <class T>
T must(Result<T> result) {
  REQUIRE_MESSAGE(result.has_value(), result.error().message);
  return detail::take_value(result);
}

struct StoredSplit {
  std::shared_ptr<const std::string> bytes;
  splitindex::SplitSummary summary;
};

using StoredIndex = std::vector<StoredSplit>;

Result<> add_padded(splitindex::BatchBuilder& builder, std::string_view json, std::string_view id = {});

StoredSplit store_batches(std::span<const splitindex::NumberedBatch> batches);

/// Gives the documents ids from several logs, cuts them into random batches, passes each batch through its encoded
/// form, and writes them as at most `most_splits` splits.
StoredIndex store_documents(Dice& dice, std::span<model::Document> documents, std::size_t most_splits);

Result<StoredSplit> merge(std::span<const StoredSplit> splits,
                          const splitindex::Query& left_out = {splitindex::MatchNone{}});

/// Merges the splits in random groups and orders, which leaves fewer of them unless there was only one.
StoredIndex merge_some(Dice& dice, StoredIndex splits);

struct Access {
  bool remote = false;       ///< Whether the file always says that it would have to wait.
  std::uint32_t slices = 1;  ///< How many slices each split is searched in.
  std::shared_ptr<splitindex::PageCache> cache = splitindex::make_page_cache(64 << 20);
  std::size_t excerpts = 0;    ///< If not zero, each index's leaves are reduced as so many excerpts, as in a cluster.
  std::size_t rehearsals = 0;  ///< How often each slice is searched beforehand, which has planes cut.
};

struct Answer {
  splitindex::SearchOutcome outcome;
  std::vector<splitindex::Document> documents;  ///< One for each hit.
};

/// Prunes, searches, reduces and fetches.
Result<Answer> search(std::span<const StoredIndex> indexes, const splitindex::SearchSpec& spec, const Access& access);

}  // namespace millrace::testing
