#include "search/merge.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "base/catching.hpp"
#include "base/join.hpp"
#include "search/task_driver.hpp"
#include "splitindex/search/reduce.hpp"

namespace millrace::search {
namespace {

/// The hits that one split holds.
struct Fetch {
  OpenSplit split;
  std::vector<std::size_t> places;
  std::vector<std::uint32_t> rows;
};

struct Merged {
  SearchResult result;
  std::map<const splitindex::Split*, Fetch> fetches;
};

/// Whether merging takes less time than waking another thread would.
bool is_quick(const Search& search, const std::vector<IndexFindings>& findings) {
  constexpr std::size_t few_hits = 4'096;
  std::size_t leaves = 0;
  for (const IndexFindings& index : findings) {
    leaves += index.leaves.size();
  }
  return search.spec->aggregations.empty() && leaves * search.spec->hit_count <= few_hits;
}

Result<Merged> merge(Search& search, std::vector<IndexFindings>& findings) {
  Merged merged;
  SearchResult& result = merged.result;
  std::vector<std::vector<splitindex::LeafResult>> leaves;
  leaves.reserve(findings.size());
  for (IndexFindings& index : findings) {
    for (Error& failure : index.failures) {
      result.failures.push_back({leaves.size(), std::move(failure)});
    }
    result.timed_out = result.timed_out || !index.complete;
    leaves.push_back(std::move(index.leaves));
  }
  splitindex::SearchOutcome outcome = TRY(splitindex::reduce(*search.spec, leaves));
  result.targets = std::move(search.targets);
  result.match_count = outcome.match_count;
  result.aggregations = std::move(outcome.aggregations);
  for (splitindex::RankedHit& ranked : std::span(outcome.hits).subspan(std::min(search.from, outcome.hits.size()))) {
    const OpenSplit& split = findings[ranked.index].splits[ranked.leaf];
    Fetch& fetch = merged.fetches[split.split.get()];
    fetch.split = split;
    fetch.places.push_back(result.hits.size());
    fetch.rows.push_back(ranked.hit.row);
    result.hits.push_back({ranked.index, std::move(ranked.hit), {}});
  }
  return merged;
}

void fetch_documents(const std::shared_ptr<Merged>& merged, Executor& pool, const std::stop_token& stop,
                     const Completion<SearchResult>& done) {
  const Join<> all(merged->fetches.size(), [merged, done](const std::vector<Result<>>& outcomes) {
    done(all_values(outcomes).map([&] { return std::move(merged->result); }));
  });
  std::size_t number = 0;
  for (const auto& entry : merged->fetches) {
    // `all` keeps what these refer to alive.
    pool.post([&fetch = entry.second, &hits = merged->result.hits, &pool, stop, done = all.place(number++)] {
      const auto task = std::make_shared<splitindex::DocumentFetch>(fetch.split.split, fetch.rows);
      drive(task, fetch.split.object, pool, stop, [task, &fetch, &hits, done](Result<> outcome) {
        if (outcome) {
          auto place = fetch.places.begin();
          for (splitindex::Document& document : task->take_documents()) {
            hits[*place++].document = std::move(document);
          }
        }
        done(std::move(outcome));
      });
    });
  }
}

}  // namespace

void merge_and_fetch(Search search, std::vector<IndexFindings> findings, Executor& pool,
                     Completion<SearchResult> done) {
  const bool quick = is_quick(search, findings);
  auto job = [search = std::move(search), findings = std::move(findings), &pool, done = std::move(done)]() mutable {
    Result<Merged> merged = catching([&] { return merge(search, findings); });
    merged ? fetch_documents(std::make_shared<Merged>(std::move(*merged)), pool, search.abandoned, done)
           : done(fail(std::move(merged.error())));
  };
  quick ? job() : pool.post(std::move(job));
}

}  // namespace millrace::search
