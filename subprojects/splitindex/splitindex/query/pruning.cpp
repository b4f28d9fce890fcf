#include "splitindex/query/pruning.hpp"

#include <algorithm>

namespace millrace::splitindex {
namespace {

/// Whether a leaf can match nothing in a field that holds only dates within the bounds.
bool rules_out(const Query& query, const TimeBounds& bounds) {
  if (const auto* dates = std::get_if<DateRange>(&query.node)) {
    return dates->field == bounds.field &&
           (dates->interval.starts_after(bounds.max) || dates->interval.ends_before(bounds.min));
  }
  const auto* numbers = std::get_if<NumberRange>(&query.node);
  return numbers != nullptr && numbers->field == bounds.field;
}

}  // namespace

// NOLINTNEXTLINE(misc-no-recursion): front ends bound the depth.
bool may_match(const Query& query, std::span<const TimeBounds> bounds) {
  if (const auto* boolean = std::get_if<Boolean>(&query.node)) {
    // NOLINTNEXTLINE(misc-no-recursion)
    const auto possible = [&](const Query& clause) { return may_match(clause, bounds); };
    return std::ranges::all_of(boolean->must, possible) && std::ranges::all_of(boolean->filter, possible) &&
           std::ranges::count_if(boolean->should, possible) >= boolean->minimum_should_match;
  }
  return !std::holds_alternative<MatchNone>(query.node) &&
         std::ranges::none_of(bounds, [&](const TimeBounds& field) { return rules_out(query, field); });
}

}  // namespace millrace::splitindex
