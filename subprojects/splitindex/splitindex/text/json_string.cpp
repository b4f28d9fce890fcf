#include "splitindex/text/json_string.hpp"

#include <absl/strings/str_cat.h>

#include "splitindex/simd/find.hpp"

namespace millrace::splitindex {
namespace {

void append_escape(std::string& out, char character) {
  constexpr std::string_view named = "\"\\\n\r\t";
  if (const std::size_t index = named.find(character); index != std::string_view::npos) {
    out.push_back('\\');
    out.push_back("\"\\nrt"[index]);
  } else {
    out.append("\\u").append(absl::StrCat(absl::Hex(character, absl::kZeroPad4)));
  }
}

}  // namespace

void append_json_string(std::string& out, std::string_view text) {
  out.push_back('"');
  while (true) {
    const std::size_t plain = simd::plain_json_bytes(text);
    out.append(text.data(), plain);
    if (plain == text.size()) {
      break;
    }
    append_escape(out, text[plain]);
    text.remove_prefix(plain + 1);
  }
  out.push_back('"');
}

}  // namespace millrace::splitindex
