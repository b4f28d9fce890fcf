#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <utility>
#include <vector>

#include "base/cache_usage.hpp"
#include "base/clock.hpp"
#include "base/completion.hpp"
#include "metastore/catalog.hpp"
#include "search/permits.hpp"
#include "search/read_tally.hpp"
#include "splitindex/query/search_spec.hpp"
#include "splitindex/search/document_fetch.hpp"
#include "splitindex/search/leaf_search.hpp"

namespace millrace::search {

using SpecPointer = std::shared_ptr<const splitindex::SearchSpec>;

class Spread;

/// With this a search pins its snapshots, and opens no split.
inline SpecPointer search_for_nothing() {
  auto spec = std::make_shared<splitindex::SearchSpec>();
  spec->query = {splitindex::MatchNone{}};
  return spec;
}

/// One index of a search.
struct Target {
  std::string name;
  bool required = true;                   ///< Whether the search fails if the index is missing.
  metastore::SnapshotPointer snapshot{};  ///< What to search. Left null, it is what the index holds now.
  SpecPointer spec{};                     ///< Stands in for the search's, where this index reads the query its own way.
};

/// What a search takes in of the other nodes' unpublished documents.
enum class Freshness : std::uint8_t {
  searchable,  ///< Those that they have indexed, as within a second.
  lasting,     ///< All, which they publish first, so that the snapshots outlast those nodes.
};

struct Search {
  std::vector<Target> targets;  ///< Ascending by name.
  SpecPointer spec;
  std::size_t from = 0;  ///< How many of the spec's hits to leave out.
  std::optional<Duration> timeout{};
  bool allow_partial_results = false;  ///< Whether a split that cannot be read is reported and left out.
  /// Whether a number in the spec's `after` may stand for a date or a boolean, as replies spell those.
  bool position_is_untyped = false;
  std::stop_token abandoned{};
  Freshness freshness = Freshness::searchable;
  Permits::HoldingPointer holding{};  ///< Shared by the searches of one request. Null if it has only this one.
  std::shared_ptr<Spread> spread{};   ///< Null if all of it runs on this node.
};

struct FoundHit {
  std::size_t target = 0;
  splitindex::Hit hit;
  splitindex::Document document;
};

struct SplitFailure {
  std::size_t target = 0;
  Error error;
};

struct SearchResult {
  std::vector<Target> targets;  ///< Those that exist, each with the snapshot that was searched.
  std::uint64_t match_count = 0;
  std::vector<FoundHit> hits;
  std::vector<splitindex::AggregationResult> aggregations;
  /// The documents of the hits within aggregations, by target and id.
  std::map<std::pair<std::size_t, splitindex::DocumentId>, splitindex::Document> top_documents;
  bool timed_out = false;  ///< If so, the rest covers only the splits that were finished in time.
  std::vector<SplitFailure> failures;
  ReadTally reads{};
};

/// The read side of a node, as the APIs see it. Thread-safe.
class SearchService {
 public:
  virtual ~SearchService() = default;

  /// The timeout starts with this call. `done` runs exactly once, on another thread, which it may keep for as long as
  /// it takes to write the result out.
  virtual void search(Search search, Callback<SearchResult> done) = 0;

  /// Opens a split as a search would. `done` runs within this call, or else as that of a search does.
  virtual void open(const metastore::PublishedSplit& split,
                    Callback<std::shared_ptr<const splitindex::Split>> done) = 0;

  /// How many searches each index has had since the node started.
  [[nodiscard]] virtual std::map<std::string, std::uint64_t> search_counts() const = 0;

  /// Of the cache of open splits.
  [[nodiscard]] virtual CacheUsage footer_usage() const = 0;
};

}  // namespace millrace::search
