#include "config/nearest_name.hpp"

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace millrace::config {
namespace {

/// A swap of neighbours counts as one edit.
std::size_t edits_between(std::string_view one, std::string_view other) {
  std::vector<std::size_t> row(other.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  for (std::size_t down = 1; down <= one.size(); ++down) {
    const std::vector<std::size_t> two_above = std::exchange(above, row);
    row[0] = down;
    for (std::size_t across = 1; across <= other.size(); ++across) {
      const std::size_t replacing = one[down - 1] == other[across - 1] ? 0 : 1;
      row[across] = std::min({above[across] + 1, row[across - 1] + 1, above[across - 1] + replacing});
      if (down > 1 && across > 1 && one[down - 1] == other[across - 2] && one[down - 2] == other[across - 1]) {
        row[across] = std::min(row[across], two_above[across - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

std::optional<std::string_view> nearest_name(std::string_view given, std::span<const std::string_view> names) {
  std::optional<std::string_view> nearest;
  std::size_t fewest = given.size() / 4 + 1;
  for (const std::string_view name : names) {
    if (const std::size_t edits = edits_between(given, name); edits < fewest) {
      nearest = name;
      fewest = edits;
    }
  }
  return nearest;
}

}  // namespace millrace::config
