#include "http/target.hpp"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <cstdint>

#include "base/whole_number.hpp"

namespace millrace::http {
namespace {

Result<std::string> decode(absl::string_view text, char meaning_of_plus) {
  std::string decoded;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '%') {
      decoded.push_back(text[at] == '+' ? meaning_of_plus : text[at]);
      continue;
    }
    const absl::string_view digits = text.substr(at + 1, 2);
    const auto byte = whole_number<std::uint8_t>({digits.data(), digits.size()}, 16);
    if (digits.size() != 2 || !byte) {
      return fail(ErrorKind::invalid_argument, "[{}] in the URL has a % without two hex digits", std::string(text));
    }
    decoded.push_back(static_cast<char>(*byte));
    at += digits.size();
  }
  return decoded;
}

std::pair<absl::string_view, absl::string_view> cut(absl::string_view text, char separator) {
  return absl::StrSplit(text, absl::MaxSplits(separator, 1));
}

}  // namespace

Result<Target> parse_target(std::string_view text) {
  if (!text.starts_with('/')) {
    return fail(ErrorKind::invalid_argument, "the request's path [{}] does not start with a slash", text);
  }
  const auto [path, query] = cut({text.data(), text.size()}, '?');
  Target target;
  for (const absl::string_view segment : absl::StrSplit(path, '/', absl::SkipEmpty())) {
    target.segments.push_back(TRY(decode(segment, '+')));
  }
  for (const absl::string_view parameter : absl::StrSplit(query, '&', absl::SkipEmpty())) {
    const auto [name, value] = cut(parameter, '=');
    std::string decoded_name = TRY(decode(name, ' '));
    target.parameters.emplace_back(std::move(decoded_name), TRY(decode(value, ' ')));
  }
  return target;
}

}  // namespace millrace::http
