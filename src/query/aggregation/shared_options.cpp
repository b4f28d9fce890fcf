#include "query/aggregation/readers.hpp"

namespace millrace::query {
namespace {

using splitindex::Value;

bool counts_any_type(const AggregationView& view) {
  return view.type == "terms" || view.type == "cardinality" || view.type == "value_count";
}

/// Terms keep the type that the request gives; the others count only numbers and dates.
Result<Value> read_stand_in(const Json& json, const AggregationView& view) {
  const std::string text = TRY(as_text(json));
  const bool takes_any_type = counts_any_type(view);
  if (json.kind == Json::Kind::boolean) {
    return Value(text == "true");
  }
  if (const auto number = splitindex::parse_number(text);
      number && (json.kind == Json::Kind::number || !takes_any_type)) {
    return Value(*number);
  }
  if (takes_any_type) {
    const std::optional<splitindex::Instant> instant = splitindex::parse_instant(text);
    return instant ? Value(*instant) : Value(text);
  }
  if (const std::optional<DateSpan> span = view.dates.read(json)) {
    return Value(to_instant(span->first));
  }
  return fail(ErrorKind::invalid_argument, "[missing] of [{}] must be a number or a date, not [{}]", view.type, text);
}

}  // namespace

Result<> take_values(Draft& draft) {
  const std::string name = TRY(as_text(*TRY(draft.options.require("field"))));
  Column column = TRY(draft.context.column(name));
  if (column.has_only_strings && !counts_any_type(draft.view)) {
    return fail(ErrorKind::invalid_argument, "[{}] needs numbers or dates, and [{}] is mapped to hold {}",
                draft.view.type, name, column.by_address ? "addresses" : "strings");
  }
  draft.spec.field = std::move(column.path);
  draft.spec.by_address = draft.view.by_address = column.by_address;
  draft.view.dates = TRY(take_date_dialect(draft.options, draft.context.now));
  if (const Json* missing = draft.options.take("missing")) {
    draft.spec.missing = TRY(read_stand_in(*missing, draft.view));
  }
  draft.options.ignore({"value_type"});  // It tells the type of a field that no document has.
  return {};
}

Result<BucketOrder> take_order(Draft& draft, BucketOrder otherwise) {
  const Json* json = draft.options.take("order");
  std::vector<BucketOrder> orders;
  const bool is_given = json != nullptr && !(json->is_object() && json->children.empty());  // Grafana may send `{}`.
  for (const Json& criterion : is_given ? as_list(*json) : std::span<const Json>()) {
    const Json& member = *TRY(only_member(criterion));
    const Result<BucketsPath> path = resolve_path(draft.view.inner, member.key == "_term" ? "_key" : member.key);
    if (!path || path->source == BucketsPath::Source::pipeline) {
      return fail(ErrorKind::invalid_argument, "[order] must name [_key], [_count] or a metric, not [{}]", member.key);
    }
    orders.push_back({*path, TRY(as_choice(member, {"asc", "desc"})) == "desc"});
  }
  if (orders.size() > 2 ||
      (orders.size() == 2 && (orders[1].by.source != BucketsPath::Source::key || orders[1].descending))) {
    return fail(ErrorKind::unsupported, "[order] supports one criterion, and then rising [_key]");
  }
  return orders.empty() ? std::move(otherwise) : std::move(orders.front());
}

}  // namespace millrace::query
