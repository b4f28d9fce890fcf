#include "base/log.hpp"

#include <fmt/chrono.h>
#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <cstdio>

namespace millrace {
namespace {

std::string format_time(Time time) {
  const auto second = std::chrono::floor<std::chrono::seconds>(time);
  const auto fraction = std::chrono::floor<std::chrono::milliseconds>(time - second);
  return fmt::format("{:%FT%T}.{:03}Z", fmt::gmtime(second.time_since_epoch().count()), fraction.count());
}

/// Whether a terminal or a reader of lines could take the character as a command.
bool is_control(utf8proc_int32_t character) {
  const utf8proc_category_t category = utf8proc_category(character);
  return character <= 0xFFFF && (category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_CF ||
                                 category == UTF8PROC_CATEGORY_ZL || category == UTF8PROC_CATEGORY_ZP);
}

/// A JSON string with no control characters, in which a byte that is not UTF-8 becomes U+FFFD.
std::string quote(std::string_view text) {
  std::string quoted = "\"";
  while (!text.empty()) {
    utf8proc_int32_t character = 0;
    const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
    const auto size = std::max<utf8proc_ssize_t>(utf8proc_iterate(bytes, std::ssize(text), &character), 1);
    if (character < 0) {
      quoted += "\\ufffd";
    } else if (is_control(character)) {
      quoted += fmt::format("\\u{:04x}", character);
    } else {
      quoted += character == '"' || character == '\\' ? "\\" : "";
      quoted += text.substr(0, size);
    }
    text.remove_prefix(size);
  }
  return quoted + '"';
}

bool is_plain(std::string_view text) {
  const auto plain = [](char letter) { return letter > ' ' && letter <= '~' && letter != '"' && letter != '='; };
  return !text.empty() && std::ranges::all_of(text, plain);
}

std::string spell(const LogField& field, LogFormat format) {
  if (const auto* text = std::get_if<std::string_view>(&field.value)) {
    return format == LogFormat::text && is_plain(*text) ? std::string(*text) : quote(*text);
  }
  return fmt::to_string(std::get<std::uint64_t>(field.value));
}

}  // namespace

void Log::write(std::string_view level, std::string_view event, const Fields& fields) const {
  const std::string time = format_time(clock_.now());
  if (format_ == LogFormat::json) {
    std::string line = fmt::format(R"({{"time":"{}","level":"{}","event":{})", time, level, quote(event));
    for (const LogField& field : fields) {
      line += fmt::format(",{}:{}", quote(field.name), spell(field, format_));
    }
    sink_(line + "}\n");
    return;
  }
  std::string line = fmt::format("{} {:7} {}", time, level, event);
  for (const LogField& field : fields) {
    line += fmt::format(" {}={}", field.name, spell(field, format_));
  }
  sink_(line + '\n');
}

void write_to_standard_error(std::string_view line) {
  std::fwrite(line.data(), 1, line.size(), stderr);
}

}  // namespace millrace
