#pragma once

// Options that queries, sorts and aggregations have in common.

#include <string>

#include "base/result.hpp"
#include "query/options.hpp"
#include "query/time/date_math.hpp"

namespace millrace::query::elastic {

/// Refuses Elasticsearch's metadata fields and field patterns, which would otherwise find nothing and seem right.
Result<std::string> checked_field(std::string name);

/// Takes `field`, which must be there.
Result<std::string> take_field(Options& options);

/// Takes `format` and `time_zone`.
Result<DateDialect> take_date_dialect(Options& options, absl::Time now);

}  // namespace millrace::query::elastic
