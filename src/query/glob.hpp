#pragma once

#include <algorithm>
#include <string_view>

#include "splitindex/text/glob.hpp"

namespace millrace::query {

using splitindex::fits_glob;

bool fits_any_glob(const auto& patterns, std::string_view text) {
  return std::ranges::any_of(patterns, [text](std::string_view pattern) { return fits_glob(pattern, text); });
}

}  // namespace millrace::query
