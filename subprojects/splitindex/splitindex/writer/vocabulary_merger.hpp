#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "splitindex/document/interner.hpp"
#include "splitindex/file/column_reader.hpp"
#include "splitindex/writer/page_sink.hpp"
#include "splitindex/writer/sorted_lists.hpp"

namespace millrace::splitindex {

/// Tokens in the order in which they first came, and how often each did.
struct TokenTally {
  Interner tokens;
  std::vector<std::uint64_t> counts;
};

/// Writes one vocabulary for the loose tokens, to which it adds others, and those of the stored columns. Gives the new
/// codes of each stored column's tokens, and then of the loose ones.
std::vector<Renumbering> merge_vocabularies(TokenTally& loose, std::span<ColumnReader* const> stored,
                                            VocabularyHead& head, PageSink& sink);

}  // namespace millrace::splitindex
