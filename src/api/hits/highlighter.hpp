#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "query/elastic/hit_options.hpp"
#include "query/json.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::api {

/// Marks in strings what a query asks for, apart from what it rules out. Not thread-safe.
class Highlighter {
 public:
  /// `query` outlives it.
  explicit Highlighter(const splitindex::Query& query);
  Highlighter(Highlighter&&) noexcept;
  ~Highlighter();

  /// The stretches of a field's values that hold matches, in order, with tags around the matches.
  std::vector<std::string> fragments(std::string_view path, std::span<const query::Json* const> values,
                                     const query::elastic::HighlightedField& options);

 private:
  struct Marker;

  void add_markers(const splitindex::Query& query);

  std::vector<Marker> markers_;
};

}  // namespace millrace::api
