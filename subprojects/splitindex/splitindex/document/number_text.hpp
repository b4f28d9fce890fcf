#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "splitindex/document/column_type.hpp"

namespace millrace::splitindex {

/// Mantissas stay below this, so that they and their differences are exact as doubles.
inline constexpr std::int64_t mantissa_limit = std::int64_t{1} << 52;
inline constexpr std::uint8_t max_scale = 18;

/// `mantissa` / 10^`scale`.
struct Decimal {
  std::int64_t mantissa = 0;
  std::uint8_t scale = 0;
};

/// The column that a JSON number goes to, or nothing if the text is not one.
std::optional<ColumnType> classify_number(std::string_view text);

/// The key of a number of this type. One past the range of doubles counts as the largest double.
Key number_key(ColumnType type, std::string_view text);

/// The number, if it has no exponent, is not a negative zero, and is short enough. The scale is the least possible.
std::optional<Decimal> read_decimal(std::string_view text);

/// How many zeros end the fraction of a number that has no exponent.
std::uint32_t padding_of(std::string_view text);

std::int64_t power_of_ten(std::uint8_t exponent);

// These write the shortest spelling that has no exponent, then `padding` more zeros of fraction.
void append_number(Decimal number, std::uint32_t padding, std::string& out);
void append_number(double number, std::uint32_t padding, std::string& out);

}  // namespace millrace::splitindex
