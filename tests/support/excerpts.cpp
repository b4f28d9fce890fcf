#include "support/excerpts.hpp"

#include <doctest/doctest.h>

#include "splitindex/search/leaf_excerpt.hpp"

namespace millrace::testing {
namespace {

using namespace splitindex;

struct Group {
  std::vector<LeafResult> leaves;
  RowTable rows;
};

Result<> widen(const SearchSpec& spec, TermsDemand& demand, std::vector<Group>& groups) {
  for (int round = 0;; ++round) {
    std::vector<Leaders> leaders;
    leaders.reserve(groups.size());
    for (Group& group : groups) {
      leaders.emplace_back(TRY(make_excerpt(spec, group.leaves, demand, group.rows)));
    }
    const std::optional<TermsDemand> wider = what_is_lacking(spec, demand, leaders);
    if (!wider) {
      return {};
    }
    REQUIRE(round < 2);
    demand = *wider;
  }
}

}  // namespace

Result<SearchOutcome> reduce_as_excerpts(const SearchSpec& spec, std::span<const std::vector<LeafResult>> indexes,
                                         std::size_t excerpts) {
  std::vector<Group> groups(indexes.size() * excerpts);
  for (std::size_t index = 0; index < indexes.size(); ++index) {
    for (std::size_t leaf = 0; leaf < indexes[index].size(); ++leaf) {
      groups[(index * excerpts) + (leaf % excerpts)].leaves.push_back(indexes[index][leaf]);
    }
  }
  std::vector<TermsDemand> demands = first_demands(spec);
  for (TermsDemand& demand : demands) {
    demand.leader_count = 1;
    TRY(widen(spec, demand, groups));
  }
  std::vector<std::vector<LeafResult>> restored(indexes.size());
  for (std::size_t place = 0; Group& group : groups) {
    restored[place++ / excerpts].push_back(
        TRY(restore_leaf(spec, TRY(make_excerpt(spec, group.leaves, demands, group.rows)))));
  }
  SearchOutcome outcome = TRY(reduce(spec, restored));
  for (RankedHit& ranked : outcome.hits) {
    const RowTable::Entry entry = groups[(ranked.index * excerpts) + ranked.leaf].rows.entries.at(ranked.hit.row);
    ranked.leaf += entry.leaf * excerpts;
    ranked.hit.row = entry.row;
  }
  return outcome;
}

}  // namespace millrace::testing
