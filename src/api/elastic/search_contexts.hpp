#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "api/elastic/page_ahead.hpp"
#include "api/search_order.hpp"
#include "metastore/snapshot_holds.hpp"

namespace millrace::api::elastic {

inline constexpr std::size_t max_search_contexts = 500;

/// How many scrolls of a node may hold their next page.
inline constexpr std::size_t max_pages_ahead = 4;

/// Where a scroll has got to.
struct Scroll {
  std::shared_ptr<const query::elastic::SearchView> view;
  search::SpecPointer spec;
  std::uint64_t match_count = 0;
  bool allow_partial_results = false;
  std::string last_index{};
  std::optional<splitindex::Hit> last_hit{};
};

/// A point in time, which a scroll has too.
struct SearchContext {
  std::vector<search::Target> targets;  ///< Each with its snapshot.
  std::optional<Scroll> scroll{};
};

using ContextId = std::expected<std::string, Refusal>;

/// The open scrolls and points in time of a node. Each exists only for the caller who opened it. Thread-safe.
class SearchContexts {
 public:
  explicit SearchContexts(const Services& services) : services_(services) {}

  /// Gives an id that cannot be guessed. It is refused if `max_search_contexts` are open.
  ContextId open(const access::Caller& owner, SearchContext context, Duration keep_alive);

  /// Keeps it for at least `keep_alive` more, or for as long as was last asked. Nothing if it has gone.
  std::optional<SearchContext> find(const access::Caller& owner, const std::string& id,
                                    std::optional<Duration> keep_alive);

  /// Moves a scroll on. False if it is no longer after `from`, as when another request has taken the same page.
  bool advance(const std::string& id, const Scroll& from, const Scroll& to);

  /// Starts on the page that follows `at`, if the scroll is still there. The page that has waited longest gives way.
  void search_ahead(const std::string& id, const Scroll& at, search::Search search);

  /// The page that follows `at`, for the first who asks. Null if it was not started.
  std::unique_ptr<PageAhead> take_ahead(const std::string& id, const Scroll& at);

  /// Closes the scrolls, or the points in time, that are named; `_all` names all of them. Gives their ids.
  std::vector<std::string> close(const std::string& owner, const std::vector<std::string>& ids, bool scrolls);

  void close_expired();

 private:
  struct Entry {
    std::string owner;
    SearchContext context;
    Duration keep_alive;
    std::shared_ptr<metastore::SnapshotHold> hold;
    std::unique_ptr<PageAhead> ahead{};
    std::uint64_t ahead_number = 0;  ///< Later pages have greater ones.
  };

  /// Null unless it is a scroll that is at this place. It needs the lock.
  Entry* scroll_at(const std::string& id, const Scroll& place);

  const Services& services_;
  std::mutex mutex_;
  std::map<std::string, Entry> entries_;
  std::uint64_t pages_started_ = 0;
};

/// Reads `scroll` or `keep_alive`, of at most a day. Nothing if `value` is null.
Result<std::optional<Duration>> as_keep_alive(const query::Json* value);

Refusal missing_context(const std::string& id);

}  // namespace millrace::api::elastic
