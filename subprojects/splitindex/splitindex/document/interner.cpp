#include "splitindex/document/interner.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <cstring>

namespace millrace::splitindex {
namespace {

/// Twelve bytes of a text, then its number, so that sorting integers sorts texts.
using SortItem = hwy::uint128_t;

constexpr std::size_t item_bytes = 12;

SortItem item_of(std::string_view text, std::size_t depth, std::uint32_t number) {
  std::array<std::uint64_t, 2> words{};
  if (depth < text.size()) {
    std::memcpy(words.data(), text.data() + depth, std::min(item_bytes, text.size() - depth));
  }
  return {.lo = __builtin_bswap64(words[1]) | number, .hi = __builtin_bswap64(words[0])};
}

std::uint32_t number_of(const SortItem& item) {
  return static_cast<std::uint32_t>(item.lo);
}

/// Sorts items whose texts agree in their first `depth` bytes.
// NOLINTNEXTLINE(misc-no-recursion): the depth is bounded.
void sort_from(std::span<SortItem> items, std::span<const std::string_view> texts, std::size_t depth,
               const hwy::Sorter& sorter) {
  if (items.size() < 16 || depth >= 32 * item_bytes) {
    std::ranges::sort(items, {}, [&](const SortItem& item) { return texts[number_of(item)]; });
    return;
  }
  for (SortItem& item : items) {
    item = item_of(texts[number_of(item)], depth, number_of(item));
  }
  sorter(items.data(), items.size(), hwy::SortAscending());
  while (!items.empty()) {
    const SortItem first = items.front();
    const auto differs = [&](const SortItem& item) { return item.hi != first.hi || item.lo >> 32 != first.lo >> 32; };
    const auto tied = static_cast<std::size_t>(std::ranges::find_if(items, differs) - items.begin());
    if (tied > 1) {
      sort_from(items.first(tied), texts, depth + item_bytes, sorter);
    }
    items = items.subspan(tied);
  }
}

template <class Word>
std::uint64_t load(const char* bytes) {
  Word word = 0;
  std::memcpy(&word, bytes, sizeof word);
  return word;
}

}  // namespace

[[gnu::always_inline]] inline ShortText::ShortText(std::string_view text) {
  const std::size_t size = std::min(text.size(), most_bytes);
  const char* bytes = text.data();
  std::array<std::uint64_t, 2> words{0, std::uint64_t{size} << 56};
  if (size >= 8) {
    words[0] = load<std::uint64_t>(bytes);
    words[1] |= load<std::uint64_t>(bytes + size - 8) >> 8 >> (8 * (most_bytes - size));
  } else if (size >= 4) {
    words[0] = load<std::uint32_t>(bytes) | load<std::uint32_t>(bytes + size - 4) << (8 * (size - 4));
  } else if (size > 0) {
    words[0] = load<std::uint8_t>(bytes) | load<std::uint8_t>(bytes + (size / 2)) << (8 * (size / 2)) |
               load<std::uint8_t>(bytes + size - 1) << (8 * (size - 1));
  }
  parts = std::bit_cast<decltype(parts)>(words);
}

std::uint32_t Interner::add(std::string_view text) {
  texts_.push_back(arena_.keep(text));
  return static_cast<std::uint32_t>(texts_.size() - 1);
}

inline std::uint32_t Interner::intern_short(const ShortText& key, std::string_view text) {
  return short_numbers_.lazy_emplace(key, [&](const auto& construct) { construct(key, add(text)); })->second;
}

std::uint32_t Interner::intern(std::string_view text) {
  if (text.size() <= ShortText::most_bytes) {
    return intern_short(ShortText(text), text);
  }
  const auto insert = [&](const auto& construct) {
    const std::uint32_t number = add(text);
    construct(texts_[number], number);
  };
  return long_numbers_.lazy_emplace(text, insert)->second;
}

void Interner::intern(std::span<const std::string_view> texts, std::vector<std::uint32_t>& numbers) {
  constexpr std::size_t at_once = 64;
  numbers.resize(texts.size());
  for (std::size_t first = 0; first < texts.size(); first += at_once) {
    const auto some = texts.subspan(first, std::min(at_once, texts.size() - first));
    keys_.clear();
    for (const std::string_view text : some) {
      short_numbers_.prefetch(keys_.emplace_back(text));
    }
    for (std::size_t index = 0; index < some.size(); ++index) {
      const std::string_view text = some[index];
      numbers[first + index] = text.size() <= ShortText::most_bytes ? intern_short(keys_[index], text) : intern(text);
    }
  }
}

std::optional<std::uint32_t> Interner::find(std::string_view text) const {
  const auto find_in = [](const auto& numbers, const auto& key) {
    const auto found = numbers.find(key);
    return found == numbers.end() ? std::nullopt : std::optional(found->second);
  };
  return text.size() <= ShortText::most_bytes ? find_in(short_numbers_, ShortText(text)) : find_in(long_numbers_, text);
}

std::vector<std::uint32_t> Interner::sorted() const {
  std::vector<SortItem> items(texts_.size());
  for (std::size_t number = 0; number < items.size(); ++number) {
    items[number].lo = number;
  }
  sort_from(items, texts_, 0, hwy::Sorter());
  std::vector<std::uint32_t> numbers(items.size());
  std::ranges::transform(items, numbers.begin(), number_of);
  return numbers;
}

}  // namespace millrace::splitindex
