#include "query/language/text_cursor.hpp"

#include <algorithm>

#include "splitindex/text/words.hpp"

namespace millrace::query {

using splitindex::starts_character;

bool TextCursor::at_any(std::string_view characters) const {
  return !at_end() && characters.contains(text_[at_]);
}

std::size_t TextCursor::space_size() const {
  constexpr std::string_view ideographic_space = "\u3000";
  if (text_.substr(at_).starts_with(ideographic_space)) {
    return ideographic_space.size();
  }
  return at_any(" \t\r\n") ? 1 : 0;
}

bool TextCursor::skip_space() {
  const std::size_t start = at_;
  while (at_space()) {
    at_ += space_size();
  }
  return at_ > start;
}

bool TextCursor::skip(std::string_view expected) {
  const bool found = text_.substr(at_).starts_with(expected);
  at_ += found ? expected.size() : 0;
  return found;
}

bool TextCursor::skip_keyword(std::string_view word) {
  const std::size_t start = at_;
  if (skip(word) && (at_end() || at_space() || at_any("()[\""))) {
    return true;
  }
  at_ = start;
  return false;
}

void TextCursor::read_character(Token& token) {
  const bool escaped = text_[at_] == '\\' && at_ + 1 < text_.size();
  at_ += escaped ? 1 : 0;
  if (at_any("\\") || (escaped && at_any("*?"))) {
    token.pattern.push_back('\\');
  }
  token.has_wildcards = token.has_wildcards || (!escaped && at_any("*?"));
  token.text.push_back(text_[at_]);
  token.pattern.push_back(text_[at_++]);
}

Token TextCursor::read_until(std::string_view stops) {
  Token token;
  while (!at_end() && !at_space() && !at_any(stops)) {
    read_character(token);
  }
  return token;
}

std::optional<Token> TextCursor::read_quoted() {
  const std::size_t start = at_++;
  Token token;
  while (!at_end()) {
    if (skip(text_.substr(start, 1))) {
      return token;
    }
    read_character(token);
  }
  at_ = start;
  return std::nullopt;
}

std::unexpected<Error> TextCursor::fail_at(std::size_t position, std::string_view reason) const {
  constexpr std::size_t quoted_bytes = 24;
  const auto column = 1 + std::ranges::count_if(text_.substr(0, position), starts_character);
  std::size_t end = std::min(text_.size(), position + quoted_bytes);
  while (end < text_.size() && !starts_character(text_[end])) {
    ++end;
  }
  const std::string place = position == text_.size() ? "its end" : fmt::format("[{}]", slice(position, end));
  return fail(ErrorKind::invalid_argument, "the query fails at position {}, at {}: {}", column, place, reason);
}

}  // namespace millrace::query
