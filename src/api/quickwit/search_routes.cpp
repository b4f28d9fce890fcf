#include <utility>

#include "api/aggregation_writer.hpp"
#include "api/hits/hit_writer.hpp"
#include "api/routes.hpp"
#include "api/search_order.hpp"
#include "query/quickwit/search_request.hpp"
#include "search/targets.hpp"

namespace millrace::api::quickwit {
namespace {

using query::elastic::SearchView;
using search::SearchResult;

Result<> write_snippets(JsonWriter& json, const SearchView& view, const SearchResult& result) {
  HitWriter writer(view.hits);
  for (const search::FoundHit& found : result.hits) {
    const query::Json source = TRY(parse_source(found.document.source));
    HitWriter::Highlights snippets = writer.highlight(flatten(source), result.targets[found.target].spec->query);
    for (const query::elastic::HighlightedField& field : view.hits.highlights) {
      if (!std::ranges::contains(snippets, field.pattern, &HitWriter::Highlights::value_type::first)) {
        snippets.push_back({field.pattern, {}});
      }
    }
    write_highlights(json, snippets);
  }
  return {};
}

Result<> write_result(JsonWriter& json, const Call& call, const SearchView& view, const SearchResult& result) {
  json.member("num_hits", result.match_count);
  json.key("hits").array([&] {
    for (const search::FoundHit& found : result.hits) {
      json.raw(found.document.source);
    }
  });
  if (!view.hits.highlights.empty()) {
    TRY(json.key("snippets").array([&] { return write_snippets(json, view, result); }));
  }
  json.member("elapsed_time_micros", call.elapsed().count());
  json.key("errors").array([&] {
    for (const search::SplitFailure& failure : result.failures) {
      json.value(failure.error.message);
    }
  });
  write_profile(json, view, result.reads);
  return write_aggregations(json, view, result);
}

Result<> search(Call& call) {
  const auto body = std::make_shared<const query::Json>(TRY(call.take_json()));
  query::Options options = TRY(query::Options::of(*body));
  options.fall_back_on(call.url());
  TRY(options.choice("format", {"json", "pretty_json"}));
  SearchOrder order;
  order.targets = TRY(search::select_targets(call.services.catalog, call.caller(), call.path("index")));
  order.allow_partial_results = TRY(options.flag("allow_failed_splits", false));
  order.read = [body, options](query::Context& context) mutable {
    return query::quickwit::take_search(options, context);
  };
  answer(call, std::move(order), call.then<Answer>([&call](const Answer& answer) {
    return call.reply_with([&](JsonWriter& json) { return write_result(json, call, *answer.view, answer.result); });
  }));
  return {};
}

}  // namespace

void add_search_routes(Router& router) {
  router.quickwit("GET POST", "{index}/search", Need::read, "Search with Quickwit's query language", search);
}

}  // namespace millrace::api::quickwit
