#include "cli/output/figures.hpp"

#include <fmt/core.h>

#include <array>

#include "splitindex/document/date_text.hpp"

namespace millrace::cli {

std::string spell_count(std::uint64_t count) {
  return count < 1'000 ? std::to_string(count) : fmt::format("{},{:03}", spell_count(count / 1'000), count % 1'000);
}

std::string counted(std::uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", spell_count(count), noun, count == 1 ? "" : "s");
}

std::string spell_bytes(std::uint64_t bytes) {
  constexpr std::array units{"B", "kB", "MB", "GB", "TB", "PB", "EB"};
  auto size = static_cast<double>(bytes);
  std::size_t unit = 0;
  while (size >= 999.95) {
    size /= 1'000;
    ++unit;
  }
  return fmt::format("{:.{}f} {}", size, unit == 0 ? 0 : 1, units.at(unit));
}

std::string spell_clock(Duration duration) {
  const std::int64_t seconds = std::chrono::ceil<std::chrono::seconds>(duration).count();
  return seconds < 3'600 ? fmt::format("{}:{:02}", seconds / 60, seconds % 60)
                         : fmt::format("{}:{:02}:{:02}", seconds / 3'600, seconds / 60 % 60, seconds % 60);
}

std::string spell_time(Time time) {
  const auto style_of = [](std::string_view example) { return splitindex::read_date(example)->style; };
  static const std::array styles{style_of("1970-01-01T00:00:00Z"), style_of("1970-01-01T00:00:00.000Z"),
                                 style_of("1970-01-01T00:00:00.000000Z"), style_of("1970-01-01T00:00:00.000000000Z")};
  const std::int64_t nanoseconds = time.time_since_epoch().count();
  std::size_t groups = 0;
  for (std::int64_t unit = 1'000'000'000; nanoseconds % unit != 0; unit /= 1'000) {
    ++groups;
  }
  std::string text;
  splitindex::append_date({{nanoseconds}, styles.at(groups)}, text);
  return text;
}

}  // namespace millrace::cli
