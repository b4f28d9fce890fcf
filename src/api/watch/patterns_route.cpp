#include "api/watch/patterns_route.hpp"

#include <utility>

#include "api/search_order.hpp"
#include "api/watch/query_text.hpp"
#include "query/logic.hpp"
#include "search/targets.hpp"

namespace millrace::api {
namespace {

using query::Json;
using query::elastic::SearchRequest;

constexpr std::uint64_t max_patterns = 1'000;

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
  QueryText text = TRY(QueryText::take(call.url()));
  TRY(call.url().finish());
  SearchOrder order{.targets = TRY(search::select_targets(call.services.catalog, call.caller(), call.path("index"))),
                    .read = {}};
  order.read = [&call, field, size, text = std::move(text), body = std::make_shared<const Json>(TRY(call.take_json()))](
                   query::Context& context) -> Result<SearchRequest> {
    SearchRequest request = TRY(query::elastic::parse_count(*body, call.url(), context));
    request.spec.query = query::filtered(TRY(text.read(context)), {std::move(request.spec.query)});
    const splitindex::TermsAggregation patterns{.size = size, .by_pattern = true};
    request.spec.aggregations.push_back({TRY(context.column(field)).path, patterns, {}});
    return request;
  };
  answer(call, std::move(order), call.then<Answer>([&call](const Answer& answer) {
    return call.reply_with([&](JsonWriter& json) { write_patterns(json, answer.result); });
  }));
  return {};
}

}  // namespace

void add_patterns_route(Router& router) {
  router.quickwit("GET POST", "{index}/patterns", Need::read, "Count the matches by the pattern of their message",
                  count_patterns);
}

}  // namespace millrace::api
