#include "api/watch/explore_routes.hpp"

#include <utility>

#include "api/elastic/search_reply.hpp"
#include "api/search_order.hpp"
#include "api/watch/query_text.hpp"
#include "query/logic.hpp"
#include "search/targets.hpp"

namespace millrace::api {
namespace {

using query::Json;
using query::elastic::SearchRequest;
using ReadBody = std::function<Result<SearchRequest>(const Json&, query::Options&, query::Context&)>;

constexpr std::uint64_t max_patterns = 1'000;

/// The query in the body narrows the one in the URL.
Result<SearchOrder> take_order(Call& call, ReadBody read_body) {
  QueryText text = TRY(QueryText::take(call.url()));
  TRY(call.url().finish());
  SearchOrder order{.targets = TRY(search::select_targets(call.services.catalog, call.caller(), call.path("index"))),
                    .read = {}};
  order.read = [&call, text = std::move(text), body = std::make_shared<const Json>(TRY(call.take_json())),
                read_body = std::move(read_body)](query::Context& context) -> Result<SearchRequest> {
    SearchRequest request = TRY(read_body(*body, call.url(), context));
    request.spec.query = query::filtered(TRY(text.read(context)), {std::move(request.spec.query)});
    return request;
  };
  return order;
}

Result<> explore(Call& call) {
  SearchOrder order = TRY(take_order(call, query::elastic::parse_search));
  answer(call, std::move(order), call.then<Answer>([&call](const Answer& answer) {
    return call.reply_with(
        [&](JsonWriter& json) { return elastic::write_search_result(json, call, *answer.view, answer.result); });
  }));
  return {};
}

void write_patterns(JsonWriter& json, const search::SearchResult& result) {
  const auto& patterns = std::get<splitindex::Buckets>(result.aggregations.at(0).value);
  json.member("num_hits", result.match_count);
  json.key("patterns").array([&] {
    for (const splitindex::Bucket& bucket : patterns.buckets) {
      json.object([&] {
        json.member("pattern", std::get<std::string>(bucket.key));
        json.member("count", bucket.document_count);
      });
    }
  });
  json.member("other_count", patterns.other_document_count);
}

Result<> count_patterns(Call& call) {
  const std::string field = TRY(call.url().text("field", "message"));
  const std::uint64_t size = TRY(call.url().count("size", 20));
  if (size > max_patterns) {
    return fail(ErrorKind::invalid_argument, "[size] is above the limit of {} patterns", max_patterns);
  }
  const auto read_body = [=](const Json& body, query::Options& url, query::Context& context) -> Result<SearchRequest> {
    SearchRequest request = TRY(query::elastic::parse_count(body, url, context));
    const splitindex::TermsAggregation patterns{.size = size, .by_pattern = true};
    request.spec.aggregations.push_back({TRY(context.column(field)).path, patterns, {}});
    return request;
  };
  SearchOrder order = TRY(take_order(call, read_body));
  answer(call, std::move(order), call.then<Answer>([&call](const Answer& answer) {
    return call.reply_with([&](JsonWriter& json) { write_patterns(json, answer.result); });
  }));
  return {};
}

}  // namespace

void add_explore_routes(Router& router) {
  router.quickwit("GET POST", "{index}/explore", Need::read, "Search by Quickwit's query and Elasticsearch's body",
                  explore);
  router.quickwit("GET POST", "{index}/patterns", Need::read, "Count the matches by the pattern of their message",
                  count_patterns);
}

}  // namespace millrace::api
