#include "query/elastic/search_request.hpp"

#include <algorithm>
#include <utility>

#include "query/aggregation/dsl.hpp"
#include "query/elastic/query_dsl.hpp"
#include "query/language/query_string.hpp"
#include "query/logic.hpp"

namespace millrace::query::elastic {
namespace {

/// The URL parameter, or else the key of the body.
const Json* take_either(Options& url, Options& body, std::string_view key) {
  const Json* in_body = body.take(key);
  const Json* in_url = url.take(key);
  return in_url != nullptr ? in_url : in_body;
}

/// `q` stands in for the body's query, and Quickwit's `extra_filters` narrow either.
Result<splitindex::Query> take_query(Options& url, Options& body, Context& context) {
  QueryStringOptions language{.fields = context.schema.default_fields(), .dates = {context.now}};
  language.all_required = TRY(url.choice("default_operator", {"or", "and"})) == "and";
  if (const Json* field = url.take("df")) {
    language.fields = TRY(context.fields(field->text));
  }
  url.ignore({"analyze_wildcard", "lenient"});

  splitindex::Query query;
  const Json* json = body.take("query");
  if (const Json* text = url.take("q")) {
    query = TRY(parse_query_string(text->text, language, context));
  } else if (json != nullptr) {
    query = TRY(parse_query(*json, context));
  }
  std::vector<splitindex::Query> filters;
  for (const std::string& filter : TRY(url.names("extra_filters"))) {
    filters.push_back(TRY(parse_query_string(filter, language, context)));
  }
  return filtered(std::move(query), std::move(filters));
}

/// Respells `a` and `b:desc` as `{"a": {}, "b": "desc"}`.
Json sort_from_url(const std::vector<std::string>& criteria) {
  Json sort{Json::Kind::object, "sort"};
  for (const std::string& criterion : criteria) {
    const std::size_t colon = criterion.rfind(':');
    sort.children.push_back(colon == std::string::npos
                                ? Json{Json::Kind::object, criterion}
                                : Json{Json::Kind::string, criterion.substr(0, colon), criterion.substr(colon + 1)});
  }
  return sort;
}

Result<> take_source_from_url(Options& url, HitView& view) {
  if (const Json* source = url.take("_source")) {
    view.source = TRY(read_source_filter(*source));
  }
  SourceFilter filter{TRY(url.names("_source_includes")), TRY(url.names("_source_excludes"))};
  if (!filter.includes.empty() || !filter.excludes.empty()) {
    view.source = std::move(filter);
  }
  view.shows_version = TRY(url.flag("version", view.shows_version));
  url.ignore_if_off({"explain", "seq_no_primary_term"});
  return {};
}

Result<> take_hits(Options& url, Options& body, Context& context, SearchRequest& request) {
  const Json* from = take_either(url, body, "from");
  const Json* size = take_either(url, body, "size");
  TRY(set_page(request, from != nullptr ? TRY(as_count(*from)) : 0, size != nullptr ? TRY(as_count(*size)) : 10));
  const Json in_url = sort_from_url(TRY(url.names("sort")));
  const Json* in_body = body.take("sort");
  Sort sort = TRY(read_sort(in_url.children.empty() ? in_body : &in_url, context));
  sort.view.shows_tie_break |= body.take("pit") != nullptr && !sort.view.spellings.empty();
  if (const Json* after = body.take("search_after")) {
    if (request.from > 0) {
      return fail(ErrorKind::invalid_argument, "[from] must be 0 where there is [search_after]");
    }
    request.spec.after = TRY(read_position(*after, sort, context));
  }
  if (const Json* tracks = take_either(url, body, "track_scores"); tracks != nullptr && TRY(as_flag(*tracks))) {
    TRY(track_scores(sort, request.spec.after));
  }
  set_sort(request, std::move(sort));
  TRY(take_hit_view(body, context, request.view.hits));
  return take_source_from_url(url, request.view.hits);
}

Result<> take_total(Options& url, Options& body, SearchView& view) {
  view.total_as_number = TRY(url.flag("rest_total_hits_as_int", false));
  const Json* json = take_either(url, body, "track_total_hits");
  if (json == nullptr) {
    return {};
  }
  if (const Result<bool> wanted = as_flag(*json); wanted || json->text == "-1") {
    view.shows_total = wanted.value_or(false);
  } else {
    view.total_up_to = TRY(as_count(*json));
  }
  return {};
}

/// Call it once the hits' options and the aggregations are read, since neither is to see the filter.
Result<> take_post_filter(Options& body, Context& context, SearchRequest& request) {
  const Json* json = body.take("post_filter");
  if (json == nullptr) {
    return {};
  }
  const auto unfiltered = std::make_shared<const splitindex::Query>(request.spec.query);
  for (HighlightedField& field : request.view.hits.highlights) {
    field.query = field.query ? field.query : unfiltered;
  }
  if (!request.spec.aggregations.empty()) {
    request.aggregated = *unfiltered;
  }
  request.spec.query = filtered(*unfiltered, {TRY(parse_query(*json, context))});
  return {};
}

}  // namespace

Result<> set_page(SearchRequest& request, std::uint64_t from, std::uint64_t size) {
  if (size > max_result_window || from > max_result_window - size) {
    return fail(ErrorKind::invalid_argument,
                "the page of hits ends past the limit of {}; use [search_after] or [scroll]", max_result_window);
  }
  request.from = from;
  request.spec.hit_count = size == 0 ? 0 : from + size;
  return {};
}

void set_sort(SearchRequest& request, Sort sort) {
  if (request.spec.hit_count > 0) {
    request.spec.sort = std::move(sort.keys);
    request.view.hits.sort = std::move(sort.view);
  } else {
    request.spec.after.reset();
  }
}

Result<std::optional<std::chrono::nanoseconds>> as_timeout(const Json& value) {
  if (value.text == "-1") {
    return std::nullopt;
  }
  const std::optional<absl::Duration> timeout = parse_duration(value.text == "0" ? "0s" : value.text);
  if (!timeout) {
    return fail(ErrorKind::invalid_argument, "[{}] must be a duration such as [500ms], not [{}]", value.key,
                value.text);
  }
  // It is added to a clock's reading, which must not overflow.
  return absl::ToChronoNanoseconds(std::min(*timeout, absl::Hours(24 * 365)));
}

Result<SearchRequest> parse_search(const Json& body, Options& url, Context& context) {
  Options options = TRY(Options::of(body));
  SearchRequest request;
  request.spec.query = TRY(take_query(url, options, context));
  TRY(take_hits(url, options, context, request));
  TRY(take_total(url, options, request.view));
  request.spec.count = request.view.shows_total;

  Aggregations aggregations = TRY(take_aggregations(options, context));
  request.spec.aggregations = std::move(aggregations.specs);
  request.view.aggregations = std::move(aggregations.views);
  TRY(take_post_filter(options, context, request));
  request.view.typed_keys = TRY(url.flag("typed_keys", false));

  if (const Json* timeout = take_either(url, options, "timeout")) {
    request.timeout = TRY(as_timeout(*timeout));
  }
  url.ignore({"stats"});
  options.ignore({"stats"});
  request.view.shows_reads = TRY(options.flag("profile", false));
  options.ignore_if_off({"runtime_mappings"});
  TRY(options.finish());
  return request;
}

Result<SearchRequest> parse_count(const Json& body, Options& url, Context& context) {
  Options options = TRY(Options::of(body));
  SearchRequest request;
  request.spec.query = TRY(take_query(url, options, context));
  TRY(options.finish());
  return request;
}

}  // namespace millrace::query::elastic
