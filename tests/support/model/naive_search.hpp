#pragma once

// The oracle: it answers a search by looking at every value of every document.

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "splitindex/query/search_spec.hpp"
#include "support/model/document.hpp"

namespace millrace::model {

using Selection = std::vector<const Document*>;

std::vector<splitindex::Value> values_of(const Document& document, std::string_view field);

Selection matching(const splitindex::Query& query, std::span<const Document> documents);
Selection matching(const splitindex::Query& query, const Selection& documents);

struct SortedDocument {
  const Document* document;
  std::vector<std::optional<splitindex::Value>> sort_values;
};

std::vector<SortedDocument> first_hits(const std::vector<splitindex::SortKey>& sort, std::size_t count,
                                       const Selection& matches,
                                       const std::optional<splitindex::HitPosition>& after = {});

}  // namespace millrace::model
