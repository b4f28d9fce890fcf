#include "splitindex/search/leaf_excerpt.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <functional>

#include "splitindex/collect/excerpt.hpp"
#include "splitindex/collect/leading_totals.hpp"
#include "splitindex/failure.hpp"
#include "splitindex/rank/hit_ranker.hpp"

namespace millrace::splitindex {
namespace {

std::vector<Part> parts_of(const std::vector<LeafResult>& leaves, std::size_t aggregation) {
  std::vector<Part> parts;
  for (std::uint32_t leaf = 0; leaf < leaves.size(); ++leaf) {
    if (!leaves[leaf].partials.empty()) {
      parts.push_back({leaves[leaf].partials[aggregation].get(), 0, 0, leaf});
    }
  }
  return parts;
}

Excerpt condense_whole(const Aggregation& aggregation, Parts parts, RowTable& rows) {
  std::vector<Condensation::Share> shares;
  std::ranges::transform(parts, std::back_inserter(shares),
                         [](const Part& part) { return Condensation::Share{0, part}; });
  return condense({aggregation, shares, 1, rows});
}

}  // namespace

Hit RowTable::enter(RankedHit ranked) {
  entries.push_back({ranked.leaf, ranked.hit.row});
  ranked.hit.row = entries.size() - 1;
  return std::move(ranked.hit);
}

std::vector<TermsDemand> first_demands(const SearchSpec& spec) {
  constexpr std::size_t spare_leaders = 100;
  std::vector<TermsDemand> demands;
  for (std::size_t place = 0; place < spec.aggregations.size(); ++place) {
    const auto* terms = std::get_if<TermsAggregation>(&spec.aggregations[place].kind);
    if (terms != nullptr && shows_leaders(*terms) && terms->size > 0) {
      demands.push_back({place, (2 * std::min(terms->size, spec.max_buckets)) + spare_leaders});
    }
  }
  return demands;
}

Result<LeafExcerpt> make_excerpt(const SearchSpec& spec, const std::vector<LeafResult>& leaves,
                                 std::span<const TermsDemand> demands, RowTable& rows) {
  LeafExcerpt excerpt;
  std::vector<LeafHits> hits;
  for (std::uint32_t leaf = 0; leaf < leaves.size(); ++leaf) {
    excerpt.match_count += leaves[leaf].match_count;
    hits.push_back({0, leaf, leaves[leaf].hits});
  }
  for (RankedHit& ranked : first_hits(std::move(hits), spec.sort, spec.hit_count)) {
    excerpt.hits.push_back(rows.enter(std::move(ranked)));
  }
  for (std::size_t place = 0; place < spec.aggregations.size(); ++place) {
    const auto demand = std::ranges::find(demands, place, &TermsDemand::aggregation);
    excerpt.aggregations.push_back(demand == demands.end()
                                       ? condense_whole(spec.aggregations[place], parts_of(leaves, place), rows)
                                       : TRY(make_excerpt(spec, leaves, *demand, rows)));
  }
  return excerpt;
}

Result<Excerpt> make_excerpt(const SearchSpec& spec, const std::vector<LeafResult>& leaves, const TermsDemand& demand,
                             RowTable& rows) {
  return catch_failure([&] {
    const Aggregation& terms = spec.aggregations.at(demand.aggregation);
    return condense_leaders(terms, parts_of(leaves, demand.aggregation), demand, rows);
  });
}

Result<LeafResult> restore_leaf(const SearchSpec& spec, LeafExcerpt excerpt) {
  LeafResult leaf{excerpt.match_count, std::move(excerpt.hits), {}};
  for (std::size_t place = 0; place < spec.aggregations.size(); ++place) {
    leaf.partials.push_back(TRY(restore_partial(spec.aggregations[place], std::move(excerpt.aggregations.at(place)))));
  }
  return leaf;
}

Result<std::shared_ptr<const Partial>> restore_partial(const Aggregation& aggregation, Excerpt excerpt) {
  return catch_failure([&] { return restore(aggregation, std::move(excerpt)); });
}

std::optional<TermsDemand> what_is_lacking(const SearchSpec& spec, TermsDemand demand, std::span<const Leaders> all) {
  struct Tally {
    std::uint64_t count = 0;
    std::uint64_t bounds_passed = 0;  ///< Of the excerpts that have the key, and so hide nothing of it.
  };
  std::uint64_t bounds = 0;
  std::uint64_t cut_excerpts = 0;
  absl::flat_hash_map<std::string_view, Tally, TextHash, std::equal_to<>> tallies;
  for (const Leaders& leaders : all) {
    bounds += leaders.bound;
    cut_excerpts += leaders.bound > 0 ? 1 : 0;
    for (std::size_t place = 0; place < leaders.keys.size(); ++place) {
      Tally& tally = tallies[leaders.keys[place]];
      tally = {tally.count + leaders.counts.at(place), tally.bounds_passed + leaders.bound};
    }
  }
  Threshold shown(std::get<TermsAggregation>(spec.aggregations[demand.aggregation].kind).size);
  for (const auto& [key, tally] : tallies) {
    shown.add(tally.count);
  }
  // A key that no excerpt has could win, if only a tie. One that does has at least an equal share of that somewhere.
  if (bounds > 0 && bounds >= shown.value()) {
    demand.least_count = std::max<std::uint64_t>(1, (shown.value() + cut_excerpts - 1) / cut_excerpts);
    return demand;
  }
  bool is_exact = true;
  for (const auto& [key, tally] : tallies) {
    if (const std::uint64_t hidden = bounds - tally.bounds_passed; tally.count + hidden >= shown.value()) {
      is_exact = is_exact && hidden == 0;
      demand.keys.emplace_back(key);
    }
  }
  return is_exact ? std::nullopt : std::optional(std::move(demand));
}

}  // namespace millrace::splitindex
