#pragma once

// The arithmetic of the pipeline aggregations that run along the buckets of a histogram.

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/result.hpp"

namespace millrace::query {

/// A value for each bucket. Where it is absent a reply leaves it out, and where it is NaN a reply has null.
using Series = std::vector<std::optional<double>>;

/// Each value less the one `lag` before it. With `keep_gaps`, a NaN on either side gives NaN and not an absent value.
Series differences(const Series& values, std::size_t lag, bool keep_gaps);

Series running_totals(const Series& values);

using WindowFunction = std::function<double(std::span<const double>)>;

/// Reads a script such as `MovingFunctions.ewma(values, 0.3)`.
Result<WindowFunction> parse_window_function(std::string_view script);

struct Window {
  std::size_t size = 0;
  std::int64_t shift = 0;  ///< At zero the window ends just before the bucket.
  bool skip_empty = false;
  WindowFunction function;
};

/// Gaps are passed over: they get no value and take no place in a window.
Series slide(const Series& values, const Window& window);

}  // namespace millrace::query
