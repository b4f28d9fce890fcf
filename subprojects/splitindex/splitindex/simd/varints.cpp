#include "splitindex/simd/varints.hpp"

#include <array>
#include <cstring>

#include "splitindex/simd/set_bits.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "splitindex/simd/varints.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace millrace::splitindex::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Tag = hn::CappedTag<std::uint32_t, spare_varints>;

constexpr std::size_t piece_bytes = 128;

/// What a varint would be if one started at each of the bytes.
HWY_INLINE hn::Vec<Tag> values_from(const std::uint8_t* bytes) {
  const Tag tag;
  const hn::Rebind<std::uint8_t, Tag> narrow;
  const auto seven_bits = hn::Set(tag, 0x7F);
  auto values = hn::Zero(tag);
  for (int place = 3; place >= 0; --place) {
    const auto byte = hn::PromoteTo(tag, hn::LoadU(narrow, bytes + place));
    const auto rest = hn::IfThenElseZero(hn::TestBit(byte, hn::Set(tag, 0x80)), hn::ShiftLeft<7>(values));
    values = hn::Or(hn::And(byte, seven_bits), rest);
  }
  return values;
}

Varints read_varints(std::string_view bytes, std::uint32_t* values) {
  const Tag tag;
  const hn::Rebind<std::uint8_t, Tag> narrow;
  auto greatest = hn::Zero(tag);
  std::size_t count = 0;
  // A copy of each piece, after the byte before it, gives the loads room on both sides.
  std::array<std::uint8_t, 1 + piece_bytes + (2 * spare_varints)> copy{};
  for (std::size_t first = 0; first < bytes.size(); first += piece_bytes) {
    copy[0] = copy[piece_bytes];
    std::memcpy(&copy[1], bytes.data() + first, std::min(bytes.size() - first, piece_bytes + 3));
    const std::size_t size = std::min(bytes.size() - first, piece_bytes);
    for (std::size_t at = 0; at < size; at += hn::Lanes(tag)) {
      const auto goes_on = hn::TestBit(hn::PromoteTo(tag, hn::LoadU(narrow, &copy[at])), hn::Set(tag, 0x80));
      const auto starts = hn::AndNot(goes_on, hn::FirstN(tag, size - at));
      const auto found = values_from(&copy[at + 1]);
      greatest = hn::Max(greatest, hn::IfThenElseZero(starts, found));
      std::array<std::uint8_t, 8> bits{};
      hn::StoreMaskBits(tag, starts, bits.data());
      const auto lanes = hn::PromoteTo(tag, hn::LoadU(narrow, places_of_set_bits[bits[0]].data()));
      hn::StoreU(hn::TableLookupLanes(found, hn::IndicesFromVec(tag, lanes)), tag, values + count);
      count += hn::CountTrue(tag, starts);
    }
  }
  return {count, hn::GetLane(hn::MaxOfLanes(tag, greatest))};
}

}  // namespace millrace::splitindex::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace::splitindex::simd {

HWY_EXPORT(read_varints);

Varints read_varints(std::string_view bytes, std::uint32_t* values) {
  return HWY_DYNAMIC_DISPATCH(read_varints)(bytes, values);
}

}  // namespace millrace::splitindex::simd
#endif
