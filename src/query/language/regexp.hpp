#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace millrace::query {

inline constexpr std::size_t max_pattern_bytes = 1'000;

/// Respells a Lucene regular expression for RE2, and checks that it compiles. `flags` names Lucene's optional
/// operators; of those, intersection, complement and number intervals are refused where they are on and used.
Result<std::string> translate_regexp(std::string_view pattern, std::string_view flags);

}  // namespace millrace::query
