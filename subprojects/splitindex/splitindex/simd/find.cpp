#include "splitindex/simd/find.hpp"

#include <absl/strings/ascii.h>

#include <algorithm>
#include <bit>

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

std::size_t plain_json_bytes(std::string_view text) {
  const hn::CappedTag<std::uint8_t, 16> tag;
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  std::size_t plain = 0;
  for (; plain + hn::Lanes(tag) <= text.size(); plain += hn::Lanes(tag)) {
    const auto some = hn::LoadU(tag, bytes + plain);
    const auto is_mark = hn::Or(hn::Eq(some, hn::Set(tag, '"')), hn::Eq(some, hn::Set(tag, '\\')));
    if (!hn::AllFalse(tag, hn::Or(is_mark, hn::Lt(some, hn::Set(tag, ' '))))) {
      break;
    }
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
HWY_EXPORT(plain_json_bytes);

std::size_t find(std::string_view text, std::string_view needle, Case letter_case) {
  return HWY_DYNAMIC_DISPATCH(find)(text, needle, letter_case);
}

std::size_t plain_json_bytes(std::string_view text) {
  return HWY_DYNAMIC_DISPATCH(plain_json_bytes)(text);
}

}  // namespace millrace::splitindex::simd
#endif
