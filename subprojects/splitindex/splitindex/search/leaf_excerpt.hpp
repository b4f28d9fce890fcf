#pragma once

// What many leaves have found, as plain data of a size that another machine can take.
//
// Terms that are ranked by count may be millions, so an excerpt has only the leaders of those, and a bound on the count
// of any other. `what_is_lacking` then tells what else the exact answer needs: at most twice, and seldom at all.

#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/result.hpp"
#include "splitindex/search/leaf_search.hpp"

namespace millrace::splitindex {

/// The leaves of one excerpt must have fewer documents than this.
inline constexpr std::uint64_t max_excerpt_documents = std::numeric_limits<std::uint32_t>::max();

/// The partial result of one aggregation.
struct Excerpt {
  std::vector<std::string> keys;
  std::vector<std::uint32_t> owners;       ///< Of each bucket, or of each hit.
  std::vector<std::uint32_t> key_numbers;  ///< Of each bucket.
  std::vector<std::uint32_t> counts;       ///< Of each bucket or, with hits, each owner.
  std::vector<Excerpt> children;
  std::uint64_t omitted_count = 0;  ///< The sum of the counts of the buckets that are left out,
  std::uint32_t omitted_bound = 0;  ///< and what none of them exceeds.
  std::vector<std::string> states;  ///< Of a metric, by owner.
  std::vector<Hit> hits;
};

struct LeafExcerpt {
  std::uint64_t match_count = 0;
  std::vector<Hit> hits;
  std::vector<Excerpt> aggregations;
};

/// Which buckets are wanted of one of a spec's aggregations.
struct TermsDemand {
  std::size_t aggregation = 0;
  std::size_t leader_count = 0;                                           ///< The greatest so many,
  std::uint64_t least_count = std::numeric_limits<std::uint64_t>::max();  ///< those with this count or more,
  std::vector<std::string> keys = {};                                     ///< and these, even if they are empty.
};

/// Where the hits of excerpts are: their `row` is a place in this.
class RowTable {
 public:
  struct Entry {
    std::size_t leaf = 0;
    std::uint32_t row = 0;
  };

  Hit enter(RankedHit ranked);

  std::vector<Entry> entries;
};

/// One for each aggregation of which the leaders may be enough.
std::vector<TermsDemand> first_demands(const SearchSpec& spec);

Result<LeafExcerpt> make_excerpt(const SearchSpec& spec, const std::vector<LeafResult>& leaves,
                                 std::span<const TermsDemand> demands, RowTable& rows);

Result<Excerpt> make_excerpt(const SearchSpec& spec, const std::vector<LeafResult>& leaves, const TermsDemand& demand,
                             RowTable& rows);

/// As if it were one leaf.
Result<LeafResult> restore_leaf(const SearchSpec& spec, LeafExcerpt excerpt);
Result<std::shared_ptr<const Partial>> restore_partial(const Aggregation& aggregation, Excerpt excerpt);

/// Of one aggregation, what `what_is_lacking` reads.
struct Leaders {
  explicit Leaders(const Excerpt& terms) : keys(terms.keys), counts(terms.counts), bound(terms.omitted_bound) {}

  std::vector<std::string> keys;
  std::vector<std::uint32_t> counts;
  std::uint32_t bound = 0;
};

/// Given what all leaves gave for a demand, a wider one for those with a bound; or nothing, if the answer is exact.
std::optional<TermsDemand> what_is_lacking(const SearchSpec& spec, TermsDemand demand, std::span<const Leaders> all);

}  // namespace millrace::splitindex
