#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "api/call.hpp"
#include "query/context.hpp"
#include "query/elastic/search_request.hpp"
#include "search/search_service.hpp"

namespace millrace::api {

struct SearchPlan {
  search::Search search;  ///< Every target has its own `spec`.
  std::shared_ptr<const query::elastic::SearchView> view;
};

using ReadRequest = std::function<Result<query::elastic::SearchRequest>(query::Context&)>;

/// Reads a request against the schema of each target, once for all that would read it alike.
Result<SearchPlan> plan_search(const Call& call, std::vector<search::Target> targets, const ReadRequest& read);

/// Runs a search, and reports an answer with too many buckets as the request's fault.
void run_search(const Services& services, search::Search search, Callback<search::SearchResult> done);

}  // namespace millrace::api
