#include "splitindex/search/reduce.hpp"

#include "splitindex/collect/collector.hpp"
#include "splitindex/failure.hpp"
#include "splitindex/rank/hit_ranker.hpp"

namespace millrace::splitindex {

Result<SearchOutcome> reduce(const SearchSpec& spec, std::span<const std::vector<LeafResult>> indexes) {
  SearchOutcome outcome;
  std::vector<LeafHits> hits;
  std::vector<std::vector<Part>> parts(spec.aggregations.size());
  for (std::uint32_t index = 0; index < indexes.size(); ++index) {
    for (std::uint32_t leaf = 0; leaf < indexes[index].size(); ++leaf) {
      const LeafResult& result = indexes[index][leaf];
      outcome.match_count += result.match_count;
      hits.push_back({index, leaf, result.hits});
      for (std::size_t place = 0; place < result.partials.size(); ++place) {
        parts[place].push_back({result.partials[place].get(), 0, index, leaf});
      }
    }
  }
  outcome.hits = first_hits(std::move(hits), spec.sort, spec.hit_count);
  BucketBudget budget(spec.max_buckets);
  for (std::size_t place = 0; place < parts.size(); ++place) {
    outcome.aggregations.push_back(
        TRY(catch_failure([&] { return reduce(Reduction{spec.aggregations[place], parts[place], budget}); })));
  }
  return outcome;
}

}  // namespace millrace::splitindex
