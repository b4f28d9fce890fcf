#pragma once

#include <cstdint>
#include <memory>

#include "splitindex/file/split_reader.hpp"
#include "splitindex/match/row_set.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::splitindex {

/// Scores the matches of a query in one split. Not thread-safe.
class Scorer {
 public:
  virtual ~Scorer() = default;

  /// Writes the score of each of the rows, which all match, at its place.
  virtual void score(std::uint32_t block, const RowSet& rows, float* by_row) = 0;

  /// No score in the block is greater. Reads no page.
  [[nodiscard]] virtual float ceiling(std::uint32_t block) const = 0;
};

// A scorer refers to what it is made from.
std::unique_ptr<Scorer> make_scorer(const Query& query, SplitReader& split);
std::unique_ptr<Scorer> make_phrase_scorer(const Phrase& phrase, float weight, SplitReader& split);

}  // namespace millrace::splitindex
