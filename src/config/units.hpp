#pragma once

#include <cstdint>
#include <string_view>

#include "base/clock.hpp"
#include "base/result.hpp"

namespace millrace::config {

/// A whole number of `ms`, `s`, `m`, `h` or `d`, up to ten years.
Result<Duration> parse_duration(std::string_view text);

/// A positive whole number of `KiB`, `MiB` or `GiB`.
Result<std::uint64_t> parse_size(std::string_view text);

/// A positive whole number.
Result<std::uint64_t> parse_count(std::string_view text);

}  // namespace millrace::config
