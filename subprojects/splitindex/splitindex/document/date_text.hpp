#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "splitindex/document/value.hpp"

namespace millrace::splitindex {

/// An instant, and all else that it takes to spell it the same way again. From the lowest bit of `style`:
///
///     4  digits of fraction     2  before the time: no time, `T`, space     1  zone is negative     6  zone minutes
///     1  comma before them      3  zone: none, Z, +hh:mm, +hhmm, +hh        5  zone hours
struct SpelledDate {
  Instant instant;
  std::uint32_t style = 0;
};

/// Reads the forms that `parse_instant` lists.
std::optional<SpelledDate> read_date(std::string_view text);

void append_date(SpelledDate date, std::string& out);

/// False if no date has this piece in its spelling, in any letter case.
bool may_be_in_date(std::string_view piece);

}  // namespace millrace::splitindex
