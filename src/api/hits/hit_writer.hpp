#pragma once

#include <map>
#include <string>
#include <utility>
#include <vector>

#include "api/hits/highlighter.hpp"
#include "api/hits/source_tree.hpp"
#include "api/json_writer.hpp"
#include "query/elastic/hit_options.hpp"
#include "search/search_service.hpp"

namespace millrace::api {

/// A value as a sort or a bucket gives it: a boolean is 0 or 1, and a date is milliseconds since 1970.
void write_value(JsonWriter& json, const splitindex::Value& value);

/// Writes the hits of one reply. It parses a document only if the view needs more than its text. Not thread-safe.
class HitWriter {
 public:
  using Highlights = std::vector<std::pair<std::string, std::vector<std::string>>>;

  /// `view` outlives it.
  explicit HitWriter(const query::elastic::HitView& view) : view_(view) {}

  /// Writes the members of a hit of Elasticsearch's.
  Result<> write(JsonWriter& json, const search::Target& target, const search::FoundHit& found);

  /// The fragments of each field that has any.
  Highlights highlight(const std::vector<FieldValues>& fields, const splitindex::Query& query);

 private:
  void write_fields(JsonWriter& json, const std::vector<FieldValues>& fields) const;
  void write_sort_values(JsonWriter& json, const splitindex::Hit& hit) const;

  const query::elastic::HitView& view_;
  std::map<const splitindex::Query*, Highlighter> highlighters_;
};

void write_highlights(JsonWriter& json, const HitWriter::Highlights& highlights);

}  // namespace millrace::api
