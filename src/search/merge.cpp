#include "search/merge.hpp"

#include <algorithm>
#include <utility>

#include "base/catching.hpp"
#include "search/fetches.hpp"
#include "search/term_rounds.hpp"
#include "splitindex/search/reduce.hpp"

namespace millrace::search {
namespace {

/// Moving it moves no document.
struct Merged {
  void want(const std::vector<IndexFindings>& findings, const splitindex::RankedHit& ranked,
            splitindex::Document& destination) {
    fetches.want(findings[ranked.index], ranked.leaf, ranked.hit.row, destination);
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
  Fetches fetches;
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
  merged->fetches.start(pool, stop, reads, [merged, reads, done](const Result<>& outcome) {
    merged->result.reads = reads.total();
    done(outcome.transform([&] { return std::move(merged->result); }));
  });
}

}  // namespace

void merge_and_fetch(Search search, std::vector<IndexFindings> findings, Executor& pool, const ReadMeter& reads,
                     Completion<SearchResult> done) {
  const bool quick = is_quick(search, findings);
  const SpecPointer spec = search.spec;
  const auto all = std::make_shared<std::vector<IndexFindings>>(std::move(findings));
  auto job = [search = std::move(search), all, &pool, reads = reads.in(&ReadTally::fetch_rounds),
              done = std::move(done)](const Result<>& settled = {}) mutable {
    Result<Merged> merged = settled.and_then([&] { return catching([&] { return merge(search, *all); }); });
    merged ? fetch_documents(std::make_shared<Merged>(std::move(*merged)), pool, search.abandoned, reads, done)
           : done(fail(std::move(merged.error())));
  };
  if (has_omissions(*all)) {
    settle_terms(spec, all, pool, std::move(job));
  } else {
    quick ? job() : pool.post(std::move(job));
  }
}

}  // namespace millrace::search
