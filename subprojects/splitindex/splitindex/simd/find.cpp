#include "splitindex/simd/find.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <bit>
#include <cstring>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "splitindex/simd/find.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace millrace::splitindex::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

HWY_INLINE bool stands_at(const char* at, std::string_view needle, Case letter_case) {
  for (const char wanted : needle) {
    const char found = *at++;
    if (found != wanted && (letter_case == Case::exact || absl::ascii_tolower(found) != absl::ascii_tolower(wanted))) {
      return false;
    }
  }
  return true;
}

/// Tries the places where the first, middle and last bytes fit. There are at least as many places as lanes.
template <class Tag>
HWY_INLINE std::size_t find_with(Tag tag, std::string_view text, std::string_view needle, Case letter_case) {
  const std::size_t lanes = hn::Lanes(tag);
  const std::size_t last_start = text.size() - needle.size() + 1 - lanes;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const auto case_bit = hn::Set(tag, letter_case == Case::ignored ? 0x20 : 0);
  const std::size_t middle = needle.size() / 2;
  const auto first_byte = hn::Or(hn::Set(tag, needle.front()), case_bit);
  const auto middle_byte = hn::Or(hn::Set(tag, needle[middle]), case_bit);
  const auto last_byte = hn::Or(hn::Set(tag, needle.back()), case_bit);
  for (std::size_t start = 0;; start = std::min(start + lanes, last_start)) {
    const auto first_fits = hn::Eq(hn::Or(hn::LoadU(tag, bytes + start), case_bit), first_byte);
    const auto middle_fits = hn::Eq(hn::Or(hn::LoadU(tag, bytes + start + middle), case_bit), middle_byte);
    const auto last_fits = hn::Eq(hn::Or(hn::LoadU(tag, bytes + start + needle.size() - 1), case_bit), last_byte);
    std::uint64_t places = 0;
    hn::StoreMaskBits(tag, hn::And(hn::And(first_fits, middle_fits), last_fits),
                      reinterpret_cast<std::uint8_t*>(&places));
    for (; places != 0; places &= places - 1) {
      if (const std::size_t at = start + std::countr_zero(places); stands_at(text.data() + at, needle, letter_case)) {
        return at;
      }
    }
    if (start == last_start) {
      return std::string_view::npos;
    }
  }
}

std::size_t find(std::string_view text, std::string_view needle, Case letter_case) {
  const hn::CappedTag<std::uint8_t, 64> wide;
  const hn::CappedTag<std::uint8_t, 16> narrow;
  const std::size_t places = text.size() < needle.size() ? 0 : text.size() - needle.size() + 1;
  if (places >= hn::Lanes(wide)) {
    return find_with(wide, text, needle, letter_case);
  }
  if (places >= hn::Lanes(narrow)) {
    return find_with(narrow, text, needle, letter_case);
  }
  for (std::size_t at = 0; at < places; ++at) {
    if (stands_at(text.data() + at, needle, letter_case)) {
      return at;
    }
  }
  return std::string_view::npos;
}

using WideTag = hn::CappedTag<std::uint8_t, 64>;

/// A bit for each of the bytes that lies in the range.
HWY_INLINE std::uint64_t bits_in(hn::Vec<WideTag> bytes, std::uint8_t least, std::uint8_t greatest) {
  const WideTag tag;
  std::uint64_t bits = 0;
  hn::StoreMaskBits(tag, hn::Lt(hn::Sub(bytes, hn::Set(tag, least)), hn::Set(tag, greatest - least + 1)),
                    reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

HWY_INLINE hn::Vec<WideTag> groups_of(const std::uint8_t* bytes, const std::array<std::uint8_t, 16>* halves) {
  const WideTag tag;
  const auto some = hn::LoadU(tag, bytes);
  return hn::And(hn::TableLookupBytes(hn::LoadDup128(tag, halves[0].data()), hn::And(some, hn::Set(tag, 15))),
                 hn::TableLookupBytes(hn::LoadDup128(tag, halves[1].data()), hn::ShiftRight<4>(some)));
}

std::uint64_t find_pairs(const std::uint8_t* bytes, const std::array<std::uint8_t, 16>* halves) {
  std::uint64_t bits = 0;
  for (std::size_t first = 0; first < PairFilter::places; first += hn::Lanes(WideTag())) {
    bits |= bits_in(hn::And(groups_of(bytes + first, halves), groups_of(bytes + first + 1, halves + 2)), 1, 255)
            << first;
  }
  return bits;
}

std::optional<std::size_t> ascii_word_starts(std::string_view line_template, std::uint32_t* starts) {
  const WideTag tag;
  std::array<std::uint8_t, 64> last_bytes{};
  std::size_t count = 0;
  std::uint64_t follows_a_word = 0;
  for (std::size_t first = 0; first < line_template.size(); first += hn::Lanes(tag)) {
    const auto* from = reinterpret_cast<const std::uint8_t*>(line_template.data()) + first;
    if (const std::size_t left = line_template.size() - first; left < hn::Lanes(tag)) {
      from = static_cast<const std::uint8_t*>(std::memcpy(last_bytes.data(), from, left));
    }
    const auto bytes = hn::LoadU(tag, from);
    if (bits_in(bytes, 0xC0, 0xFB) != 0) {
      return std::nullopt;
    }
    const std::uint64_t in_word = bits_in(bytes, '0', '9') | bits_in(hn::Or(bytes, hn::Set(tag, 0x20)), 'a', 'z');
    std::uint64_t places = (in_word & ~(in_word << 1 | follows_a_word)) | bits_in(bytes, 0xFC, 0xFF);
    follows_a_word = in_word >> (hn::Lanes(tag) - 1);
    for (; places != 0; places &= places - 1) {
      starts[count++] = static_cast<std::uint32_t>(first + std::countr_zero(places));
    }
  }
  return count;
}

std::size_t plain_json_bytes(std::string_view text) {
  const hn::CappedTag<std::uint8_t, 16> tag;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::size_t plain = 0;
  while (text.size() >= hn::Lanes(tag) && plain < text.size()) {
    const std::size_t start = std::min(plain, text.size() - hn::Lanes(tag));  // The last load overlaps the one before.
    const auto some = hn::LoadU(tag, bytes + start);
    const auto is_mark = hn::Or(hn::Eq(some, hn::Set(tag, '"')), hn::Eq(some, hn::Set(tag, '\\')));
    if (const auto found = hn::FindFirstTrue(tag, hn::Or(is_mark, hn::Lt(some, hn::Set(tag, ' ')))); found >= 0) {
      return start + found;
    }
    plain = start + hn::Lanes(tag);
  }
  while (plain < text.size() && bytes[plain] >= ' ' && bytes[plain] != '"' && bytes[plain] != '\\') {
    ++plain;
  }
  return plain;
}

}  // namespace millrace::splitindex::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace millrace::splitindex::simd {

HWY_EXPORT(find);
HWY_EXPORT(find_pairs);
HWY_EXPORT(ascii_word_starts);
HWY_EXPORT(plain_json_bytes);

std::size_t find(std::string_view text, std::string_view needle, Case letter_case) {
  return HWY_DYNAMIC_DISPATCH(find)(text, needle, letter_case);
}

void PairFilter::add(std::uint8_t first, std::optional<std::uint8_t> second) {
  const auto group = static_cast<std::uint8_t>(1U << count_++ % 8);
  groups_[0][first % 16] |= group;
  groups_[1][first / 16] |= group;
  for (unsigned half = 0; half < 16; ++half) {
    groups_[2][half] |= !second || *second % 16 == half ? group : 0;
    groups_[3][half] |= !second || *second / 16 == half ? group : 0;
  }
}

std::uint64_t PairFilter::find(const char* bytes) const {
  return HWY_DYNAMIC_DISPATCH(find_pairs)(reinterpret_cast<const std::uint8_t*>(bytes), groups_.data());
}

std::optional<std::size_t> ascii_word_starts(std::string_view line_template, std::uint32_t* starts) {
  return HWY_DYNAMIC_DISPATCH(ascii_word_starts)(line_template, starts);
}

std::size_t plain_json_bytes(std::string_view text) {
  return HWY_DYNAMIC_DISPATCH(plain_json_bytes)(text);
}

}  // namespace millrace::splitindex::simd
#endif
