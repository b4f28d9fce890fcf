#include "query/elastic/aggregation_dsl.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "query/elastic/field_options.hpp"
#include "query/options.hpp"

namespace millrace::query::elastic {
namespace {

using Shape = AggregationView::Shape;
using Kind = decltype(splitindex::Aggregation::kind);
using splitindex::DateHistogramAggregation;
using splitindex::Instant;
using splitindex::TermsAggregation;

struct Order {
  bool by_key = false;
  bool descending = false;

  bool operator==(const Order&) const = default;
};

constexpr Order rising_keys{true, false};

/// One criterion, after which may come the tie-break that always applies.
Result<Order> read_order(const Json& json) {
  std::vector<Order> orders;
  for (const Json& criterion : as_list(json)) {
    const Json& member = *TRY(only_member(criterion));
    if (member.key != "_key" && member.key != "_count") {
      return fail(ErrorKind::unsupported, "ordering buckets by [{}] is not supported", member.key);
    }
    orders.push_back({member.key == "_key", TRY(as_choice(member, {"asc", "desc"})) == "desc"});
  }
  if (orders.size() != 1 && (orders.size() != 2 || orders.back() != rising_keys)) {
    return fail(ErrorKind::unsupported, "[order] supports one criterion, and then rising [_key]");
  }
  return orders.front();
}

Result<Kind> read_terms(Options& options, AggregationView& /*view*/) {
  TermsAggregation terms;
  terms.size = TRY(options.count("size", terms.size));
  terms.min_document_count = TRY(options.count("min_doc_count", terms.min_document_count));
  if (terms.size == 0 || terms.min_document_count == 0) {
    return fail(ErrorKind::unsupported, "[{}] of [terms] must be at least 1",
                terms.size == 0 ? "size" : "min_doc_count");
  }
  if (const Json* json = options.take("order")) {
    const Order order = TRY(read_order(*json));
    terms.order_by = order.by_key ? TermsAggregation::OrderBy::key : TermsAggregation::OrderBy::count;
    terms.descending = order.descending;
  }
  // These trade accuracy or memory for speed in Elasticsearch; here counts are always exact.
  options.ignore({"shard_size", "shard_min_doc_count", "execution_hint", "collect_mode"});
  options.ignore_if_off({"show_term_doc_count_error"});
  return terms;
}

Result<Intervals> take_intervals(Options& options, const TimeZone& zone) {
  const Json* fixed = options.take("fixed_interval");
  const Json* calendar = options.take("calendar_interval");
  if ((fixed == nullptr) == (calendar == nullptr)) {
    return fail(ErrorKind::invalid_argument, "[date_histogram] needs either [fixed_interval] or [calendar_interval]{}",
                options.take("interval") != nullptr ? " in place of [interval]" : "");
  }
  if (fixed != nullptr) {
    const std::optional<absl::Duration> length = parse_duration(fixed->text);
    if (!length || *length < absl::Milliseconds(1) || *length > absl::Hours(24 * 36'500)) {
      return fail(ErrorKind::invalid_argument, "[fixed_interval] must be from [1ms] to [36500d], not [{}]",
                  fixed->text);
    }
    return Intervals(*length, zone);
  }
  // Both are in the order of `TimeUnit`.
  using Spellings = std::array<std::string_view, 8>;
  constexpr Spellings names{"second", "minute", "hour", "day", "week", "month", "quarter", "year"};
  constexpr Spellings abbreviations{"1s", "1m", "1h", "1d", "1w", "1M", "1q", "1y"};
  for (const Spellings* spellings : {&names, &abbreviations}) {
    if (const auto* found = std::ranges::find(*spellings, calendar->text); found != spellings->end()) {
      return Intervals(static_cast<TimeUnit>(found - spellings->begin()), zone);
    }
  }
  return fail(ErrorKind::invalid_argument, "[calendar_interval] must be one unit, such as [1d] or [month], not [{}]",
              calendar->text);
}

Result<absl::Duration> take_offset(Options& options) {
  const std::string text = TRY(options.text("offset", "0"));
  const bool is_signed = text.starts_with('-') || text.starts_with('+');
  const std::string size = text.substr(is_signed ? 1 : 0);
  const std::optional<absl::Duration> offset =
      parse_duration(size) ? parse_duration(size) : parse_duration(size + "ms");
  if (!offset || *offset > absl::Hours(24 * 36'500)) {
    return fail(ErrorKind::invalid_argument, "[offset] must be a duration such as [+6h], not [{}]", text);
  }
  return text.starts_with('-') ? -*offset : *offset;
}

Result<std::optional<Instant>> take_extent(Options& options, std::string_view key, const DateDialect& dates) {
  const Json* value = options.take(key);
  if (value == nullptr) {
    return std::nullopt;
  }
  // Here a JSON number is milliseconds whatever the format.
  const auto span = value->kind == Json::Kind::number ? read_epoch_millis(value->text) : dates.read(*value);
  if (!span) {
    return fail(ErrorKind::invalid_argument, "[{}] of [extended_bounds] is [{}], which is not a date", key,
                value->text);
  }
  return to_instant(span->first);
}

Result<Kind> read_date_histogram(Options& options, AggregationView& view) {
  view.dates = TRY(take_date_dialect(options, view.dates.now));
  view.keyed = TRY(options.flag("keyed", false));
  const Intervals intervals = TRY(take_intervals(options, view.dates.zone));
  const absl::Duration offset = TRY(take_offset(options));

  DateHistogramAggregation histogram{DateHistogramAggregation::Fixed{}, 0, {}, {}};
  if (const std::optional<absl::Duration> length = intervals.uniform_length()) {
    const Instant origin = to_instant(intervals.start_of(absl::UnixEpoch()) + offset);
    histogram.interval = DateHistogramAggregation::Fixed{absl::ToInt64Nanoseconds(*length), origin};
  } else {
    histogram.interval = DateHistogramAggregation::Calendar{
        [=](Instant at) { return to_instant(intervals.start_of(to_time(at) - offset) + offset); },
        [=](Instant at) { return to_instant(intervals.next(to_time(at) - offset) + offset); }};
  }
  histogram.min_document_count = TRY(options.count("min_doc_count", 0));
  if (const Json* json = options.take("extended_bounds")) {
    Options bounds = TRY(Options::of(*json));
    histogram.extend_from = TRY(take_extent(bounds, "min", view.dates));
    histogram.extend_to = TRY(take_extent(bounds, "max", view.dates));
    TRY(bounds.finish());
    if (histogram.extend_to && histogram.extend_from > histogram.extend_to) {
      return fail(ErrorKind::invalid_argument, "[min] of [extended_bounds] is after its [max]");
    }
  }
  if (const Json* order = options.take("order"); order != nullptr && TRY(read_order(*order)) != rising_keys) {
    return fail(ErrorKind::unsupported, "[order] of [date_histogram] supports only rising [_key]");
  }
  return histogram;
}

Result<Kind> read_stats(Options& /*options*/, AggregationView& /*view*/) {
  return splitindex::StatsAggregation{};
}

Result<Kind> read_value_count(Options& /*options*/, AggregationView& /*view*/) {
  return splitindex::ValueCountAggregation{};
}

Result<Kind> read_cardinality(Options& options, AggregationView& /*view*/) {
  options.ignore({"precision_threshold", "execution_hint"});  // The error is stated, and the same for every request.
  return splitindex::CardinalityAggregation{};
}

Result<Kind> read_percentiles(Options& options, AggregationView& view) {
  view.keyed = TRY(options.flag("keyed", true));
  view.percents = {1, 5, 25, 50, 75, 95, 99};
  if (const Json* percents = options.take("percents")) {
    view.percents.clear();
    for (const Json& percent : as_list(*percents)) {
      const std::optional<splitindex::Number> number = splitindex::parse_number(percent.text);
      if (!number || *number < 0 || *number > 100) {
        return fail(ErrorKind::invalid_argument, "[percents] must be from 0 to 100, not [{}]", percent.text);
      }
      view.percents.push_back(static_cast<double>(*number));
    }
  }
  std::ranges::sort(view.percents);
  view.percents.erase(std::unique(view.percents.begin(), view.percents.end()), view.percents.end());
  if (view.percents.empty() || view.percents.size() > max_percents) {
    return fail(ErrorKind::invalid_argument, "[percents] must hold from 1 to {} numbers", max_percents);
  }
  options.ignore({"tdigest"});  // As for cardinality.
  return splitindex::PercentilesAggregation{view.percents};
}

struct Type {
  std::string_view name;
  Shape shape;
  Result<Kind> (*read)(Options&, AggregationView&);
};

constexpr std::array<Type, 10> types{{
    {"avg", Shape::avg, read_stats},
    {"cardinality", Shape::count, read_cardinality},
    {"date_histogram", Shape::date_histogram, read_date_histogram},
    {"max", Shape::max, read_stats},
    {"min", Shape::min, read_stats},
    {"percentiles", Shape::percentiles, read_percentiles},
    {"stats", Shape::stats, read_stats},
    {"sum", Shape::sum, read_stats},
    {"terms", Shape::terms, read_terms},
    {"value_count", Shape::count, read_value_count},
}};

class AggregationParser {
 public:
  explicit AggregationParser(absl::Time now) : now_(now) {}

  Result<Aggregations> parse(const Json& json, std::size_t depth) {
    TRY(Options::of(json));
    Aggregations all;
    for (const Json& named : json.children) {
      if (++count_ > max_aggregations || depth > max_aggregation_depth) {
        return fail(ErrorKind::invalid_argument, "the request is past the limit of {} aggregations, nested {} deep",
                    max_aggregations, max_aggregation_depth);
      }
      if (std::ranges::find(all.views, named.key, &AggregationView::name) != all.views.end()) {
        return fail(ErrorKind::invalid_argument, "two aggregations are named [{}]", named.key);
      }
      all.views.push_back({.name = named.key, .dates = {now_}});
      all.specs.push_back(TRY(parse_one(named, all.views.back(), depth)));
    }
    return all;
  }

 private:
  Result<splitindex::Aggregation> parse_one(const Json& named, AggregationView& view, std::size_t depth) {
    Options outer = TRY(Options::of(named));
    const Type& type = *TRY(type_of(named));
    Options options = TRY(Options::of(*TRY(outer.require(type.name))));
    view.shape = type.shape;

    splitindex::Aggregation aggregation;
    aggregation.kind = TRY(type.read(options, view));
    options.take("field");
    TRY(options.finish());
    aggregation.field = TRY(take_field(options));

    if (type.shape == Shape::terms || type.shape == Shape::date_histogram) {
      const Json* children = outer.take("aggs");
      children = children != nullptr ? children : outer.take("aggregations");
      if (children != nullptr) {
        Aggregations inner = TRY(parse(*children, depth + 1));
        aggregation.children = std::move(inner.specs);
        view.children = std::move(inner.views);
      }
    }
    outer.ignore_if_off({"aggs", "aggregations", "meta"});
    TRY(outer.finish());
    return aggregation;
  }

  static Result<const Type*> type_of(const Json& named) {
    const auto body = std::ranges::find_if(named.children, [](const Json& member) {
      return member.key != "aggs" && member.key != "aggregations" && member.key != "meta";
    });
    if (body == named.children.end()) {
      return fail(ErrorKind::invalid_argument, "the aggregation [{}] has no type", named.key);
    }
    const auto* type = std::ranges::find(types, body->key, &Type::name);
    if (type == types.end()) {
      return fail(ErrorKind::unsupported, "the aggregation type [{}] is not supported", body->key);
    }
    return type;
  }

  absl::Time now_;
  std::size_t count_ = 0;
};

}  // namespace

Result<Aggregations> parse_aggregations(const Json& json, absl::Time now) {
  return AggregationParser(now).parse(json, 1);
}

}  // namespace millrace::query::elastic
