#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "query/context.hpp"
#include "query/elastic/sort.hpp"
#include "query/options.hpp"
#include "query/time/date_math.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::query::elastic {

/// The limit on the names in each of `_source`, `fields` and `highlight`.
inline constexpr std::size_t max_field_patterns = 1'024;

/// Patterns of paths. With no includes, everything is included.
struct SourceFilter {
  std::vector<std::string> includes;
  std::vector<std::string> excludes;
};

/// An entry of `fields` or `docvalue_fields`.
struct WantedField {
  std::string pattern;
  DateDialect dates;
};

/// An entry of `highlight.fields`, with the options that it takes over from around it.
struct HighlightedField {
  std::string pattern{};
  std::string before = "<em>";
  std::string after = "</em>";
  std::size_t fragment_size = 100;
  std::size_t fragment_count = 5;  ///< Zero gives each value whole.
  std::size_t no_match_size = 0;
  bool require_field_match = true;
  bool escape_html = false;
  std::shared_ptr<const splitindex::Query> query{};  ///< Null for that of the search.
};

/// What to show of each hit.
struct HitView {
  bool shows_id = true;
  bool shows_version = false;
  std::optional<SourceFilter> source = SourceFilter{};  ///< Absent if it is not shown.
  std::vector<WantedField> fields;
  std::vector<HighlightedField> highlights;
  SortView sort;
};

/// Takes `_source`, `fields`, `docvalue_fields`, `stored_fields`, `highlight` and `version`.
Result<> take_hit_view(Options& options, Context& context, HitView& view);

Result<std::optional<SourceFilter>> read_source_filter(const Json& json);

}  // namespace millrace::query::elastic
