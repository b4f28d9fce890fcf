#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace millrace::query {

/// A stretch of a query string.
struct Token {
  std::string text;     ///< With its escapes resolved.
  std::string pattern;  ///< The same as a wildcard pattern, in which what was escaped stays plain.
  bool has_wildcards = false;
};

/// Reads a query string from left to right. A backslash makes the next character plain.
class TextCursor {
 public:
  explicit TextCursor(std::string_view text) : text_(text) {}

  [[nodiscard]] std::size_t position() const { return at_; }
  void rewind(std::size_t position) { at_ = position; }

  [[nodiscard]] bool at_end() const { return at_ == text_.size(); }
  [[nodiscard]] bool at_any(std::string_view characters) const;
  [[nodiscard]] bool at_space() const { return space_size() > 0; }

  /// Whether there was any to skip.
  bool skip_space();
  bool skip(std::string_view expected);

  /// Skips `word` only where it is not the start of a longer one.
  bool skip_keyword(std::string_view word);

  /// Reads up to white space or one of `stops`.
  Token read_until(std::string_view stops);

  /// Reads from the quote at the cursor through the same quote. Nothing, and no move, if there is no second one.
  std::optional<Token> read_quoted();

  /// What lies between two positions, as it was written.
  [[nodiscard]] std::string_view slice(std::size_t from, std::size_t to) const { return text_.substr(from, to - from); }

  /// A failure that gives the place in characters, counted from 1, and quotes the text from there.
  [[nodiscard]] std::unexpected<Error> fail_at(std::size_t position, std::string_view reason) const;

 private:
  [[nodiscard]] std::size_t space_size() const;
  void read_character(Token& token);

  std::string_view text_;
  std::size_t at_ = 0;
};

}  // namespace millrace::query
