#pragma once

#include <map>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "api/hits/highlighter.hpp"
#include "api/hits/source_tree.hpp"
#include "api/json_writer.hpp"
#include "query/elastic/hit_options.hpp"
#include "search/search_service.hpp"

namespace millrace::api {

/// Writes the hits of one reply. It parses a document only if the view needs more than its text. Not thread-safe.
class HitWriter {
 public:
  using Highlights = std::vector<std::pair<std::string, std::vector<std::string>>>;

  /// `view` outlives it.
  explicit HitWriter(const query::elastic::HitView& view) : view_(view) {}

  /// Writes `max_score` and `hits`, as Elasticsearch does.
  Result<> write_list(JsonWriter& json, std::span<const search::Target> targets,
                      std::span<const search::FoundHit> hits);

  /// The fragments of each field that has any.
  Highlights highlight(const std::vector<FieldValues>& fields, const splitindex::Query& query);

 private:
  Result<> write(JsonWriter& json, const search::Target& target, const search::FoundHit& found);
  void write_score(JsonWriter& json, const splitindex::Hit* hit) const;
  void write_fields(JsonWriter& json, const std::vector<FieldValues>& fields) const;
  void write_sort_values(JsonWriter& json, const std::string& index, const splitindex::Hit& hit) const;

  const query::elastic::HitView& view_;
  std::map<const splitindex::Query*, Highlighter> highlighters_;
};

void write_highlights(JsonWriter& json, const HitWriter::Highlights& highlights);

}  // namespace millrace::api
