#pragma once

#include <optional>
#include <vector>

#include "support/model/naive_search.hpp"

namespace millrace::model {

struct NaiveBucket {
  std::vector<std::optional<splitindex::Value>> keys;  ///< Just one, but for a tuple.
  Selection documents;
};

struct NaiveBuckets {
  std::vector<NaiveBucket> buckets;
  std::uint64_t other_document_count = 0;
};

/// The values of a document that an aggregation counts, or its `missing` one.
std::vector<splitindex::Value> counted_values(const splitindex::Aggregation& aggregation, const Document& document);

/// None for an aggregation that makes no buckets. Only a value count may order buckets.
NaiveBuckets buckets_of(const splitindex::Aggregation& aggregation, const Selection& documents);

}  // namespace millrace::model
