#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "api/call.hpp"
#include "query/context.hpp"
#include "query/elastic/search_request.hpp"
#include "search/search_service.hpp"

namespace millrace::api {

/// The one place that says which schema an index has.
std::shared_ptr<const query::Schema> schema_of(const metastore::Catalog& catalog, std::string_view index);

/// A search as a front end gives it.
struct SearchOrder {
  std::vector<search::Target> targets;
  bool allow_partial_results = false;

  /// Reads the request against one schema. It may be called any number of times, until the answer has come.
  std::function<Result<query::elastic::SearchRequest>(query::Context&)> read;

  search::Permits::HoldingPointer holding{};  ///< These two are as in `search::Search`.
  search::Freshness freshness = search::Freshness::searchable;
};

struct Answer {
  std::shared_ptr<const query::elastic::SearchView> view;
  search::SpecPointer spec;
  search::SearchResult result;  ///< Every target has its own `spec`.
};

/// Reads the request once for all targets that would read it alike, and searches them. `done` may run within this call.
void answer(Call& call, SearchOrder order, Callback<Answer> done);

/// Writes `profile`, if the request asked for it.
void write_profile(JsonWriter& json, const query::elastic::SearchView& view, const search::ReadTally& reads);

}  // namespace millrace::api
