#include "splitindex/text/line_pattern.hpp"

#include <algorithm>

#include "splitindex/text/line_template.hpp"

namespace millrace::splitindex {
namespace {

/// Those of hexadecimal digits have a second byte.
std::size_t slot_size(char marker) {
  return marker == '\xFD' || marker == '\xFE' ? 2 : 1;
}

bool only_joins(std::string_view text) {
  return text == "." || text == ":" || text == "-";
}

void append_plain(std::string_view text, std::string& pattern) {
  for (const char character : text) {
    if (character == '*' || character == '?' || character == '\\') {
      pattern += '\\';
    }
    pattern += character;
  }
}

}  // namespace

std::string pattern_of(std::string_view line_template) {
  std::string pattern;
  std::string_view rest = line_template;
  while (true) {
    const std::string_view text = before_first_slot(rest);
    if (text.size() == rest.size()) {
      append_plain(text, pattern);
      return pattern;
    }
    if (pattern.empty() || !only_joins(text)) {
      append_plain(text, pattern);
      pattern += '*';
    }
    rest.remove_prefix(std::min(rest.size(), text.size() + slot_size(rest[text.size()])));
  }
}

}  // namespace millrace::splitindex
