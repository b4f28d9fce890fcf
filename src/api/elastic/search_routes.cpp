#include <utility>

#include "api/elastic/index_options.hpp"
#include "api/elastic/search_reply.hpp"
#include "api/routes.hpp"

namespace millrace::api::elastic {
namespace {

using query::elastic::SearchRequest;

Result<search::Search> take_search(Call& call, SearchRequest& request) {
  query::Options& url = call.url();
  search::Search search;
  search.targets = TRY(take_targets(call.services.catalog, call.path("index"), url));
  search.spec = std::make_shared<const splitindex::SearchSpec>(std::move(request.spec));
  search.from = request.from;
  search.timeout = request.timeout;
  search.allow_partial_results = TRY(url.flag("allow_partial_search_results", false));
  search.abandoned = call.request.abandoned;
  url.ignore({"batched_reduce_size", "ccs_minimize_roundtrips", "max_concurrent_shard_requests",
              "pre_filter_shard_size", "preference", "request_cache", "search_type"});
  TRY(url.finish());
  return search;
}

Result<> search(Call& call) {
  const std::string body = TRY(call.take_body());
  SearchRequest request =
      TRY(query::elastic::parse_search(body, call.url(), absl::FromChrono(call.services.clock.now())));
  search::Search search = TRY(take_search(call, request));
  auto reply = [&call, view = std::move(request.view)](const search::SearchResult& result) -> Result<> {
    call.reply(json_object([&](JsonWriter& json) {
      json.member("took", call.took());
      write_search_result(json, view, result);
    }));
    return {};
  };
  call.services.search.search(std::move(search), call.then<search::SearchResult>(std::move(reply)));
  return {};
}

Result<> count(Call& call) {
  const std::string body = TRY(call.take_body());
  SearchRequest request = TRY(query::elastic::parse_count(body, absl::FromChrono(call.services.clock.now())));
  search::Search search = TRY(take_search(call, request));
  auto reply = [&call](const search::SearchResult& result) -> Result<> {
    call.reply(json_object([&](JsonWriter& json) {
      json.member("count", result.match_count);
      write_shards(json, result.targets, result.failures);
    }));
    return {};
  };
  call.services.search.search(std::move(search), call.then<search::SearchResult>(reply));
  return {};
}

}  // namespace

void add_search_routes(Router& router) {
  for (const std::string prefix : {"", "{index}/"}) {
    router.elastic("GET POST", prefix + "_search", search);
    router.elastic("GET POST", prefix + "_count", count);
  }
}

}  // namespace millrace::api::elastic
