#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>

#include "query/aggregation/view.hpp"
#include "query/context.hpp"
#include "query/elastic/hit_options.hpp"
#include "query/options.hpp"
#include "splitindex/query/search_spec.hpp"

namespace millrace::query::elastic {

/// The limit on `from` plus `size`.
inline constexpr std::size_t max_result_window = 10'000;

/// How to present the outcome of a search.
struct SearchView {
  std::uint64_t total_up_to = std::numeric_limits<std::uint64_t>::max();  ///< A greater total is given as "at least".
  bool shows_total = true;
  bool total_as_number = false;
  bool typed_keys = false;
  bool shows_reads = false;
  HitView hits;
  AggregationLevel aggregations;
};

struct SearchRequest {
  splitindex::SearchSpec spec;
  std::size_t from = 0;  ///< How many of the spec's hits are not wanted after all.
  std::optional<std::chrono::nanoseconds> timeout;
  SearchView view;
  /// Where the aggregations are to see more than the spec's query does, as with `post_filter`: their query.
  std::optional<splitindex::Query> aggregated;
};

/// Reads a `_search` body, and takes the URL parameters that stand for its keys and override them. It leaves `pit` to
/// the caller.
Result<SearchRequest> parse_search(const Json& body, Options& url, Context& context);

Result<SearchRequest> parse_count(const Json& body, Options& url, Context& context);

/// Asks for `size` hits after the first `from`.
Result<> set_page(SearchRequest& request, std::uint64_t from, std::uint64_t size);

/// Call it once the page is set.
void set_sort(SearchRequest& request, Sort sort);

/// Reads a duration such as `500ms`, or `-1` for none.
Result<std::optional<std::chrono::nanoseconds>> as_timeout(const Json& value);

}  // namespace millrace::query::elastic
