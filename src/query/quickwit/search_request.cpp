#include "query/quickwit/search_request.hpp"

#include <absl/strings/ascii.h>

#include <utility>

#include "query/aggregation/dsl.hpp"
#include "query/language/query_string.hpp"
#include "query/logic.hpp"

namespace millrace::query::quickwit {
namespace {

using splitindex::Query;

Result<std::optional<splitindex::Bound<splitindex::Instant>>> take_time(Options& options, std::string_view key,
                                                                        bool inclusive) {
  const Json* seconds = options.take(key);
  if (seconds == nullptr) {
    return std::nullopt;
  }
  return splitindex::Bound{to_instant(absl::UnixEpoch() + absl::Seconds(TRY(as_number(*seconds)))), inclusive};
}

/// The first time field that a document has lies in the interval.
Query during(const splitindex::Interval<splitindex::Instant>& interval, std::span<const Field> fields) {
  if (fields.empty()) {
    return all_or_none(false);
  }
  Query by_first{splitindex::DateRange{fields.front().path, interval}};
  if (fields.size() == 1) {
    return by_first;
  }
  Query by_rest = all_of({during(interval, fields.subspan(1)), negation({splitindex::Exists{fields.front().path}})});
  return any_of({std::move(by_first), std::move(by_rest)});
}

Result<Query> take_query(Options& options, Context& context) {
  QueryStringOptions language{
      .grammar = QueryStringOptions::Grammar::quickwit, .all_required = true, .dates = {context.now}};
  for (const std::string_view key : {"search_field", "search_fields"}) {
    for (const std::string& name : TRY(options.names(key))) {
      std::ranges::move(TRY(context.fields(name)), std::back_inserter(language.fields));
    }
  }
  if (language.fields.empty()) {
    language.fields = context.schema.default_fields();
  }
  Query query = TRY(parse_query_string(TRY(as_text(*TRY(options.require("query")))), language, context));
  splitindex::Interval<splitindex::Instant> interval;
  interval.lower = TRY(take_time(options, "start_timestamp", true));
  interval.upper = TRY(take_time(options, "end_timestamp", false));
  if (!interval.lower && !interval.upper) {
    return query;
  }
  return filtered(std::move(query), {during(interval, context.schema.time_fields())});
}

/// In Quickwit a minus means ascending, and a plus or no sign descending. With no key, the last to arrive come first.
Result<Json> take_sort(Options& options) {
  Json sort{Json::Kind::object, "sort_by"};
  for (const std::string_view key : {"sort_by", "sort_by_field"}) {
    for (std::string name : TRY(options.names(key))) {
      absl::StripAsciiWhitespace(&name);  // A plus in a URL arrives as a space.
      const bool ascending = name.starts_with('-');
      name.erase(0, ascending || name.starts_with('+') ? 1 : 0);
      sort.children.push_back({Json::Kind::string, std::move(name), ascending ? "asc" : "desc"});
    }
  }
  if (sort.children.empty()) {
    sort.children.push_back({Json::Kind::string, "_doc", "desc"});
  }
  return sort;
}

/// In a URL they are JSON inside a string.
Result<Aggregations> take_aggregations_in_any_form(Options& options, Context& context) {
  const Json* given = options.take("aggs");
  if (given == nullptr || given->kind != Json::Kind::string) {
    return take_aggregations(options, context);
  }
  const Json holder{Json::Kind::object, {}, {}, {TRY(parse_json(given->text, "aggs"))}};
  Options parsed = TRY(Options::of(holder));
  return take_aggregations(parsed, context);
}

}  // namespace

Result<elastic::SearchRequest> take_search(Options& options, Context& context) {
  elastic::SearchRequest request;
  request.spec.query = TRY(take_query(options, context));
  const std::uint64_t from = TRY(options.count("start_offset", 0));
  TRY(elastic::set_page(request, from, TRY(options.count("max_hits", 20))));
  const Json sort = TRY(take_sort(options));
  elastic::set_sort(request, TRY(elastic::read_sort(&sort, context)));
  for (std::string& name : TRY(options.names("snippet_fields"))) {
    request.view.hits.highlights.push_back(
        {.pattern = std::move(name), .before = "<b>", .after = "</b>", .fragment_size = 150, .escape_html = true});
  }
  Aggregations aggregations = TRY(take_aggregations_in_any_form(options, context));
  request.spec.aggregations = std::move(aggregations.specs);
  request.view.aggregations = std::move(aggregations.views);
  request.view.shows_reads = TRY(options.flag("profile", false));
  options.ignore({"count_all"});  // The count is always exact.
  TRY(options.finish());
  return request;
}

}  // namespace millrace::query::quickwit
