#include "splitindex/codec/scalar_encoder.hpp"

#include <algorithm>
#include <numeric>

#include "splitindex/codec/blob.hpp"
#include "splitindex/codec/block.hpp"
#include "splitindex/document/date_text.hpp"
#include "splitindex/failure.hpp"

namespace millrace::splitindex {
namespace {

using Spellings = std::span<const std::string_view>;

struct Scalars {
  explicit Scalars(std::size_t count) : stored(count), styles(count) {}

  void add_exception(std::size_t index, std::string_view spelling) {
    styles[index] = 0;
    put_varint(exceptions, index);
    put_sized(exceptions, spelling);
  }

  [[nodiscard]] Key key_of(std::int64_t value) const {
    return scale == Block::unscaled
               ? value
               : key_of_double(static_cast<double>(value) / static_cast<double>(power_of_ten(scale)));
  }

  std::vector<std::int64_t> stored;
  std::vector<std::uint32_t> styles;
  std::string exceptions;
  std::uint8_t scale = Block::unscaled;
};

std::string plain_spelling(Key key, std::uint32_t padding) {
  std::string spelling;
  append_number(double_of_key(key), padding, spelling);
  return spelling;
}

/// The numbers as mantissas of one scale, if they all fit.
std::optional<Scalars> read_decimals(Spellings spellings) {
  Scalars scalars(spellings.size());
  std::vector<std::uint8_t> scales(spellings.size());
  for (std::size_t index = 0; index < spellings.size(); ++index) {
    std::optional<Decimal> decimal = read_decimal(spellings[index]);
    if (decimal) {
      scalars.styles[index] = padding_of(spellings[index]);
    } else {
      decimal = read_decimal(plain_spelling(number_key(ColumnType::number, spellings[index]), 0));
      if (!decimal) {
        return std::nullopt;
      }
      scalars.add_exception(index, spellings[index]);
    }
    scalars.stored[index] = decimal->mantissa;
    scales[index] = decimal->scale;
  }
  scalars.scale = std::ranges::max(scales);
  for (std::size_t index = 0; index < spellings.size() && scalars.scale > 0; ++index) {
    std::int64_t& mantissa = scalars.stored[index];
    if (__builtin_mul_overflow(mantissa, power_of_ten(scalars.scale - scales[index]), &mantissa) ||
        mantissa >= mantissa_limit || mantissa <= -mantissa_limit) {
      return std::nullopt;
    }
  }
  return scalars;
}

Scalars read_scalars(ColumnType type, Spellings spellings) {
  if (type == ColumnType::number) {
    if (std::optional<Scalars> decimals = read_decimals(spellings)) {
      return std::move(*decimals);
    }
  }
  Scalars scalars(spellings.size());
  for (std::size_t index = 0; index < spellings.size(); ++index) {
    const std::string_view spelling = spellings[index];
    if (type == ColumnType::date) {
      const SpelledDate date = read_date(spelling).value_or(SpelledDate{});
      scalars.stored[index] = date.instant.nanoseconds;
      scalars.styles[index] = date.style;
    } else if (type == ColumnType::boolean) {
      scalars.stored[index] = spelling == "true" ? 1 : 0;
    } else {
      scalars.stored[index] = number_key(type, spelling);
    }
    if (type == ColumnType::number) {
      scalars.styles[index] = padding_of(spelling);
      if (plain_spelling(scalars.stored[index], scalars.styles[index]) != spelling) {
        scalars.add_exception(index, spelling);
      }
    }
  }
  return scalars;
}

std::uint64_t distance(std::int64_t from, std::int64_t to) {
  return static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from);
}

/// The greatest step that reaches every value, such as a million for times in whole milliseconds.
std::uint64_t common_step(std::span<const std::int64_t> values, std::int64_t base) {
  std::uint64_t step = 0;
  for (std::size_t index = 0; index < values.size() && step != 1; ++index) {
    if (const std::uint64_t span = distance(base, values[index]); step == 0 || span % step != 0) {
      step = std::gcd(step, span);
    }
  }
  return std::max<std::uint64_t>(step, 1);
}

}  // namespace

void put_scalars(std::string& page, ColumnType type, Spellings spellings, BlockEntry& entry) {
  const Scalars scalars = read_scalars(type, spellings);
  const auto [base, greatest] = std::ranges::minmax(scalars.stored);
  entry.least = scalars.key_of(base);
  entry.greatest = scalars.key_of(greatest);

  const std::uint64_t step = common_step(scalars.stored, base);
  std::vector<std::uint32_t> low(spellings.size());
  std::vector<std::uint32_t> high(spellings.size());
  for (std::size_t index = 0; index < spellings.size(); ++index) {
    const std::uint64_t span = distance(base, scalars.stored[index]);
    const std::uint64_t offset = step == 1 ? span : span / step;
    low[index] = static_cast<std::uint32_t>(offset);
    high[index] = static_cast<std::uint32_t>(offset >> 32);
  }
  put_packed(page, low);
  put_packed(page, high);
  put_fixed(page, base);
  put_varint(page, step);
  put_varint(page, distance(base, greatest) / step);
  put_fixed(page, scalars.scale);
  put_packed(page, scalars.styles);
  put_blob(page, scalars.exceptions);
}

}  // namespace millrace::splitindex
