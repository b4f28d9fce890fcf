#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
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

/// A text of up to 15 bytes, padded with zeros, with its size in the last byte. A table of these compares in place.
struct ShortText {
  static constexpr std::size_t most_bytes = 15;

  struct Hash {
    std::size_t operator()(const ShortText& text) const {
      const auto words = std::bit_cast<std::array<std::uint64_t, 2>>(text.parts);
      return absl::HashOf(words[0], words[1]);
    }
  };

  explicit ShortText(std::string_view text);
  bool operator==(const ShortText& other) const { return std::memcmp(&parts, &other.parts, sizeof parts) == 0; }

  std::array<std::uint32_t, 4> parts{};
};

/// Numbers distinct texts in the order in which they first come.
class Interner {
 public:
  std::uint32_t intern(std::string_view text);
  /// The same for many, whose waits for memory then overlap.
  void intern(std::span<const std::string_view> texts, std::vector<std::uint32_t>& numbers);

  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view text) const;
  [[nodiscard]] std::span<const std::string_view> texts() const { return texts_; }

  /// The numbers, in the order of their texts' bytes.
  [[nodiscard]] std::vector<std::uint32_t> sorted() const;

 private:
  std::uint32_t add(std::string_view text);
  std::uint32_t intern_short(const ShortText& key, std::string_view text);

  TextArena arena_;
  std::vector<std::string_view> texts_;
  absl::flat_hash_map<ShortText, std::uint32_t, ShortText::Hash> short_numbers_;
  absl::flat_hash_map<std::string_view, std::uint32_t, TextHash, std::equal_to<>> long_numbers_;
  std::vector<ShortText> keys_;
};

}  // namespace millrace::splitindex
