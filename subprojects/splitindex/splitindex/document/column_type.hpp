#pragma once

#include <bit>
#include <compare>
#include <cstdint>
#include <limits>
#include <numeric>
#include <optional>
#include <string_view>

#include "splitindex/document/value.hpp"

namespace millrace::splitindex {

/// The numbers are stored.
enum class ColumnType : std::uint8_t {
  boolean = 0,
  number = 1,            ///< Integers below 2^52 in size, and every other number as its nearest double.
  wide_integer = 2,      ///< The other signed 64-bit integers.
  unsigned_integer = 3,  ///< Integers from 2^63 to 2^64 - 1.
  date = 4,
  string = 5,
};

inline constexpr std::uint8_t column_type_count = 6;

constexpr bool is_numeric(ColumnType type) {
  return type == ColumnType::number || type == ColumnType::wide_integer || type == ColumnType::unsigned_integer;
}

struct ColumnName {
  std::string_view path;
  ColumnType type = ColumnType::string;

  auto operator<=>(const ColumnName&) const = default;
};

// The library's own columns have paths that are not valid UTF-8, so no field can collide with them.
inline constexpr std::string_view internal_prefix = "\xFF";
inline constexpr ColumnName shape_column{"\xFFshape", ColumnType::string};
inline constexpr ColumnName own_id_column{"\xFFid", ColumnType::string};

/// A value of a column as an integer that sorts as the values do. In a string column it is the ordinal.
using Key = std::int64_t;

inline constexpr Key least_key = std::numeric_limits<Key>::min();
inline constexpr Key greatest_key = std::numeric_limits<Key>::max();

/// The keys from `least` to `greatest`, with both.
struct KeyRange {
  Key least = least_key;
  Key greatest = greatest_key;
};

/// The least number of a range that passes a test which, once passed, all greater ones pass.
template <class Integer, class Test>
constexpr std::optional<Integer> first_where(Integer least, Integer greatest, Test passes) {
  if (!passes(greatest)) {
    return std::nullopt;
  }
  while (least < greatest) {
    if (const Integer middle = std::midpoint(least, greatest); passes(middle)) {
      greatest = middle;
    } else {
      least = middle + 1;
    }
  }
  return least;
}

/// Zero has one key, whatever its sign.
constexpr Key key_of_double(double value) {
  const auto bits = std::bit_cast<Key>(value);
  return bits < 0 ? least_key - bits : bits;
}

constexpr double double_of_key(Key key) {
  return std::bit_cast<double>(key < 0 ? least_key - key : key);
}

constexpr Number number_of_key(ColumnType type, Key key) {
  if (type == ColumnType::number) {
    return double_of_key(key);
  }
  return type == ColumnType::unsigned_integer ? Number(static_cast<std::uint64_t>(key)) : Number(key);
}

/// A `Value` that does not own its text.
using ValueView = std::variant<bool, Number, Instant, std::string_view>;

/// For any column but a string column.
ValueView value_of_key(ColumnType type, Key key);

Value to_value(const ValueView& view);
ValueView view_of(const Value& value);

}  // namespace millrace::splitindex
