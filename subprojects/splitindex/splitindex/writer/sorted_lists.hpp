#pragma once

#include <cstdint>
#include <functional>
#include <queue>
#include <span>
#include <string_view>
#include <vector>

#include "splitindex/file/dictionary_reader.hpp"

namespace millrace::splitindex {

/// For each number of a string in some source, its number in the new list.
using Renumbering = std::vector<std::uint32_t>;

/// A sorted list of strings, each of which is valid until the next is asked for.
struct SortedList {
  std::uint32_t size = 0;
  std::function<std::string_view(std::uint32_t)> at;
};

inline SortedList list_of(DictionaryReader& reader) {
  return {reader.size(), [&reader](std::uint32_t position) { return reader.at(position); }};
}

/// `order` has the numbers of the texts, as they sort.
inline SortedList list_of(std::span<const std::string_view> texts, std::span<const std::uint32_t> order) {
  const auto at = [=](std::uint32_t position) {
    if (constexpr std::size_t ahead = 8; position + (2 * ahead) < order.size()) {
      __builtin_prefetch(&texts[order[position + (2 * ahead)]]);
      __builtin_prefetch(texts[order[position + ahead]].data());
    }
    return texts[order[position]];
  };
  return {static_cast<std::uint32_t>(order.size()), at};
}

/// Calls `visit` with every string of the lists, in order, and with its list and its position there.
template <class Visit>
void merge_lists(std::span<const SortedList> lists, Visit visit) {
  struct Front {
    std::string_view text;
    std::uint32_t list = 0;
    std::uint32_t position = 0;

    bool operator<(const Front& other) const { return text > other.text; }
  };
  std::priority_queue<Front> fronts;
  const auto advance = [&](std::uint32_t list, std::uint32_t position) {
    if (position < lists[list].size) {
      fronts.push({lists[list].at(position), list, position});
    }
  };
  for (std::uint32_t list = 0; list < lists.size(); ++list) {
    advance(list, 0);
  }
  while (!fronts.empty()) {
    const Front front = fronts.top();
    fronts.pop();
    visit(front.text, front.list, front.position);
    advance(front.list, front.position + 1);
  }
}

}  // namespace millrace::splitindex
