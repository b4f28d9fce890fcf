#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

namespace millrace::splitindex {

constexpr bool is_ascii(char character) {
  return static_cast<unsigned char>(character) < 0x80;
}

/// It has no early exit, so the compiler turns it into vector instructions.
constexpr bool is_all_ascii(std::string_view text) {
  return std::ranges::fold_left(text, std::uint8_t{0}, std::bit_or<std::uint8_t>()) < 0x80;
}

/// False for the bytes after a character's first, in UTF-8.
constexpr bool starts_character(char byte) {
  return (byte & 0xC0) != 0x80;
}

constexpr bool is_ascii_digit(char character) {
  return character >= '0' && character <= '9';
}

constexpr bool is_ascii_word_character(char character) {
  return is_ascii_digit(character) || static_cast<unsigned char>((character | 0x20) - 'a') < 26;
}

/// Whether the character that starts at `at` would be part of a word that ends there.
bool word_continues_at(std::string_view text, std::size_t at);

/// Whether the character that ends at `at` would be part of a word that starts there.
bool word_continues_before(std::string_view text, std::size_t at);

/// The text with its letters in the one case that words are compared in.
void fold_case(std::string_view text, std::string& folded);

/// False if folding makes no ASCII letter out of another character, as it does out of the Kelvin sign.
bool may_fold_to_ascii(std::string_view text);

/// Goes through the words of a text or a template, with their case folded. A slot is a word that equals no other.
class WordCursor {
 public:
  static constexpr std::string_view slot = "\xFF";

  explicit WordCursor(std::string_view text) : text_(text) {}

  /// The next word, which is valid until the next call, or an empty one at the end.
  std::string_view next();

  /// Where in the text the last word started.
  [[nodiscard]] std::size_t start() const { return start_; }
  /// Where in the text the last word ended.
  [[nodiscard]] std::size_t position() const { return at_; }

 private:
  std::string_view next_beyond_ascii();

  std::string_view text_;
  std::size_t start_ = 0;
  std::size_t at_ = 0;
  std::string folded_;
};

std::uint32_t count_words(std::string_view text);

/// Whether some word of a text passes, in lower case. A template's slots are no words.
template <class Test>
bool any_word(std::string_view text, Test passes) {
  WordCursor cursor(text);
  for (std::string_view word = cursor.next(); !word.empty(); word = cursor.next()) {
    if (word != WordCursor::slot && passes(word)) {
      return true;
    }
  }
  return false;
}

}  // namespace millrace::splitindex
