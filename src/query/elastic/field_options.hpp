#pragma once

// Options that queries, sorts and aggregations have in common.

#include <string>

#include "base/result.hpp"
#include "query/context.hpp"
#include "query/options.hpp"
#include "query/time/date_math.hpp"

namespace millrace::query::elastic {

/// Takes `field`, which must be there, as one to aggregate by.
Result<std::string> take_column(Options& options, Context& context);

/// Takes `format` and `time_zone`.
Result<DateDialect> take_date_dialect(Options& options, absl::Time now);

}  // namespace millrace::query::elastic
