#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "splitindex/text/words.hpp"

namespace millrace::splitindex {

/// Finds words that follow each other. Not thread-safe.
class PhraseTest {
 public:
  /// `words` is not empty and outlives the test. The rest is as in `Phrase`.
  explicit PhraseTest(std::span<const std::string> words, std::uint32_t slop = 0, bool last_is_prefix = false);

  [[nodiscard]] bool matches(std::string_view text) const;
  /// How often the phrase occurs. One whose words are n places out counts as 1 / (1 + n).
  [[nodiscard]] float frequency(std::string_view text) const;

 private:
  [[nodiscard]] bool fits(std::size_t place, std::string_view word) const;
  [[nodiscard]] bool starts_at(std::string_view word, const WordCursor& cursor) const;
  [[nodiscard]] float sloppy_frequency(std::string_view text) const;

  std::span<const std::string> words_;
  std::uint32_t slop_;
  bool last_is_prefix_;
  std::string usual_spelling_;  ///< The words with a space between each two, if they are ASCII.
};

}  // namespace millrace::splitindex
