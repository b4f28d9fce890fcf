#pragma once

#include <span>

#include "splitindex/query/search_spec.hpp"
#include "support/model/document.hpp"
#include "support/seeds.hpp"

namespace millrace::model {

/// Its leaves are made from values that the documents hold, or near misses of them, so that many match something.
std::string random_field_name(testing::Dice& dice);
splitindex::Query random_query(testing::Dice& dice, std::span<const Document> documents);

/// A random query, with random sort keys and nested aggregations.
splitindex::SearchSpec random_search(testing::Dice& dice, std::span<const Document> documents);

}  // namespace millrace::model
