#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "splitindex/collect/selection.hpp"
#include "splitindex/match/matcher.hpp"
#include "splitindex/query/hit.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::splitindex {

/// Stands for a sort value within one split: a row with a smaller rank comes first.
using Rank = std::int64_t;

struct RankRange {
  Rank best = 0;
  Rank worst = 0;
};

/// Where a sort value falls among the ranks.
struct RankPlace {
  Rank rank = 0;       ///< Rows of a smaller rank come before the value.
  bool is_tie = true;  ///< If not, the rows of this rank all come after it.
};

/// One sort key in one split.
class SortField {
 public:
  virtual ~SortField() = default;

  /// Whether rows of equal rank have equal values.
  [[nodiscard]] virtual bool is_exact() const = 0;
  /// Reads no page.
  [[nodiscard]] virtual RankRange ranks_in(std::uint32_t block) const = 0;
  virtual RankPlace place_of(const std::optional<Value>& value) = 0;

  /// Writes a rank for each row of a selection that repeats none.
  virtual void rank(const Selection& selection, Rank* ranks) = 0;
  /// May take out rows whose ranks are worse than this.
  virtual void drop_worse_than(Rank /*rank*/, std::uint32_t /*block*/, RowSet& /*rows*/) {}

  virtual std::optional<Value> value_of(std::uint32_t block, Row row) = 0;
  virtual void wish(std::uint32_t block) = 0;
};

// A field refers to what it is made from.
std::unique_ptr<SortField> make_sort_field(const SortKey& key, SplitReader& split);
std::unique_ptr<SortField> make_id_field(const SortKey& key, SplitReader& split);
/// Only for rows that match the query.
std::unique_ptr<SortField> make_score_field(const SortKey& key, const Query& query, SplitReader& split);

}  // namespace millrace::splitindex
