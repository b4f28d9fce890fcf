#include "splitindex/simd/arrays.hpp"

#include <algorithm>
#include <array>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "splitindex/simd/arrays.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// Most of these loops are plain enough for the compiler to vectorize, once for each of Highway's targets.
HWY_BEFORE_NAMESPACE();
namespace millrace::splitindex::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

Extremes extremes(std::span<const std::uint32_t> values) {
  std::uint32_t least = values.front();
  std::uint32_t greatest = least;
  for (const std::uint32_t value : values) {
    least = std::min(least, value);
    greatest = std::max(greatest, value);
  }
  return {least, greatest};
}

/// Makes a pass for each distinct value, over bytes. There are at most 256 of those, from `least` on.
void tally_few(std::span<const std::uint32_t> values, Extremes range, std::uint32_t* counts) {
  const hn::CappedTag<std::uint8_t, 64> tag;
  std::array<std::uint8_t, 2'048> bytes;
  while (!values.empty()) {
    const std::size_t size = std::min(values.size(), bytes.size());
    for (std::size_t index = 0; index < size; ++index) {
      bytes[index] = static_cast<std::uint8_t>(values[index] - range.least);
    }
    const std::size_t whole = (size + 63) / 64 * 64;
    std::fill(bytes.begin() + size, bytes.begin() + whole, 0);
    std::size_t others = 0;
    for (std::uint32_t offset = 1; offset <= range.greatest - range.least; ++offset) {
      const auto wanted = hn::Set(tag, offset);
      std::size_t count = 0;
      for (std::size_t index = 0; index < whole; index += hn::Lanes(tag)) {
        count += hn::CountTrue(tag, hn::Eq(hn::LoadU(tag, bytes.data() + index), wanted));
      }
      counts[range.least + offset] += count;
      others += count;
    }
    counts[range.least] += size - others;
    values = values.subspan(size);
  }
}

void tally(std::span<const std::uint32_t> values, std::uint32_t* counts) {
  if (values.empty()) {
    return;
  }
  // With few distinct values, passes are faster than increments that wait for each other.
  const Extremes range = extremes(values);
  if (range.greatest - range.least < hn::Lanes(hn::CappedTag<std::uint8_t, 64>()) / 2) {
    tally_few(values, range, counts);
    return;
  }
  for (const std::uint32_t value : values) {
    ++counts[value];
  }
}

void label(std::span<const std::uint32_t> values, std::span<const std::uint32_t> thresholds,
           const std::uint32_t* labels, std::uint32_t* HWY_RESTRICT out) {
  std::fill_n(out, values.size(), labels[0]);
  for (const std::uint32_t threshold : thresholds) {
    const std::uint32_t reached = *++labels;
    for (std::size_t index = 0; index < values.size(); ++index) {
      out[index] = values[index] >= threshold ? reached : out[index];
    }
  }
}

void scale(std::span<const std::uint32_t> values, double base, double step, double divisor, double* out) {
  for (std::size_t index = 0; index < values.size(); ++index) {
    const double mantissa = base + (values[index] * step);
    out[index] = divisor == 1 ? mantissa : mantissa / divisor;
  }
}

void gather(const std::uint32_t* HWY_RESTRICT table, std::span<const std::uint32_t> indexes,
            std::uint32_t* HWY_RESTRICT out) {
  for (std::size_t index = 0; index < indexes.size(); ++index) {
    out[index] = table[indexes[index]];
  }
}

void grid_cells(std::span<const std::uint32_t> rows, const std::uint32_t* columns, std::uint32_t width,
                std::uint32_t origin, std::uint32_t* HWY_RESTRICT out) {
  for (std::size_t index = 0; index < rows.size(); ++index) {
    out[index] = (rows[index] * width) + columns[index] - origin;
  }
}

Summary summarize(std::span<const double> values) {
  const hn::ScalableTag<double> tag;
  Summary summary;
  auto sums = hn::Zero(tag);
  auto squares = hn::Zero(tag);
  auto least = hn::Set(tag, summary.least);
  auto greatest = hn::Set(tag, summary.greatest);
  for (; values.size() >= hn::Lanes(tag); values = values.subspan(hn::Lanes(tag))) {
    const auto some = hn::LoadU(tag, values.data());
    sums = hn::Add(sums, some);
    squares = hn::MulAdd(some, some, squares);
    least = hn::Min(least, some);
    greatest = hn::Max(greatest, some);
  }
  summary = {hn::GetLane(hn::SumOfLanes(tag, sums)), hn::GetLane(hn::SumOfLanes(tag, squares)),
             hn::GetLane(hn::MinOfLanes(tag, least)), hn::GetLane(hn::MaxOfLanes(tag, greatest))};
  for (const double value : values) {
    summary.add(value);
  }
  return summary;
}

std::size_t list_bits(std::span<const std::uint64_t> bits, std::uint32_t* places) {
  const hn::CappedTag<std::uint32_t, 16> tag;
  std::size_t count = 0;
  for (std::uint32_t word = 0; word < bits.size(); ++word) {
    const std::uint64_t all = bits[word];
    if (all == 0) {
      continue;
    }
    auto next = hn::Add(hn::Iota(tag, 0), hn::Set(tag, word * 64));
    for (std::uint32_t bit = 0; bit < 64; bit += hn::Lanes(tag)) {
      const std::uint64_t some = all >> bit & ((1U << hn::Lanes(tag)) - 1);
      hn::StoreU(hn::CompressBits(next, reinterpret_cast<const std::uint8_t*>(&some)), tag, places + count);
      next = hn::Add(next, hn::Set(tag, hn::Lanes(tag)));
      count += hwy::PopCount(some);
    }
  }
  return count;
}

std::size_t count_bits(std::span<const std::uint64_t> bits) {
  std::size_t count = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::ScalableTag<std::uint64_t> tag;
  const hn::Repartition<std::uint8_t, decltype(tag)> bytes;
  auto counts = hn::Zero(tag);
  for (; bits.size() >= hn::Lanes(tag); bits = bits.subspan(hn::Lanes(tag))) {
    counts = hn::Add(counts, hn::SumsOf8(hn::PopulationCount(hn::BitCast(bytes, hn::LoadU(tag, bits.data())))));
  }
  count = hn::GetLane(hn::SumOfLanes(tag, counts));
#endif
  for (const std::uint64_t word : bits) {
    count += hwy::PopCount(word);
  }
  return count;
}

std::size_t move_bits(std::span<std::uint64_t> from, const std::uint64_t* HWY_RESTRICT wanted,
                      std::uint64_t* HWY_RESTRICT out) {
  for (std::size_t word = 0; word < from.size(); ++word) {
    out[word] = from[word] & wanted[word];
    from[word] &= ~wanted[word];
  }
  return count_bits({out, from.size()});
}

}  // namespace millrace::splitindex::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace::splitindex::simd {

HWY_EXPORT(extremes);
HWY_EXPORT(tally);
HWY_EXPORT(label);
HWY_EXPORT(scale);
HWY_EXPORT(gather);
HWY_EXPORT(grid_cells);
HWY_EXPORT(summarize);
HWY_EXPORT(list_bits);
HWY_EXPORT(count_bits);
HWY_EXPORT(move_bits);

Extremes extremes(std::span<const std::uint32_t> values) {
  return HWY_DYNAMIC_DISPATCH(extremes)(values);
}

void tally(std::span<const std::uint32_t> values, std::uint32_t* counts) {
  HWY_DYNAMIC_DISPATCH(tally)(values, counts);
}

void label(std::span<const std::uint32_t> values, std::span<const std::uint32_t> thresholds,
           const std::uint32_t* labels, std::uint32_t* out) {
  HWY_DYNAMIC_DISPATCH(label)(values, thresholds, labels, out);
}

void scale(std::span<const std::uint32_t> values, double base, double step, double divisor, double* out) {
  HWY_DYNAMIC_DISPATCH(scale)(values, base, step, divisor, out);
}

void gather(const std::uint32_t* table, std::span<const std::uint32_t> indexes, std::uint32_t* out) {
  HWY_DYNAMIC_DISPATCH(gather)(table, indexes, out);
}

void grid_cells(std::span<const std::uint32_t> rows, const std::uint32_t* columns, std::uint32_t width,
                std::uint32_t origin, std::uint32_t* out) {
  HWY_DYNAMIC_DISPATCH(grid_cells)(rows, columns, width, origin, out);
}

Summary summarize(std::span<const double> values) {
  return HWY_DYNAMIC_DISPATCH(summarize)(values);
}

std::size_t list_bits(std::span<const std::uint64_t> bits, std::uint32_t* places) {
  return HWY_DYNAMIC_DISPATCH(list_bits)(bits, places);
}

std::size_t count_bits(std::span<const std::uint64_t> bits) {
  return HWY_DYNAMIC_DISPATCH(count_bits)(bits);
}

std::size_t move_bits(std::span<std::uint64_t> from, const std::uint64_t* wanted, std::uint64_t* out) {
  return HWY_DYNAMIC_DISPATCH(move_bits)(from, wanted, out);
}

}  // namespace millrace::splitindex::simd
#endif
