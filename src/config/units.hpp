#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/clock.hpp"
#include "base/result.hpp"

namespace millrace::config {

/// Whole numbers with units, as in `500ms`, `1h 30m` or `7 days`, up to a hundred years.
Result<Duration> parse_duration(std::string_view text);

/// In a form that `parse_duration` reads.
std::string spell_duration(Duration duration);

/// A positive whole number with a unit, as in `128MiB` or `2 GB`.
Result<std::uint64_t> parse_size(std::string_view text);

/// A positive whole number.
Result<std::uint64_t> parse_count(std::string_view text);

}  // namespace millrace::config
