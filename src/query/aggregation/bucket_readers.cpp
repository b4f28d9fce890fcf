#include <algorithm>
#include <utility>

#include "query/aggregation/readers.hpp"
#include "query/elastic/field_options.hpp"

namespace millrace::query {
namespace {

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
  if (const std::optional<TimeUnit> unit = parse_time_unit(calendar->text)) {
    return Intervals(*unit, zone);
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

}  // namespace

Result<> read_terms(Draft& draft) {
  Options& options = draft.options;
  draft.spec.field = TRY(elastic::take_column(options, draft.context));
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
  draft.spec.kind = terms;
  return {};
}

Result<> read_date_histogram(Draft& draft) {
  Options& options = draft.options;
  draft.spec.field = TRY(elastic::take_column(options, draft.context));
  draft.view.dates = TRY(elastic::take_date_dialect(options, draft.view.dates.now));
  draft.view.keyed = TRY(options.flag("keyed", false));
  const Intervals intervals = TRY(take_intervals(options, draft.view.dates.zone));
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
    histogram.extend_from = TRY(take_extent(bounds, "min", draft.view.dates));
    histogram.extend_to = TRY(take_extent(bounds, "max", draft.view.dates));
    TRY(bounds.finish());
    if (histogram.extend_to && histogram.extend_from > histogram.extend_to) {
      return fail(ErrorKind::invalid_argument, "[min] of [extended_bounds] is after its [max]");
    }
  }
  if (const Json* order = options.take("order"); order != nullptr && TRY(read_order(*order)) != rising_keys) {
    return fail(ErrorKind::unsupported, "[order] of [date_histogram] supports only rising [_key]");
  }
  draft.spec.kind = histogram;
  return {};
}

}  // namespace millrace::query
