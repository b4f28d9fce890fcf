#include "query/json_text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>

namespace millrace::query {
namespace {

bool needs_escape(unsigned char byte) {
  return byte < ' ' || byte == '"' || byte == '\\';
}

/// It has no early exit, so the compiler turns it into vector instructions.
bool is_plain(std::string_view text) {
  unsigned char found = 0;
  for (const char byte : text) {
    found |= static_cast<unsigned char>(needs_escape(byte));
  }
  return found == 0;
}

void append_escaped(std::string& out, std::string_view text) {
  while (!text.empty()) {
    const std::size_t plain = std::ranges::find_if(text, needs_escape) - text.begin();
    out.append(text.substr(0, plain));
    if (plain == text.size()) {
      return;
    }
    if (const char byte = text[plain]; byte == '"' || byte == '\\' || byte == '\n' || byte == '\t') {
      out.append({'\\', byte == '\n' ? 'n' : byte == '\t' ? 't' : byte});
    } else {
      fmt::format_to(std::back_inserter(out), "\\u{:04x}", static_cast<int>(byte));
    }
    text.remove_prefix(plain + 1);
  }
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  out.push_back('"');
  if (is_plain(text)) {
    out.append(text);
  } else {
    append_escaped(out, text);
  }
  out.push_back('"');
}

}  // namespace millrace::query
