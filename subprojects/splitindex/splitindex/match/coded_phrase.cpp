#include "splitindex/match/coded_phrase.hpp"

#include <algorithm>
#include <bit>

#include "splitindex/codec/word_index.hpp"

namespace millrace::splitindex {
namespace {

bool starts_a_code(std::string_view entry, std::size_t at) {
  return at == 0 || static_cast<std::uint8_t>(entry[at - 1]) < 0x80;
}

}  // namespace

CodedPhrase::CodedPhrase(ColumnReader& prose, std::span<const std::string> words, bool last_is_prefix) {
  DictionaryReader& index = prose.word_index();
  for (const std::string& word : words) {
    auto& codes = codes_.emplace_back();
    const OrdinalRange range = index.starting_with(last_is_prefix && &word == &words.back() ? word : word + '\0');
    for (std::uint32_t entry = range.first; entry < range.end; ++entry) {
      for_each_code(index.at(entry), max_tokens, [&](std::uint32_t code) { codes.insert(code); });
    }
  }
  const auto rarity = [](const auto& codes) { return codes.empty() ? max_tokens : std::ranges::min(codes); };
  anchor_ =
      std::ranges::max_element(codes_.begin(), codes_.end() - (last_is_prefix ? 1 : 0), {}, rarity) - codes_.begin();
  for (const std::uint64_t code : codes_[anchor_]) {
    std::string bytes;
    put_varint(bytes, code);
    anchor_bytes_.add(bytes[0], bytes.size() > 1 ? std::optional<std::uint8_t>(bytes[1]) : std::nullopt);
  }
}

std::uint32_t CodedPhrase::count_in(std::string_view entry, std::uint32_t most) const {
  std::uint32_t count = 0;
  for (std::size_t first = 0; first < entry.size(); first += simd::PairFilter::places) {
    for (std::uint64_t places = anchor_bytes_.find(entry.data() + first); places != 0; places &= places - 1) {
      const std::size_t at = first + std::countr_zero(places);
      if (at < entry.size() && starts_a_code(entry, at) && is_around(entry, at) && ++count == most) {
        return count;
      }
    }
  }
  return count;
}

bool CodedPhrase::is_around(std::string_view entry, std::size_t anchor_at) const {
  std::size_t start = anchor_at;
  for (std::size_t words_before = anchor_; words_before > 0; words_before -= starts_a_code(entry, start) ? 1 : 0) {
    if (start-- == 0) {
      return false;
    }
  }
  ByteReader rest(entry.substr(start));
  return std::ranges::all_of(codes_,
                             [&](const auto& codes) { return !rest.at_end() && codes.contains(rest.varint()); });
}

}  // namespace millrace::splitindex
