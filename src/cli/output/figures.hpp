#pragma once

// Numbers and times as people read them.

#include <cstdint>
#include <string>
#include <string_view>

#include "base/clock.hpp"

namespace millrace::cli {

/// `1,234,567`
std::string spell_count(std::uint64_t count);

/// `1 document`, `2 documents`
std::string counted(std::uint64_t count, std::string_view noun);

/// `512 B`, `12.3 MB`
std::string spell_bytes(std::uint64_t bytes);

/// `0:07`, `1:02:03`
std::string spell_clock(Duration duration);

/// RFC 3339 in UTC, with 0, 3, 6 or 9 digits of fraction.
std::string spell_time(Time time);

}  // namespace millrace::cli
