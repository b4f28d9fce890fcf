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
  std::vector<std::uint32_t> rows;
  std::vector<splitindex::Document*> destinations;
};

/// Moving it moves no document.
struct Merged {
  void want(const std::vector<IndexFindings>& findings, const splitindex::RankedHit& ranked,
            splitindex::Document& destination) {
    const OpenSplit& split = findings[ranked.index].splits[ranked.leaf];
    Fetch& fetch = fetches[{ranked.index, split.split->name()}];
    fetch.split = split;
    fetch.rows.push_back(ranked.hit.row);
    fetch.destinations.push_back(&destination);
  }

  void want_top_hits(const std::vector<IndexFindings>& findings,
                     const std::vector<splitindex::AggregationResult>& aggregations) {
    for (const splitindex::AggregationResult& aggregation : aggregations) {
      if (const auto* buckets = std::get_if<splitindex::Buckets>(&aggregation.value)) {
        for (const splitindex::Bucket& bucket : buckets->buckets) {
          want_top_hits(findings, bucket.children);
        }
      } else if (const auto* top = std::get_if<splitindex::TopHits>(&aggregation.value)) {
        for (const splitindex::RankedHit& ranked : top->hits) {
          if (const auto [entry, is_new] = result.top_documents.try_emplace({ranked.index, ranked.hit.id}); is_new) {
            want(findings, ranked, entry->second);
          }
        }
      }
    }
  }

  SearchResult result;
  std::map<std::pair<std::size_t, std::string_view>, Fetch> fetches;  ///< By index and split.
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
  result.hits.reserve(outcome.hits.size());
  for (splitindex::RankedHit& ranked : std::span(outcome.hits).subspan(std::min(search.from, outcome.hits.size()))) {
    FoundHit& found = result.hits.emplace_back();
    merged.want(findings, ranked, found.document);
    found.target = ranked.index;
    found.hit = std::move(ranked.hit);
  }
  merged.want_top_hits(findings, result.aggregations);
  if (constexpr std::size_t most = 10'000; result.top_documents.size() > most) {
    return fail(ErrorKind::too_large, "[top_hits] would give more than the limit of {} documents", most);
  }
  return merged;
}

void fetch_documents(const std::shared_ptr<Merged>& merged, Executor& pool, const std::stop_token& stop,
                     const ReadMeter& reads, const Completion<SearchResult>& done) {
  const Join<> all(merged->fetches.size(), [merged, reads, done](const std::vector<Result<>>& outcomes) {
    merged->result.reads = reads.total();
    done(all_values(outcomes).map([&] { return std::move(merged->result); }));
  });
  std::size_t number = 0;
  for (const auto& entry : merged->fetches) {
    // `all` keeps what these refer to alive.
    pool.post([&fetch = entry.second, &pool, stop, reads, done = all.place(number++)] {
      const auto task = std::make_shared<splitindex::DocumentFetch>(fetch.split.split, fetch.rows);
      drive(task, fetch.split.object, pool, stop, reads, [task, &fetch, done](Result<> outcome) {
        if (outcome) {
          auto destination = fetch.destinations.begin();
          for (splitindex::Document& document : task->take_documents()) {
            **destination++ = std::move(document);
          }
        }
        done(std::move(outcome));
      });
    });
  }
}

}  // namespace

void merge_and_fetch(Search search, std::vector<IndexFindings> findings, Executor& pool, const ReadMeter& reads,
                     Completion<SearchResult> done) {
  const bool quick = is_quick(search, findings);
  auto job = [search = std::move(search), findings = std::move(findings), &pool,
              reads = reads.in(&ReadTally::fetch_rounds), done = std::move(done)]() mutable {
    Result<Merged> merged = catching([&] { return merge(search, findings); });
    merged ? fetch_documents(std::make_shared<Merged>(std::move(*merged)), pool, search.abandoned, reads, done)
           : done(fail(std::move(merged.error())));
  };
  quick ? job() : pool.post(std::move(job));
}

}  // namespace millrace::search
