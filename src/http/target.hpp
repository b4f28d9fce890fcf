#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/result.hpp"

namespace millrace::http {

/// A request's path and query, with percent-escapes decoded.
struct Target {
  std::vector<std::string> segments;  ///< None is empty.
  std::vector<std::pair<std::string, std::string>> parameters;
};

Result<Target> parse_target(std::string_view text);

}  // namespace millrace::http
