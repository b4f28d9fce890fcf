#include "cli/terminal_text.hpp"

#include <fmt/core.h>
#include <utf8proc.h>

#include <algorithm>

namespace millrace::cli {
namespace {

struct Character {
  std::string_view bytes;
  utf8proc_int32_t code = -1;  ///< Negative for a byte that is not UTF-8.
};

Character take_character(std::string_view& text) {
  Character taken;
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  const auto length = utf8proc_iterate(bytes, static_cast<utf8proc_ssize_t>(text.size()), &taken.code);
  taken.bytes = text.substr(0, std::max<utf8proc_ssize_t>(length, 1));
  text.remove_prefix(taken.bytes.size());
  return taken;
}

bool is_obeyed(utf8proc_int32_t code) {
  const bool breaks_or_reorders = (code >= 0x2028 && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  return code < 0x20 || (code >= 0x7f && code <= 0x9f) || breaks_or_reorders;
}

}  // namespace

std::string printable(std::string_view text) {
  std::string shown;
  while (!text.empty()) {
    const auto [bytes, code] = take_character(text);
    if (code < 0) {
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(bytes.front()));
    } else if (code == '\n' || code == '\r' || code == '\t') {
      shown += code == '\n' ? "\\n" : code == '\r' ? "\\r" : "\\t";
    } else if (is_obeyed(code)) {
      shown += fmt::format("\\u{:04x}", code);
    } else {
      shown += bytes;
    }
  }
  return shown;
}

std::size_t display_width(std::string_view text) {
  std::size_t width = 0;
  while (!text.empty()) {
    width += utf8proc_charwidth(take_character(text).code);
  }
  return width;
}

std::string shortened(std::string_view text, std::size_t width) {
  if (display_width(text) <= width) {
    return std::string(text);
  }
  std::string kept;
  for (std::size_t used = 0;;) {
    const Character next = take_character(text);
    used += utf8proc_charwidth(next.code);
    if (used >= width) {
      return kept + "…";
    }
    kept += next.bytes;
  }
}

}  // namespace millrace::cli
