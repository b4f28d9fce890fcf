#include "config/units.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "base/whole_number.hpp"

namespace millrace::config {
namespace {

struct Unit {
  std::string_view names;  ///< Each with a space on either side. The first is the one that is written.
  std::uint64_t scale;
};

constexpr std::uint64_t day = 86'400'000;

/// In milliseconds. A month and a year have their mean lengths.
constexpr std::array time_units{
    Unit{" ms msec millisecond milliseconds ", 1},
    Unit{" s sec secs second seconds ", 1'000},
    Unit{" m min mins minute minutes ", 60'000},
    Unit{" h hr hour hours ", 3'600'000},
    Unit{" d day days ", day},
    Unit{" w week weeks ", 7 * day},
    Unit{" M month months ", day * 3'044 / 100},
    Unit{" y year years ", day * 36'525 / 100},
};

constexpr std::array size_units{
    Unit{" B ", 1},
    Unit{" KB kB ", 1'000},
    Unit{" MB ", 1'000'000},
    Unit{" GB ", 1'000'000'000},
    Unit{" TB ", 1'000'000'000'000},
    Unit{" KiB ", 1ULL << 10},
    Unit{" MiB ", 1ULL << 20},
    Unit{" GiB ", 1ULL << 30},
    Unit{" TiB ", 1ULL << 40},
};

std::string_view take_while(std::string_view& text, std::string_view letters, bool among) {
  const std::string_view taken = text.substr(0, among ? text.find_first_not_of(letters) : text.find_first_of(letters));
  text.remove_prefix(taken.size());
  return taken;
}

/// The sum of one or more whole numbers, each with its unit.
std::optional<std::uint64_t> parse_quantity(std::string_view text, std::span<const Unit> units, std::uint64_t limit) {
  std::uint64_t sum = 0;
  do {
    const auto number = whole_number<std::uint64_t>(take_while(text, "0123456789", true));
    take_while(text, " ", true);
    const std::string name = fmt::format(" {} ", take_while(text, "0123456789 ", false));
    take_while(text, " ", true);
    const auto unit = std::ranges::find_if(units, [&](Unit known) { return known.names.contains(name); });
    if (!number || unit == units.end() || *number > (limit - sum) / unit->scale) {
      return std::nullopt;
    }
    sum += *number * unit->scale;
  } while (!text.empty());
  return sum;
}

}  // namespace

Result<Duration> parse_duration(std::string_view text) {
  const auto milliseconds = parse_quantity(text, time_units, 100 * time_units.back().scale);
  if (!milliseconds) {
    return fail(ErrorKind::invalid_argument, "'{}' is not a duration such as 500ms, 30s, 10m, 2h or 7 days", text);
  }
  return std::chrono::milliseconds(*milliseconds);
}

std::string spell_duration(Duration duration) {
  const std::uint64_t milliseconds = std::chrono::floor<std::chrono::milliseconds>(duration).count();
  Unit best = time_units.front();
  for (const Unit& unit : time_units) {
    best = unit.scale <= day && milliseconds % unit.scale == 0 ? unit : best;
  }
  return fmt::format("{}{}", milliseconds / best.scale, best.names.substr(1, best.names.find(' ', 1) - 1));
}

Result<std::uint64_t> parse_size(std::string_view text) {
  const auto bytes = parse_quantity(text, size_units, 1ULL << 60);
  if (!bytes || *bytes == 0) {
    return fail(ErrorKind::invalid_argument, "'{}' is not a size such as 64KiB, 128MiB or 2GB", text);
  }
  return *bytes;
}

Result<std::uint64_t> parse_count(std::string_view text) {
  const auto count = whole_number<std::uint64_t>(text);
  if (!count || *count == 0 || *count > 1'000'000'000) {
    return fail(ErrorKind::invalid_argument, "'{}' is not a whole number from 1 to 1000000000", text);
  }
  return *count;
}

}  // namespace millrace::config
