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

struct SortedDocument {
  const Document* document;
  std::vector<std::optional<splitindex::Value>> sort_values;
};

std::vector<SortedDocument> first_hits(const splitindex::SearchSpec& spec, const Selection& matches);

struct NaiveBucket {
  splitindex::Value key;
  Selection documents;
};

struct NaiveBuckets {
  std::vector<NaiveBucket> buckets;
  std::uint64_t other_document_count = 0;
};

/// The buckets of a terms or histogram aggregation, and none for any other.
NaiveBuckets buckets_of(const splitindex::Aggregation& aggregation, const Selection& documents);

}  // namespace millrace::model
