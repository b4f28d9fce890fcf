#pragma once

#include <span>
#include <string>

#include "splitindex/query/query.hpp"

namespace millrace::splitindex {

/// The least and greatest value of a field that holds nothing but dates in some split.
struct TimeBounds {
  std::string field;
  Instant min;
  Instant max;

  bool operator==(const TimeBounds&) const = default;
};

/// False only if no document of a split with these bounds can match.
bool may_match(const Query& query, std::span<const TimeBounds> bounds);

}  // namespace millrace::splitindex
