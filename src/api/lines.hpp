#pragma once

// For the bodies that have one JSON value on each line.

#include <algorithm>
#include <string_view>

namespace millrace::api {

/// Cuts the first line off `text`, and gives it without its line break.
inline std::string_view take_line(std::string_view& text) {
  const std::string_view line = text.substr(0, text.find('\n'));
  text.remove_prefix(std::min(text.size(), line.size() + 1));
  return line;
}

inline bool is_blank(std::string_view line) {
  return !line.starts_with('{') && line.find_first_not_of(" \t\r\n") == std::string_view::npos;
}

}  // namespace millrace::api
