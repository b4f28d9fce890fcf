#include "splitindex/document/number_text.hpp"

#include <absl/strings/charconv.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>

#include "splitindex/text/words.hpp"

namespace millrace::splitindex {
namespace {

bool skip(std::string_view& text, char first, char second) {
  if (text.empty() || (text.front() != first && text.front() != second)) {
    return false;
  }
  text.remove_prefix(1);
  return true;
}

std::size_t skip_digits(std::string_view& text) {
  std::size_t count = 0;
  while (count < text.size() && is_ascii_digit(text[count])) {
    ++count;
  }
  text.remove_prefix(count);
  return count;
}

template <class Integer>
std::optional<Integer> read_integer(std::string_view text) {
  Integer value = 0;
  if (std::from_chars(text.begin(), text.end(), value).ec != std::errc{}) {
    return std::nullopt;
  }
  return value;
}

ColumnType classify_long_integer(std::string_view text) {
  if (const auto value = read_integer<std::int64_t>(text)) {
    return *value > -mantissa_limit && *value < mantissa_limit ? ColumnType::number : ColumnType::wide_integer;
  }
  return read_integer<std::uint64_t>(text) ? ColumnType::unsigned_integer : ColumnType::number;
}

void append_padding(bool has_point, std::uint32_t padding, std::string& out) {
  if (padding == 0) {
    return;
  }
  if (!has_point) {
    out.push_back('.');
  }
  out.append(padding, '0');
}

}  // namespace

std::optional<ColumnType> classify_number(std::string_view text) {
  std::string_view rest = text;
  skip(rest, '-', '-');
  const bool starts_with_zero = rest.starts_with('0');
  const std::size_t whole_digits = skip_digits(rest);
  if (whole_digits == 0 || (starts_with_zero && whole_digits > 1)) {
    return std::nullopt;
  }
  if (rest.empty()) {
    return whole_digits < 16 ? ColumnType::number : classify_long_integer(text);
  }
  if (skip(rest, '.', '.') && skip_digits(rest) == 0) {
    return std::nullopt;
  }
  if (skip(rest, 'e', 'E')) {
    skip(rest, '+', '-');
    if (skip_digits(rest) == 0) {
      return std::nullopt;
    }
  }
  return rest.empty() ? std::optional(ColumnType::number) : std::nullopt;
}

Key number_key(ColumnType type, std::string_view text) {
  if (type == ColumnType::wide_integer) {
    return read_integer<std::int64_t>(text).value_or(0);
  }
  if (type == ColumnType::unsigned_integer) {
    return static_cast<Key>(read_integer<std::uint64_t>(text).value_or(0));
  }
  double value = 0;
  absl::from_chars(text.begin(), text.end(), value);  // Unlike the standard one, it saturates.
  return key_of_double(value);
}

std::uint32_t padding_of(std::string_view text) {
  if (!text.ends_with('0') || !text.contains('.')) {
    return 0;
  }
  return static_cast<std::uint32_t>(text.size() - 1 - text.find_last_not_of('0'));
}

std::optional<Decimal> read_decimal(std::string_view text) {
  const bool negative = skip(text, '-', '-');
  text.remove_suffix(padding_of(text));
  std::int64_t mantissa = 0;
  std::size_t scale = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] == '.') {
      scale = text.size() - at - 1;
      continue;
    }
    mantissa = (mantissa * 10) + (text[at] - '0');
    if (!is_ascii_digit(text[at]) || mantissa >= mantissa_limit) {
      return std::nullopt;
    }
  }
  if (scale > max_scale || (negative && mantissa == 0)) {
    return std::nullopt;
  }
  return Decimal{negative ? -mantissa : mantissa, static_cast<std::uint8_t>(scale)};
}

std::int64_t power_of_ten(std::uint8_t exponent) {
  static constexpr auto powers = [] {
    std::array<std::int64_t, max_scale + 1> table{1};
    for (std::size_t index = 1; index < table.size(); ++index) {
      table[index] = table[index - 1] * 10;
    }
    return table;
  }();
  return powers[exponent];
}

void append_number(Decimal number, std::uint32_t padding, std::string& out) {
  for (; number.scale > 0 && number.mantissa % 10 == 0; --number.scale) {
    number.mantissa /= 10;
  }
  const fmt::format_int formatted(number.mantissa);
  std::string_view digits(formatted.data(), formatted.size());
  if (skip(digits, '-', '-')) {
    out.push_back('-');
  }
  const std::size_t whole_digits = digits.size() - std::min<std::size_t>(digits.size(), number.scale);
  out.append(whole_digits == 0 ? "0" : digits.substr(0, whole_digits));
  if (number.scale > 0) {
    out.push_back('.');
    out.append(number.scale - (digits.size() - whole_digits), '0');
    out.append(digits.substr(whole_digits));
  }
  append_padding(number.scale > 0, padding, out);
}

void append_number(double number, std::uint32_t padding, std::string& out) {
  std::array<char, 352> buffer{};  // The smallest double has 324 places.
  const std::string_view text(buffer.data(),
                              std::to_chars(buffer.begin(), buffer.end(), number, std::chars_format::fixed).ptr);
  out.append(text);
  append_padding(text.contains('.'), padding, out);
}

}  // namespace millrace::splitindex
