#pragma once

// Partial results as plain data, for a reduction that runs elsewhere. Many are condensed into one excerpt, and that is
// restored as one partial result, which reduces to what they would have.

#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "splitindex/collect/collector.hpp"
#include "splitindex/search/leaf_excerpt.hpp"

namespace millrace::splitindex {

/// What to condense for one aggregation.
struct Condensation {
  /// A part, and the owner that it has in the excerpt.
  struct Share {
    std::uint32_t owner = 0;
    Part part;
  };

  const Aggregation& aggregation;
  std::span<const Share> shares;
  std::uint32_t owner_count = 1;
  RowTable& rows;
};

Excerpt condense(const Condensation& condensation);
std::shared_ptr<const Partial> restore(const Aggregation& aggregation, Excerpt excerpt);

/// Of terms with one owner, only the buckets that are demanded.
Excerpt condense_leaders(const Aggregation& terms, Parts parts, const TermsDemand& demand, RowTable& rows);

/// The two steps for a kind of aggregation that makes no buckets.
struct Portage {
  Excerpt (*condense)(const Condensation&);
  std::shared_ptr<const Partial> (*restore)(Excerpt&&);
};

Portage portage_of(const TopHitsAggregation& kind);
Portage portage_of(const WordCountAggregation& kind);
Portage portage_of(const StatsAggregation& kind);
Portage portage_of(const ValueCountAggregation& kind);
Portage portage_of(const PercentilesAggregation& kind);
Portage portage_of(const CardinalityAggregation& kind);

}  // namespace millrace::splitindex
