#include "splitindex/simd/packing.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "splitindex/simd/packing.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace millrace::splitindex::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<std::uint32_t, group_size>;
using Vector = hn::Vec<Tag>;
constexpr Tag tag;

/// Reads packed values, without their base.
class Lanes {
 public:
  explicit Lanes(const Packed& packed)
      : words_(packed.words),
        width_(packed.width),
        mask_(static_cast<std::uint32_t>((std::uint64_t{1} << packed.width) - 1)) {}

  /// Whether a group's values run on into the next words. After so many groups that repeats, as do the shifts.
  static constexpr std::size_t period = 32;
  [[nodiscard]] bool straddles(std::size_t group) const { return (group * width_ % 32) + width_ > 32; }

  /// Gives the group that is so many periods after `phase`.
  template <bool Straddles = true>
  [[nodiscard]] HWY_INLINE Vector load(std::size_t phase, std::size_t lane, std::size_t periods = 0) const {
    const std::uint32_t* at = address_of(phase, lane, periods);
    const int shift = static_cast<int>(phase * width_ % 32);
    Vector values = hn::ShiftRightSame(hn::LoadU(tag, at), shift);
    if constexpr (Straddles) {
      values = hn::Or(values, hn::ShiftLeftSame(hn::ShiftLeft<1>(hn::LoadU(tag, at + group_size)), 31 - shift));
    }
    return hn::And(values, hn::Set(tag, mask_));
  }

  /// The same in the top bits of the lanes, above bits of no meaning, which takes fewer steps. The width is not zero,
  /// and `Straddles` is exact.
  template <bool Straddles>
  [[nodiscard]] HWY_INLINE Vector load_at_top(std::size_t phase, std::size_t lane, std::size_t periods) const {
    const std::uint32_t* at = address_of(phase, lane, periods);
    const int end = static_cast<int>((phase * width_ % 32) + width_);
    if constexpr (Straddles) {
      return hn::Or(hn::ShiftRightSame(hn::LoadU(tag, at), end - 32),
                    hn::ShiftLeftSame(hn::LoadU(tag, at + group_size), 64 - end));
    }
    return hn::ShiftLeftSame(hn::LoadU(tag, at), 32 - end);
  }

 private:
  [[nodiscard]] const std::uint32_t* address_of(std::size_t phase, std::size_t lane, std::size_t periods) const {
    return words_ + (((phase * width_ / 32) + (periods * width_)) * group_size) + lane;
  }

  const std::uint32_t* words_;
  std::size_t width_;
  std::uint32_t mask_;
};

/// Writes the bits of a group. `mask_at` gives those from a lane on.
template <class MaskAt>
HWY_INLINE void store_group(std::uint64_t* bits, std::size_t group, MaskAt mask_at) {
  std::uint16_t group_bits = 0;
  for (std::size_t lane = 0; lane < group_size; lane += hn::Lanes(tag)) {
    std::uint64_t lane_bits = 0;
    hn::StoreMaskBits(tag, mask_at(lane), reinterpret_cast<std::uint8_t*>(&lane_bits));
    group_bits |= static_cast<std::uint16_t>(lane_bits << lane);
  }
  std::memcpy(reinterpret_cast<char*>(bits) + (group * sizeof group_bits), &group_bits, sizeof group_bits);
}

template <bool Straddles, class Test>
HWY_INLINE void match_phase(Lanes lanes, std::size_t phase, std::size_t groups, std::uint64_t* bits, Test test) {
  for (std::size_t group = phase, periods = 0; group < groups; group += Lanes::period, ++periods) {
    store_group(bits, group, [&](std::size_t lane) HWY_ATTR {
      return test(Test::takes_top ? lanes.load_at_top<Straddles>(phase, lane, periods)
                                  : lanes.load<Straddles>(phase, lane, periods));
    });
  }
}

/// Takes together the groups that have the same shifts, which then stay in registers. The processor cannot foresee that
/// order, so the words are fetched first.
template <class Test>
HWY_INLINE void match(const Packed& packed, std::uint64_t* bits, const Test& test) {
  const Lanes lanes(packed);
  const std::size_t groups = whole_groups(packed.count) / group_size;
  for (std::size_t word = 0; word < packed_word_count(packed.count, packed.width); word += group_size) {
    __builtin_prefetch(packed.words + word);
  }
  for (std::size_t phase = 0; phase < std::min(Lanes::period, groups); ++phase) {
    if (lanes.straddles(phase)) {
      match_phase<true>(lanes, phase, groups, bits, test);
    } else {
      match_phase<false>(lanes, phase, groups, bits, test);
    }
  }
}

struct InRange {
  static constexpr bool takes_top = true;

  std::uint32_t first;
  std::uint32_t size;

  /// Only signed numbers compare in one step, so both sides are moved by half.
  HWY_INLINE hn::Mask<Tag> operator()(Vector values) const {
    constexpr std::uint32_t half = 1U << 31;
    const hn::RebindToSigned<Tag> signs;
    const Vector past_first = hn::Sub(values, hn::Set(tag, first + half));
    return hn::RebindMask(tag, hn::Lt(hn::BitCast(signs, past_first), hn::BitCast(signs, hn::Set(tag, size + half))));
  }
};

struct IsMember {
  static constexpr bool takes_top = false;

  std::uint32_t base;
  std::span<const std::uint32_t> members;

  HWY_INLINE hn::Mask<Tag> operator()(Vector values) const {
    values = hn::Add(values, hn::Set(tag, base));
    const Vector index = hn::Min(hn::ShiftRight<5>(values), hn::Set(tag, members.size() - 1));
    const Vector words = hn::GatherIndex(tag, members.data(), hn::BitCast(hn::RebindToSigned<Tag>(), index));
    return hn::TestBit(hn::Shr(words, hn::And(values, hn::Set(tag, 31))), hn::Set(tag, 1));
  }
};

#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3

/// AVX-512 looks 32 values up among 1,024 members in one instruction, for which this Highway has no name. A set that
/// fits in the registers is tested several times as fast that way as by gathers.
constexpr std::size_t words_per_table = 32;
constexpr std::size_t most_tables = 8;

/// Gives the 16 members around each of 32 values, from so many tables.
template <std::size_t Tables>
HWY_INLINE __m512i look_up(const std::uint32_t* words, __m512i places) {
  if constexpr (Tables == 1) {
    return _mm512_permutex2var_epi16(_mm512_loadu_si512(words), places, _mm512_loadu_si512(words + group_size));
  } else {
    constexpr std::size_t half = Tables / 2 * words_per_table;
    return _mm512_mask_blend_epi16(_mm512_test_epi16_mask(places, _mm512_set1_epi16(2 * half)),
                                   look_up<Tables / 2>(words, places), look_up<Tables / 2>(words + half, places));
  }
}

/// Takes two groups at a time, one in each half of the lanes.
template <std::size_t Tables>
void match_few_members(const Packed& packed, std::span<const std::uint32_t> members, std::uint64_t* bits) {
  if constexpr (Tables < most_tables) {
    if (members.size() > Tables * words_per_table) {
      match_few_members<2 * Tables>(packed, members, bits);
      return;
    }
  }
  std::array<std::uint32_t, Tables * words_per_table> words{};
  std::ranges::copy(members, words.begin());
  const Lanes lanes(packed);
  const __m512i base = _mm512_set1_epi16(static_cast<std::int16_t>(packed.base));
  const std::size_t groups = whole_groups(packed.count) / group_size;
  for (std::size_t first = 0; first < groups; first += 2) {
    const std::size_t second = std::min(first + 1, groups - 1);
    const Vector both = hn::Or(lanes.load(first, 0), hn::ShiftLeft<16>(lanes.load(second, 0)));
    const __m512i values = _mm512_add_epi16(both.raw, base);
    const __m512i around = look_up<Tables>(words.data(), _mm512_srli_epi16(values, 4));
    const Vector found{_mm512_srlv_epi16(around, _mm512_and_si512(values, _mm512_set1_epi16(15)))};
    auto* const out = reinterpret_cast<std::uint8_t*>(bits);
    hn::StoreMaskBits(tag, hn::TestBit(found, hn::Set(tag, 1)), out + (2 * first));
    hn::StoreMaskBits(tag, hn::TestBit(found, hn::Set(tag, 1 << 16)), out + (2 * second));
  }
}

#endif

HWY_INLINE void pack_group(const std::uint32_t* values, std::uint32_t base, std::size_t bit, std::uint32_t* words) {
  const int shift = static_cast<int>(bit % 32);
  for (std::size_t lane = 0; lane < group_size; lane += hn::Lanes(tag)) {
    std::uint32_t* at = words + (bit / 32 * group_size) + lane;
    const Vector offsets = hn::Sub(hn::LoadU(tag, values + lane), hn::Set(tag, base));
    hn::StoreU(hn::Or(hn::LoadU(tag, at), hn::ShiftLeftSame(offsets, shift)), tag, at);
    hn::StoreU(hn::ShiftRightSame(hn::ShiftRight<1>(offsets), 31 - shift), tag, at + group_size);
  }
}

void pack(std::span<const std::uint32_t> values, std::uint32_t base, unsigned width, std::uint32_t* words) {
  std::size_t bit = 0;
  for (; values.size() >= group_size; values = values.subspan(group_size), bit += width) {
    pack_group(values.data(), base, bit, words);
  }
  std::array<std::uint32_t, group_size> last{};
  last.fill(base);
  std::ranges::copy(values, last.begin());
  pack_group(last.data(), base, bit, words);
}

void unpack(const Packed& packed, std::uint32_t* values) {
  const Lanes lanes(packed);
  const Vector base = hn::Set(tag, packed.base);
  const std::size_t groups = whole_groups(packed.count) / group_size;
  for (std::size_t group = 0; group < groups; ++group) {
    for (std::size_t lane = 0; lane < group_size; lane += hn::Lanes(tag)) {
      hn::StoreU(hn::Add(lanes.load(group, lane), base), tag, values + (group * group_size) + lane);
    }
  }
}

void cut_into_planes(const Packed& packed, std::uint64_t* planes) {
  const std::size_t groups = whole_groups(packed.count) / group_size;
  for (std::size_t plane = 0; plane < packed.width; ++plane) {
    std::uint64_t* bits = planes + (plane * plane_word_count(packed.count));
    for (std::size_t group = 0; group < groups; ++group) {
      const std::size_t bit = (group * packed.width) + plane;
      const Vector wanted = hn::Set(tag, 1U << bit % 32);
      store_group(bits, group, [&](std::size_t lane) HWY_ATTR {
        return hn::TestBit(hn::LoadU(tag, packed.words + (bit / 32 * group_size) + lane), wanted);
      });
    }
  }
}

/// A *strip* is a vector's worth of each plane.
using StripTag = hn::CappedTag<std::uint64_t, 8>;
constexpr StripTag strip;

struct Comparison {
  hn::Vec<StripTag> is_above;
  hn::Vec<StripTag> is_equal;
};

/// Compares the values of the strip at `word` with a bound. The highest bit that differs decides, so it goes down the
/// planes until all are decided. Times are nearly in order, and most of their planes are never read.
HWY_INLINE Comparison compare_strip(const Packed& packed, std::size_t word, std::uint64_t bound) {
  constexpr std::size_t words_ahead = 32;  // The processor cannot tell that later strips will need the same planes.
  auto is_above = hn::Zero(strip);
  auto is_equal = hn::Not(is_above);
  for (unsigned plane = packed.width; plane-- > 0;) {
    const std::uint64_t* at = packed.planes + (plane * plane_word_count(packed.count)) + word;
    __builtin_prefetch(at + words_ahead);
    const auto own = hn::LoadU(strip, at);
    if ((bound >> plane & 1) != 0) {
      is_equal = hn::And(is_equal, own);
    } else {
      is_above = hn::Or(is_above, hn::And(is_equal, own));
      is_equal = hn::AndNot(own, is_equal);
    }
    if (plane % 4 == 0 && hn::AllTrue(strip, hn::Eq(is_equal, hn::Zero(strip)))) {
      break;
    }
  }
  return {is_above, is_equal};
}

/// The planes are at least a strip long.
void match_planes(const Packed packed, std::uint64_t first, std::uint64_t last, std::uint64_t* bits) {
  const std::size_t words = plane_word_count(packed.count);
  for (std::size_t done = 0; done < words; done += hn::Lanes(strip)) {
    const std::size_t word = std::min(done, words - hn::Lanes(strip));
    auto within = hn::Not(hn::Zero(strip));
    if (first > 0 || first == last) {
      const auto [is_above, is_equal] = compare_strip(packed, word, first);
      within = first == last ? is_equal : hn::Or(is_above, is_equal);
    }
    if (first < last && (last + 1) >> packed.width == 0) {
      within = hn::AndNot(compare_strip(packed, word, last).is_above, within);
    }
    hn::StoreU(within, strip, bits + word);
  }
}

void match_range(const Packed& packed, std::uint32_t least, std::uint32_t greatest, std::uint64_t* bits) {
  const std::int64_t values = std::int64_t{1} << packed.width;
  const auto first = std::clamp<std::int64_t>(std::int64_t{least} - packed.base, 0, values);
  const auto size = std::clamp<std::int64_t>(std::int64_t{greatest} - packed.base + 1, first, values) - first;
  if (size == 0 || size == values) {
    std::memset(bits, size == 0 ? 0 : 0xFF, whole_groups(packed.count) / 8);
    return;
  }
  if (packed.planes != nullptr && plane_word_count(packed.count) >= hn::Lanes(strip)) {
    match_planes(packed, first, first + size - 1, bits);
    return;
  }
  const unsigned shift = 32 - packed.width;
  match(packed, bits, InRange{static_cast<std::uint32_t>(first << shift), static_cast<std::uint32_t>(size << shift)});
}

void match_members(const Packed& packed, std::span<const std::uint32_t> members, std::uint64_t* bits) {
#if HWY_ARCH_X86 && HWY_TARGET <= HWY_AVX3
  if (members.size() <= most_tables * words_per_table && packed.width <= 16) {
    match_few_members<1>(packed, members, bits);
    return;
  }
#endif
  match(packed, bits, IsMember{packed.base, members});
}

}  // namespace millrace::splitindex::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace::splitindex::simd {

HWY_EXPORT(pack);
HWY_EXPORT(unpack);
HWY_EXPORT(cut_into_planes);
HWY_EXPORT(match_range);
HWY_EXPORT(match_members);

void pack(std::span<const std::uint32_t> values, std::uint32_t base, unsigned width, std::uint32_t* words) {
  HWY_DYNAMIC_DISPATCH(pack)(values, base, width, words);
}

void unpack(const Packed& packed, std::uint32_t* values) {
  HWY_DYNAMIC_DISPATCH(unpack)(packed, values);
}

void cut_into_planes(const Packed& packed, std::uint64_t* planes) {
  HWY_DYNAMIC_DISPATCH(cut_into_planes)(packed, planes);
}

void match_range(const Packed& packed, std::uint32_t least, std::uint32_t greatest, std::uint64_t* bits) {
  HWY_DYNAMIC_DISPATCH(match_range)(packed, least, greatest, bits);
}

void match_members(const Packed& packed, std::span<const std::uint32_t> members, std::uint64_t* bits) {
  HWY_DYNAMIC_DISPATCH(match_members)(packed, members, bits);
}

}  // namespace millrace::splitindex::simd
#endif
