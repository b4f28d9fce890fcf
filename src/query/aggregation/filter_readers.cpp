// The aggregations whose buckets are queries.

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "query/address.hpp"
#include "query/aggregation/metrics.hpp"
#include "query/aggregation/readers.hpp"
#include "query/elastic/query_dsl.hpp"
#include "query/leaves.hpp"
#include "query/logic.hpp"

namespace millrace::query {
namespace {

using splitindex::Bound;
using splitindex::FiltersAggregation;
using splitindex::Query;
using splitindex::Value;

struct LabelledQuery {
  BucketLabel label;
  Query query;
};

void set_buckets(Draft& draft, std::vector<LabelledQuery> buckets) {
  FiltersAggregation filters;
  for (LabelledQuery& bucket : buckets) {
    filters.queries.push_back(std::move(bucket.query));
    draft.view.labels.push_back(std::move(bucket.label));
  }
  draft.spec = {{}, std::move(filters), std::move(draft.spec.children)};
}

Result<Field> take_field(Draft& draft) {
  return draft.context.field(TRY(as_text(*TRY(draft.options.require("field")))));
}

Result<std::optional<Value>> read_end(const Json* json, const AggregationView& view) {
  if (json == nullptr) {
    return std::nullopt;
  }
  if (const std::optional<splitindex::Number> number = splitindex::parse_number(json->text);
      number && view.type == "range") {
    return Value(*number);
  }
  if (const std::optional<DateSpan> span = view.dates.read(*json)) {
    return Value(to_instant(span->first));
  }
  return fail(ErrorKind::invalid_argument, "[{}] of [{}] is [{}], which is no number or date", json->key, view.type,
              json->text);
}

/// A number is spelled as Java spells a double of usual size.
std::string spelled(const std::optional<Value>& end, const DateDialect& dates) {
  if (!end) {
    return "*";
  }
  const auto* instant = std::get_if<splitindex::Instant>(&*end);
  const double number = as_double(*end);
  return instant != nullptr ? dates.write(*instant)
                            : fmt::format("{}{}", number, std::trunc(number) == number ? ".0" : "");
}

Result<LabelledQuery> read_one_range(Options& options, const Field& field, const AggregationView& view) {
  const Json* from = options.take("from");
  const Json* to = options.take("to");
  BucketLabel label;
  label.from = TRY(read_end(from, view));
  label.to = TRY(read_end(to, view));
  label.key = TRY(options.text("key", spelled(label.from, view.dates) + "-" + spelled(label.to, view.dates)));
  const auto bound = [](const Json* end, bool inclusive) {
    return end != nullptr ? std::optional(Bound<const Json*>{end, inclusive}) : std::nullopt;
  };
  return LabelledQuery{std::move(label), TRY(within(field, {bound(from, true), bound(to, false)}, view.dates))};
}

/// Like any range, it ends at the first address that it leaves out. An end of all addresses is not shown.
BucketLabel label_of(const splitindex::Interval<Address>& network, std::string key) {
  Address end = network.upper->value;
  auto byte = end.rbegin();
  while (byte != end.rend() && ++*byte == 0) {
    ++byte;
  }
  const auto shown = [](const Address& address) {
    return address == Address{} ? std::nullopt : std::optional<Value>(spell_address(address));
  };
  return {std::move(key), shown(network.lower->value), shown(end)};
}

Result<LabelledQuery> read_one_ip_range(Options& options, const Field& field, const AggregationView& /*view*/) {
  if (const Json* mask = options.take("mask")) {
    const auto network = parse_network(mask->text);
    if (!network) {
      return fail(ErrorKind::invalid_argument, "[mask] must be a CIDR block, not [{}]", mask->text);
    }
    return LabelledQuery{label_of(*network, TRY(options.text("key", mask->text))), has_address(field.path, *network)};
  }
  BucketLabel label;
  splitindex::Interval<Address> interval;
  for (const bool is_lower : {true, false}) {
    const Json* end = options.take(is_lower ? "from" : "to");
    label.key += (is_lower ? "" : "-") + (end != nullptr ? end->text : "*");
    if (end == nullptr) {
      continue;
    }
    const std::optional<Address> address = parse_address(end->text);
    if (!address) {
      return fail(ErrorKind::invalid_argument, "[{}] must be an address, not [{}]", end->key, end->text);
    }
    (is_lower ? interval.lower : interval.upper) = splitindex::Bound<Address>{*address, is_lower};
    (is_lower ? label.from : label.to) = end->text;
  }
  label.key = TRY(options.text("key", label.key));
  return LabelledQuery{std::move(label), has_address(field.path, interval)};
}

Result<std::vector<LabelledQuery>> take_ranges(Draft& draft, decltype(read_one_range) read) {
  const Field field = TRY(take_field(draft));
  draft.view.keyed = TRY(draft.options.flag("keyed", false));
  const std::span<const Json> ranges = as_list(*TRY(draft.options.require("ranges")));
  TRY(draft.context.spend(ranges.size()));
  std::vector<LabelledQuery> buckets;
  for (const Json& range : ranges) {
    Options options = TRY(Options::of(range));
    buckets.push_back(TRY(read(options, field, draft.view)));
    TRY(options.finish());
  }
  return buckets;
}

}  // namespace

Result<> read_filter(Draft& draft) {
  draft.options.take(TRY(only_member(draft.body))->key);
  set_buckets(draft, {{{}, TRY(elastic::parse_query(draft.body, draft.context))}});
  return {};
}

Result<> read_missing(Draft& draft) {
  set_buckets(draft, {{{}, negation(TRY(exists(TRY(take_field(draft)))))}});
  return {};
}

Result<> read_filters(Draft& draft) {
  const Json& filters = *TRY(draft.options.require("filters"));
  if (filters.children.empty()) {
    return fail(ErrorKind::invalid_argument, "[filters] must have at least one query");
  }
  draft.view.keyed = TRY(draft.options.flag("keyed", true)) && filters.is_object();
  std::vector<LabelledQuery> buckets;
  buckets.reserve(filters.children.size() + 1);
  for (const Json& filter : filters.children) {
    buckets.push_back({{filters.is_object() ? filter.key : ""}, TRY(elastic::parse_query(filter, draft.context))});
  }
  std::ranges::stable_sort(buckets, {}, [](const LabelledQuery& bucket) { return std::string_view(bucket.label.key); });
  const Json* other_key = draft.options.take("other_bucket_key");
  if (TRY(draft.options.flag("other_bucket", other_key != nullptr))) {
    splitindex::Boolean none;
    std::ranges::transform(buckets, std::back_inserter(none.must_not), &LabelledQuery::query);
    buckets.push_back({{!filters.is_object()   ? ""
                        : other_key != nullptr ? other_key->text
                                               : "_other_"},
                       {std::move(none)}});
  }
  set_buckets(draft, std::move(buckets));
  return {};
}

Result<> read_range(Draft& draft) {
  draft.view.dates = TRY(take_date_dialect(draft.options, draft.context.now));
  std::vector<LabelledQuery> buckets = TRY(take_ranges(draft, read_one_range));
  std::ranges::stable_sort(buckets, {}, [](const LabelledQuery& bucket) {
    const BucketLabel& label = bucket.label;
    return std::pair(label.from ? as_double(*label.from) : -INFINITY, label.to ? as_double(*label.to) : INFINITY);
  });
  set_buckets(draft, std::move(buckets));
  return {};
}

Result<> read_ip_range(Draft& draft) {
  std::vector<LabelledQuery> buckets = TRY(take_ranges(draft, read_one_ip_range));
  const auto address_of = [](const std::optional<Value>& end) {
    return end ? parse_address(std::get<std::string>(*end)) : std::nullopt;
  };
  std::ranges::stable_sort(buckets, {}, [&](const LabelledQuery& bucket) {
    return std::tuple(address_of(bucket.label.from), !bucket.label.to, address_of(bucket.label.to));
  });
  set_buckets(draft, std::move(buckets));
  return {};
}

}  // namespace millrace::query
