#include "config/units.hpp"

#include <charconv>
#include <initializer_list>
#include <optional>

namespace millrace::config {
namespace {

struct Unit {
  std::string_view suffix;
  std::uint64_t scale;
};

std::optional<std::uint64_t> parse_quantity(std::string_view text, std::initializer_list<Unit> units,
                                            std::uint64_t limit) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  for (const Unit& unit : units) {
    if (error == std::errc() && std::string_view(end, text.end()) == unit.suffix && number <= limit / unit.scale) {
      return number * unit.scale;
    }
  }
  return std::nullopt;
}

constexpr std::uint64_t greatest_size = std::uint64_t{1} << 50;

}  // namespace

Result<Duration> parse_duration(std::string_view text) {
  constexpr std::uint64_t day = 86'400'000;
  const auto milliseconds =
      parse_quantity(text, {{"ms", 1}, {"s", 1000}, {"m", 60'000}, {"h", 3'600'000}, {"d", day}}, 3650 * day);
  if (!milliseconds) {
    return fail(ErrorKind::invalid_argument, "'{}' is not a duration such as 500ms, 30s, 10m, 2h or 7d", text);
  }
  return std::chrono::milliseconds(*milliseconds);
}

Result<std::uint64_t> parse_size(std::string_view text) {
  const auto bytes = parse_quantity(text, {{"KiB", 1 << 10}, {"MiB", 1 << 20}, {"GiB", 1 << 30}}, greatest_size);
  if (!bytes || *bytes == 0) {
    return fail(ErrorKind::invalid_argument, "'{}' is not a size such as 64KiB, 128MiB or 2GiB", text);
  }
  return *bytes;
}

Result<std::uint64_t> parse_count(std::string_view text) {
  const auto count = parse_quantity(text, {{"", 1}}, 1'000'000'000);
  if (!count || *count == 0) {
    return fail(ErrorKind::invalid_argument, "'{}' is not a whole number from 1 to 1000000000", text);
  }
  return *count;
}

}  // namespace millrace::config
