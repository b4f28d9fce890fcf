#pragma once

#include <absl/time/time.h>

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "query/elastic/aggregation_dsl.hpp"
#include "query/options.hpp"
#include "splitindex/query/search_spec.hpp"

namespace millrace::query::elastic {

/// The limit on `from` plus `size`.
inline constexpr std::size_t max_result_window = 10'000;
inline constexpr std::size_t max_sort_keys = 16;

/// How to present the outcome of a search.
struct SearchView {
  std::uint64_t total_up_to = std::numeric_limits<std::uint64_t>::max();  ///< A greater total is given as "at least".
  bool shows_total = true;
  bool total_as_number = false;
  bool shows_source = true;
  bool shows_sort_values = false;
  std::vector<AggregationView> aggregations;
};

struct SearchRequest {
  splitindex::SearchSpec spec;
  std::size_t from = 0;  ///< How many of the spec's hits are not wanted after all.
  std::optional<std::chrono::nanoseconds> timeout;
  SearchView view;
};

/// Reads a `_search` body, which may be blank, and takes the URL parameters that stand for its keys and override them.
Result<SearchRequest> parse_search(std::string_view body, Options& url, absl::Time now);

/// Reads a `_count` body, which may be blank.
Result<SearchRequest> parse_count(std::string_view body, absl::Time now);

/// Reads a duration such as `500ms`, or `-1` for none.
Result<std::optional<std::chrono::nanoseconds>> as_timeout(const Json& value);

}  // namespace millrace::query::elastic
