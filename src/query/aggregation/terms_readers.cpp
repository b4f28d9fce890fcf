#include <re2/re2.h>

#include <algorithm>
#include <memory>
#include <set>
#include <utility>

#include "query/aggregation/metrics.hpp"
#include "query/aggregation/pipelines.hpp"
#include "query/aggregation/readers.hpp"
#include "query/aggregation/typed_key.hpp"
#include "query/language/regexp.hpp"
#include "splitindex/search/reduce.hpp"

namespace millrace::query {
namespace {

using splitindex::TermsAggregation;
using splitindex::TupleAggregation;
using splitindex::Value;
using ValueTest = std::function<bool(const Value&)>;

constexpr std::size_t max_sources = 16;

/// Every value that a text of a request could be.
void add_readings(const std::string& text, std::set<Value>& values) {
  values.insert(text);
  if (const std::optional<splitindex::Number> number = splitindex::parse_number(text)) {
    values.insert(*number);
  } else if (const std::optional<splitindex::Instant> instant = splitindex::parse_instant(text)) {
    values.insert(*instant);
  } else if (text == "true" || text == "false") {
    values.insert(text == "true");
  }
}

/// Reads a list of values, or a regular expression that strings are to fit.
Result<ValueTest> read_value_test(const Json& json) {
  if (json.is_array()) {
    const auto values = std::make_shared<std::set<Value>>();
    for (const std::string& text : TRY(as_names(json))) {
      add_readings(text, *values);
    }
    return ValueTest([values](const Value& value) { return values->contains(value); });
  }
  const auto pattern = std::make_shared<const RE2>("(?s)" + TRY(translate_regexp(TRY(as_text(json)), "all")));
  return ValueTest([pattern](const Value& value) {
    const auto* text = std::get_if<std::string>(&value);
    return text != nullptr && RE2::FullMatch(*text, *pattern);
  });
}

Result<ValueTest> take_includes(Options& options) {
  const Json* include = options.take("include");
  const Json* exclude = options.take("exclude");
  ValueTest wanted = include != nullptr ? TRY(read_value_test(*include)) : nullptr;
  if (exclude == nullptr) {
    return wanted;
  }
  ValueTest unwanted = TRY(read_value_test(*exclude));
  return ValueTest([wanted, unwanted](const Value& value) { return (!wanted || wanted(value)) && !unwanted(value); });
}

Result<TermsAggregation> take_ranking(Draft& draft) {
  Options& options = draft.options;
  TermsAggregation ranking;
  ranking.size = TRY(options.count("size", ranking.size));
  ranking.min_document_count = TRY(options.count("min_doc_count", ranking.min_document_count));
  if (ranking.size == 0 || (ranking.min_document_count == 0 && draft.view.type != "terms")) {
    return fail(ErrorKind::unsupported, "[{}] of [{}] must be at least 1", ranking.size == 0 ? "size" : "min_doc_count",
                draft.view.type);
  }
  const BucketOrder order = TRY(take_order(draft, {{BucketsPath::Source::count}, true}));
  ranking.descending = order.descending;
  if (!order.by.steps.empty()) {
    ranking.order_by = TermsAggregation::OrderBy::child;
    ranking.child = order.by.steps.front();
    ranking.measure = [view = draft.view.inner.aggregations[ranking.child], path = order.by](const auto& result) {
      return measure(view, result, std::span(path.steps).subspan(1), path.property);
    };
  } else if (order.by.source == BucketsPath::Source::key) {
    ranking.order_by = TermsAggregation::OrderBy::key;
  }
  // These trade accuracy or memory for speed elsewhere; here counts are always exact.
  options.ignore({"shard_size", "split_size", "segment_size", "shard_min_doc_count", "execution_hint", "collect_mode"});
  draft.view.shows_error = TRY(options.flag("show_term_doc_count_error", false));
  return ranking;
}

std::size_t count_buckets(const std::vector<splitindex::AggregationResult>& results) {
  std::size_t count = 0;
  for (const splitindex::AggregationResult& result : results) {
    if (const auto* many = std::get_if<splitindex::Buckets>(&result.value)) {
      for (const splitindex::Bucket& bucket : many->buckets) {
        count += 1 + count_buckets(bucket.children);
      }
    }
  }
  return count;
}

/// Empty buckets come by key, after all others or among them, so the first `size` terms by key are all that can show.
Result<> add_padding(Draft& draft, const TermsAggregation& ranking) {
  const bool by_key = ranking.order_by == TermsAggregation::OrderBy::key;
  if (!by_key && (ranking.order_by != TermsAggregation::OrderBy::count || !ranking.descending)) {
    return fail(ErrorKind::unsupported, "a [min_doc_count] of 0 needs an [order] by [_key] or by falling [_count]");
  }
  TermsAggregation first_keys = ranking;
  first_keys.order_by = TermsAggregation::OrderBy::key;
  first_keys.descending = by_key && ranking.descending;
  const auto* found =
      draft.context.inquire({{draft.spec.field, first_keys, {}, draft.spec.missing, draft.spec.by_address}, true});
  if (found == nullptr) {
    return {};
  }
  splitindex::SearchSpec inside;
  inside.aggregations = draft.spec.children;
  const auto of_nothing = TRY(splitindex::reduce(inside, {})).aggregations;
  Padding padding{ranking, std::get<splitindex::Buckets>(found->value).buckets};
  if (padding.buckets.size() * count_buckets(of_nothing) > inside.max_buckets) {
    return too_many_buckets();
  }
  for (splitindex::Bucket& bucket : padding.buckets) {
    bucket.document_count = 0;
    bucket.children = of_nothing;
  }
  draft.view.padding = std::make_shared<const Padding>(std::move(padding));
  return {};
}

Result<std::span<const Json>> take_sources(Draft& draft, std::string_view key) {
  const std::span<const Json> sources = as_list(*TRY(draft.options.require(key)));
  if (sources.empty() || sources.size() > max_sources) {
    return fail(ErrorKind::invalid_argument, "[{}] must have from 1 to {} [{}]", draft.view.type, max_sources, key);
  }
  return sources;
}

Result<> add_source(Draft& composite, const Json& named, TupleAggregation& tuples) {
  const Json& body = *TRY(only_member(named));
  const std::string_view type =
      TRY(as_choice({Json::Kind::string, named.key, body.key}, {"terms", "histogram", "date_histogram"}));
  composite.view.sources.push_back({.name = named.key, .type = type});
  Draft source{composite.context, body, TRY(Options::of(body)), tuples.sources.emplace_back(),
               composite.view.sources.back()};
  TupleAggregation::Order& order = tuples.orders.emplace_back();
  order.descending = TRY(source.options.choice("order", {"asc", "desc"})) == "desc";
  order.has_missing_bucket = TRY(source.options.flag("missing_bucket", false));
  TRY(source.options.choice("missing_order", {"default", order.descending ? "last" : "first"}));
  source.options.drop_taken();
  TRY(type == "terms"       ? take_values(source)
      : type == "histogram" ? read_histogram(source)
                            : read_date_histogram(source));
  return source.options.finish();
}

Result<std::optional<Value>> read_key(const Json* json, const AggregationView& source) {
  if (json == nullptr) {
    return std::nullopt;
  }
  const std::string text = TRY(as_text(*json));
  if (std::optional<Value> typed = read_typed_key(text)) {
    return typed;
  }
  if (source.type == "date_histogram") {
    const auto span = json->kind == Json::Kind::number ? read_epoch_millis(text) : source.dates.read(*json);
    if (!span) {
      return fail(ErrorKind::invalid_argument, "[{}] in [after] is [{}], which is not a date", json->key, text);
    }
    return Value(to_instant(span->first));
  }
  if (json->kind == Json::Kind::number || source.type == "histogram") {
    TRY(as_number(*json));
    return Value(*splitindex::parse_number(text));
  }
  const std::optional<splitindex::Instant> instant = splitindex::parse_instant(text);
  return json->kind == Json::Kind::boolean ? Value(text == "true") : instant ? Value(*instant) : Value(text);
}

}  // namespace

Result<> read_terms(Draft& draft) {
  TRY(take_values(draft));
  TermsAggregation terms = TRY(take_ranking(draft));
  terms.includes = TRY(take_includes(draft.options));
  if (terms.min_document_count == 0) {
    terms.min_document_count = 1;
    TRY(add_padding(draft, terms));
  }
  draft.spec.kind = std::move(terms);
  return {};
}

Result<> read_multi_terms(Draft& draft) {
  TupleAggregation tuples;
  for (const Json& body : TRY(take_sources(draft, "terms"))) {
    draft.view.sources.push_back({.name = {}, .type = "terms"});
    Draft source{draft.context, body, TRY(Options::of(body)), tuples.sources.emplace_back(), draft.view.sources.back()};
    TRY(take_values(source));
    TRY(source.options.finish());
  }
  tuples.orders.resize(tuples.sources.size());
  tuples.ranking = TRY(take_ranking(draft));
  draft.spec.kind = std::move(tuples);
  return {};
}

Result<> read_composite(Draft& draft) {
  TupleAggregation tuples;
  for (const Json& holder : TRY(take_sources(draft, "sources"))) {
    TRY(add_source(draft, *TRY(only_member(holder)), tuples));
  }
  tuples.ranking.size = TRY(draft.options.count("size", tuples.ranking.size));
  if (tuples.ranking.size == 0) {
    return fail(ErrorKind::invalid_argument, "[size] of [composite] must be at least 1");
  }
  tuples.ranking.order_by = TermsAggregation::OrderBy::key;
  tuples.ranking.descending = false;
  if (const Json* json = draft.options.take("after")) {
    Options after = TRY(Options::of(*json));
    for (const AggregationView& source : draft.view.sources) {
      tuples.after.push_back(TRY(read_key(after.take(source.name), source)));
    }
    TRY(after.finish());
    if (json->children.size() != tuples.after.size()) {
      return fail(ErrorKind::invalid_argument, "[after] must have a value for each of [sources]");
    }
  }
  draft.spec.kind = std::move(tuples);
  return {};
}

}  // namespace millrace::query
