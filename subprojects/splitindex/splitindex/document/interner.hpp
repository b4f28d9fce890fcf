#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cstdint>
#include <memory_resource>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "base/checksum.hpp"

namespace millrace::splitindex {

struct TextHash {
  std::size_t operator()(std::string_view text) const { return checksum(text); }
};

/// Keeps copies of texts until it is destroyed.
class TextArena {
 public:
  std::string_view keep(std::string_view text) {
    char* copy = static_cast<char*>(memory_.allocate(text.size() + 1, 1));
    std::ranges::copy(text, copy);
    return {copy, text.size()};
  }

  void clear() { memory_.release(); }

 private:
  std::pmr::monotonic_buffer_resource memory_;
};

/// Numbers distinct texts in the order in which they first come.
class Interner {
 public:
  std::uint32_t intern(std::string_view text) {
    return numbers_
        .lazy_emplace(text,
                      [&](const auto& construct) {
                        texts_.push_back(arena_.keep(text));
                        construct(texts_.back(), static_cast<std::uint32_t>(texts_.size() - 1));
                      })
        ->second;
  }

  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view text) const {
    const auto found = numbers_.find(text);
    return found == numbers_.end() ? std::nullopt : std::optional(found->second);
  }

  [[nodiscard]] std::span<const std::string_view> texts() const { return texts_; }

  /// The numbers, in the order of their texts' bytes.
  [[nodiscard]] std::vector<std::uint32_t> sorted() const;

 private:
  TextArena arena_;
  std::vector<std::string_view> texts_;
  absl::flat_hash_map<std::string_view, std::uint32_t, TextHash, std::equal_to<>> numbers_;
};

}  // namespace millrace::splitindex
