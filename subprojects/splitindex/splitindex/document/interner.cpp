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

}  // namespace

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
