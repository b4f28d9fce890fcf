#include <absl/strings/str_join.h>

#include <utility>

#include "api/elastic/index_options.hpp"
#include "api/elastic/search_reply.hpp"
#include "api/intake.hpp"
#include "api/routes.hpp"
#include "api/search_plan.hpp"
#include "base/join.hpp"

namespace millrace::api::elastic {
namespace {

using query::Json;
using query::Options;
using search::SearchResult;

constexpr std::size_t max_searches_per_request = 128;

using Parse = Result<query::elastic::SearchRequest> (*)(const Json&, Options&, query::Context&);

/// Heeds all of `url`.
Result<SearchPlan> plan(const Call& call, std::string_view indexes, const Json& body, Options& url, Parse parse) {
  SearchPlan plan = TRY(plan_search(call, TRY(take_targets(call.services.catalog, indexes, url)),
                                    [&](query::Context& context) { return parse(body, url, context); }));
  plan.search.allow_partial_results = TRY(url.flag("allow_partial_search_results", false));
  // These say where and how to run a search.
  url.ignore({"batched_reduce_size", "ccs_minimize_roundtrips", "max_concurrent_searches",
              "max_concurrent_shard_requests", "pre_filter_shard_size", "preference", "request_cache", "routing"});
  TRY(url.choice("search_type", {"query_then_fetch", "dfs_query_then_fetch"}));
  TRY(url.finish());
  return plan;
}

Result<> search(Call& call) {
  const Json body = TRY(call.take_json());
  SearchPlan planned = TRY(plan(call, call.path("index"), body, call.url(), query::elastic::parse_search));
  auto reply = [&call, view = planned.view](const SearchResult& result) {
    return call.reply_with([&](JsonWriter& json) { return write_search_result(json, call, *view, result); });
  };
  run_search(call.services, std::move(planned.search), call.then<SearchResult>(std::move(reply)));
  return {};
}

Result<> count(Call& call) {
  const Json body = TRY(call.take_json());
  SearchPlan planned = TRY(plan(call, call.path("index"), body, call.url(), query::elastic::parse_count));
  auto reply = [&call](const SearchResult& result) {
    return call.reply_with([&](JsonWriter& json) {
      json.member("count", result.match_count);
      write_shards(json, result.targets, result.failures);
    });
  };
  run_search(call.services, std::move(planned.search), call.then<SearchResult>(reply));
  return {};
}

struct SubSearch {
  Json header;
  Json body;
};

Result<std::vector<SubSearch>> read_sub_searches(std::string_view text) {
  std::vector<SubSearch> searches;
  while (!is_blank(text)) {
    const std::string_view header = take_line(text);
    const std::string_view body = take_line(text);
    if (is_blank(body) || searches.size() == max_searches_per_request) {
      return fail(ErrorKind::invalid_argument,
                  "[_msearch] takes a header line and a body line for each of up to {} searches",
                  max_searches_per_request);
    }
    const std::size_t line = 2 * searches.size() + 1;
    Json parsed_header = TRY(query::parse_json(is_blank(header) ? "{}" : header, fmt::format("line {}", line)));
    searches.push_back({std::move(parsed_header), TRY(query::parse_json(body, fmt::format("line {}", line + 1)))});
  }
  if (searches.empty()) {
    return fail(ErrorKind::invalid_argument, "[_msearch] needs at least one search");
  }
  return searches;
}

/// A header holds what would be the URL's parameters, and overrides those of the real URL.
Result<SearchPlan> plan_sub_search(Call& call, const SubSearch& search) {
  Options options = TRY(Options::of(search.header));
  options.fall_back_on(call.url());
  const Json* named = options.take_any({"index", "indices"});
  const std::string indexes = named != nullptr ? absl::StrJoin(TRY(query::as_names(*named)), ",") : "";
  return plan(call, indexes.empty() ? call.path("index") : indexes, search.body, options, query::elastic::parse_search);
}

Result<std::string> render_sub_result(const Call& call, const query::elastic::SearchView& view,
                                      const SearchResult& result) {
  JsonWriter json;
  TRY(json.object(
      [&] { return write_search_result(json, call, view, result).map([&] { json.member("status", 200); }); }));
  return json.take();
}

Result<> multi_search(Call& call) {
  const std::vector<SubSearch> searches = TRY(read_sub_searches(TRY(call.take_body())));
  const Join<std::string> all(searches.size(), [call = call.shared_from_this()](const auto& responses) {
    call->reply(json_object([&](JsonWriter& json) {
      json.member("took", call->took());
      json.key("responses").array([&] {
        for (const Result<std::string>& response : responses) {
          response ? json.raw(*response)
                   : json.object([&] { Refusal(response.error()).write_members(Dialect::elastic, json); });
        }
      });
    }));
  });
  for (std::size_t place = 0; place < searches.size(); ++place) {
    Result<SearchPlan> planned = plan_sub_search(call, searches[place]);
    if (!planned) {
      all.place(place)(fail(planned.error()));
      continue;
    }
    auto respond = [&call, view = planned->view, done = all.place(place)](const Result<SearchResult>& result) {
      done(result ? catching([&] { return render_sub_result(call, *view, *result); }) : fail(result.error()));
    };
    run_search(call.services, std::move(planned->search), std::move(respond));
  }
  return {};
}

}  // namespace

void add_search_routes(Router& router) {
  for (const std::string prefix : {"", "{index}/"}) {
    router.elastic("GET POST", prefix + "_search", search);
    router.elastic("GET POST", prefix + "_count", count);
    router.elastic("GET POST", prefix + "_msearch", multi_search);
  }
}

}  // namespace millrace::api::elastic
