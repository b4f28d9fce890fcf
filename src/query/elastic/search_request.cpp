#include "query/elastic/search_request.hpp"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <utility>

#include "query/elastic/field_options.hpp"
#include "query/elastic/query_dsl.hpp"

namespace millrace::query::elastic {
namespace {

using splitindex::SortKey;

Result<Json> parse_body(std::string_view body) {
  const bool blank = body.find_first_not_of(" \t\r\n") == std::string_view::npos;
  return parse_json(blank ? "{}" : body, "the request body");
}

/// Reads `"field"`, `{"field": "desc"}` or `{"field": {"order": "desc", ...}}`.
Result<SortKey> read_sort_key(const Json& criterion) {
  SortKey key;
  if (!criterion.is_object()) {
    key.field = TRY(as_text(criterion));
    return key;
  }
  const Json& member = *TRY(only_member(criterion));
  Options options = TRY(Options::of(member, "order"));
  key.field = member.key;
  key.descending = TRY(options.choice("order", {"asc", "desc"})) == "desc";
  key.missing_first = TRY(options.choice("missing", {"_last", "_first"})) == "_first";
  TRY(options.choice("mode", {key.descending ? "max" : "min"}));
  options.ignore({"unmapped_type"});  // A field that no document has is no error here.
  TRY(options.finish());
  return key;
}

/// Respells `a,b:desc` as `[{"a": "asc"}, {"b": "desc"}]`.
Json sort_from_url(const std::string& text) {
  Json list{Json::Kind::array, "sort"};
  for (const std::string& criterion : std::vector<std::string>(absl::StrSplit(text, ','))) {
    const std::size_t colon = criterion.rfind(':');
    const std::string order = colon == std::string::npos ? "asc" : criterion.substr(colon + 1);
    list.children.push_back(
        {Json::Kind::object, "sort", {}, {{Json::Kind::string, criterion.substr(0, colon), order}}});
  }
  return list;
}

Result<std::vector<SortKey>> read_sort(const Json& json) {
  const std::span<const Json> criteria = as_list(json);
  if (criteria.size() > max_sort_keys) {
    return fail(ErrorKind::invalid_argument, "[sort] has more than the limit of {} keys", max_sort_keys);
  }
  std::vector<SortKey> keys;
  for (const Json& criterion : criteria) {
    SortKey key = TRY(read_sort_key(criterion));
    // Arrival order is what breaks ties anyway.
    if (key.field == "_doc" && !key.descending && &criterion == &criteria.back()) {
      break;
    }
    if (key.field == "_doc" || key.field == "_score") {
      return fail(ErrorKind::unsupported, "sorting by [{}] is not supported{}", key.field,
                  key.field == "_doc" ? " except as the last key, ascending" : "");
    }
    key.field = TRY(checked_field(std::move(key.field)));
    keys.push_back(std::move(key));
  }
  return keys;
}

Result<> read_total(const Json& json, SearchView& view) {
  if (const Result<bool> wanted = as_flag(json); wanted || json.text == "-1") {
    view.shows_total = wanted.value_or(false);
  } else {
    view.total_up_to = TRY(as_count(json));
  }
  return {};
}

/// The URL parameter, or else the key of the body.
const Json* take_either(Options& url, Options& body, std::string_view key) {
  const Json* in_body = body.take(key);
  const Json* in_url = url.take(key);
  return in_url != nullptr ? in_url : in_body;
}

Result<> take_hits(Options& url, Options& body, SearchRequest& request) {
  const Json* from = take_either(url, body, "from");
  const Json* size = take_either(url, body, "size");
  request.from = from != nullptr ? TRY(as_count(*from)) : 0;
  const std::size_t wanted = size != nullptr ? TRY(as_count(*size)) : 10;
  if (wanted > max_result_window || request.from > max_result_window - wanted) {
    return fail(ErrorKind::invalid_argument, "[from] plus [size] is more than the limit of {}", max_result_window);
  }
  request.spec.hit_count = wanted == 0 ? 0 : request.from + wanted;

  const Json* sort = body.take("sort");
  if (const Json* in_url = url.take("sort")) {
    request.spec.sort = TRY(read_sort(sort_from_url(in_url->text)));
  } else if (sort != nullptr) {
    request.spec.sort = TRY(read_sort(*sort));
  }
  request.view.shows_sort_values = !request.spec.sort.empty();

  if (const Json* source = take_either(url, body, "_source")) {
    const Result<bool> shown = as_flag(*source);
    if (!shown) {
      return fail(ErrorKind::unsupported, "[_source] supports true and false, and no choice of fields");
    }
    request.view.shows_source = *shown;
  }
  return {};
}

Result<> take_query(Options& body, absl::Time now, SearchRequest& request) {
  if (const Json* query = body.take("query")) {
    request.spec.query = TRY(parse_query(*query, now));
  }
  return {};
}

}  // namespace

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

Result<SearchRequest> parse_search(std::string_view body, Options& url, absl::Time now) {
  const Json json = TRY(parse_body(body));
  Options options = TRY(Options::of(json));
  SearchRequest request;
  TRY(take_query(options, now, request));
  TRY(take_hits(url, options, request));

  if (const Json* total = take_either(url, options, "track_total_hits")) {
    TRY(read_total(*total, request.view));
  }
  request.spec.count = request.view.shows_total;
  request.view.total_as_number = TRY(url.flag("rest_total_hits_as_int", false));

  const Json* aggregations = options.take("aggs");
  aggregations = aggregations != nullptr ? aggregations : options.take("aggregations");
  if (aggregations != nullptr) {
    Aggregations parsed = TRY(parse_aggregations(*aggregations, now));
    request.spec.aggregations = std::move(parsed.specs);
    request.view.aggregations = std::move(parsed.views);
  }
  // Typed keys rename only aggregations.
  request.view.aggregations.empty() ? url.ignore({"typed_keys"}) : url.ignore_if_off({"typed_keys"});

  if (const Json* timeout = take_either(url, options, "timeout")) {
    request.timeout = TRY(as_timeout(*timeout));
  }
  for (Options* place : {&url, &options}) {
    place->ignore({"stats"});
    place->ignore_if_off({"docvalue_fields", "explain", "fields", "profile", "runtime_mappings", "script_fields",
                          "seq_no_primary_term", "track_scores", "version"});
  }
  TRY(options.finish());
  return request;
}

Result<SearchRequest> parse_count(std::string_view body, absl::Time now) {
  const Json json = TRY(parse_body(body));
  Options options = TRY(Options::of(json));
  SearchRequest request;
  TRY(take_query(options, now, request));
  TRY(options.finish());
  return request;
}

}  // namespace millrace::query::elastic
