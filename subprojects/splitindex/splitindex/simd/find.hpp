#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

namespace millrace::splitindex::simd {

enum class Case : std::uint8_t {
  exact,
  ignored,  ///< Of ASCII letters.
};

/// Where `needle`, which is not empty, first stands in `text`, or `npos`.
std::size_t find(std::string_view text, std::string_view needle, Case letter_case);

/// Finds pairs of bytes, and now and then others that share halves of bytes with them.
class PairFilter {
 public:
  static constexpr std::size_t places = 64;

  /// Without a second byte, any will do.
  void add(std::uint8_t first, std::optional<std::uint8_t> second);

  /// A bit for each of the places from `bytes` on where a pair may start. It reads one byte more than that.
  [[nodiscard]] std::uint64_t find(const char* bytes) const;

 private:
  /// For each half of each byte, and each of its values: a bit for each of eight groups of pairs that has it.
  alignas(16) std::array<std::array<std::uint8_t, 16>, 4> groups_{};
  unsigned count_ = 0;
};

/// Writes where each word or slot of a template starts, and gives their number, unless it has characters beyond ASCII.
std::optional<std::size_t> ascii_word_starts(std::string_view line_template, std::uint32_t* starts);

/// How many bytes at the start of `text` need no escape in a JSON string.
std::size_t plain_json_bytes(std::string_view text);

}  // namespace millrace::splitindex::simd
