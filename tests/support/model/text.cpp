#include "support/model/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace millrace::model {
namespace {

bool within(char32_t character, char32_t first, char32_t last) {
  return first <= character && character <= last;
}

char32_t to_lower(char32_t character) {
  const bool upper = within(character, U'A', U'Z') || within(character, U'À', U'Ö') || within(character, U'Ø', U'Þ') ||
                     within(character, U'Α', U'Ω') || within(character, U'А', U'Я');
  return upper ? character + 32 : character;
}

bool is_han(char32_t character) {
  return within(character, 0x4E00, 0x9FFF);
}

bool joins_a_word(char32_t lower) {
  return within(lower, U'a', U'z') || within(lower, U'0', U'9') || within(lower, U'ß', U'ö') ||
         within(lower, U'ø', U'ÿ') || within(lower, U'α', U'ω') || within(lower, U'а', U'я') ||
         within(lower, 0x300, 0x36F) || within(lower, 0x660, 0x669);
}

bool matches_from(std::u32string_view pattern, std::u32string_view text) {
  if (pattern.empty()) {
    return text.empty();
  }
  if (pattern.front() == U'*') {
    return matches_from(pattern.substr(1), text) || (!text.empty() && matches_from(pattern, text.substr(1)));
  }
  const std::size_t width = pattern.front() == U'\\' ? 2 : 1;
  return !text.empty() && (pattern.front() == U'?' || pattern[width - 1] == text.front()) &&
         matches_from(pattern.substr(width), text.substr(1));
}

}  // namespace

std::u32string to_characters(std::string_view utf8) {
  std::u32string characters;
  for (const unsigned char byte : utf8) {
    const int leading_ones = std::countl_one(byte);
    if (leading_ones == 1) {
      characters.back() = characters.back() << 6 | (byte & 0x3FU);
    } else {
      characters.push_back(byte & (0x7FU >> leading_ones));
    }
  }
  return characters;
}

std::string to_utf8(std::u32string_view characters) {
  std::string utf8;
  for (const char32_t character : characters) {
    const int trailing = int{character >= 0x80} + int{character >= 0x800} + int{character >= 0x10000};
    const unsigned lead = trailing == 0 ? 0 : 0xFF80U >> trailing;
    utf8.push_back(static_cast<char>(lead | character >> 6 * trailing));
    for (int shift = 6 * (trailing - 1); shift >= 0; shift -= 6) {
      utf8.push_back(static_cast<char>(0x80 | (character >> shift & 0x3F)));
    }
  }
  return utf8;
}

std::string lower_case(std::string_view text) {
  std::u32string characters = to_characters(text);
  std::ranges::transform(characters, characters.begin(), to_lower);
  return to_utf8(characters);
}

std::vector<std::string> split_words(std::string_view text) {
  std::vector<std::string> words;
  bool in_word = false;
  for (const char32_t character : to_characters(lower_case(text))) {
    const bool joins = joins_a_word(character);
    if (is_han(character) || (joins && !in_word)) {
      words.emplace_back();
    }
    if (is_han(character) || joins) {
      words.back() += to_utf8({&character, 1});
    }
    in_word = joins;
  }
  return words;
}

bool matches_wildcard(std::string_view pattern, std::string_view text) {
  return matches_from(to_characters(pattern), to_characters(text));
}

std::size_t edit_distance(std::u32string_view from, std::u32string_view to, bool with_swaps) {
  std::vector table(from.size() + 1, std::vector<std::size_t>(to.size() + 1));
  for (std::size_t row = 0; row <= from.size(); ++row) {
    for (std::size_t column = 0; column <= to.size(); ++column) {
      std::size_t& best = table[row][column] = row + column;
      if (row > 0 && column > 0) {
        best = std::min({table[row - 1][column] + 1, table[row][column - 1] + 1,
                         table[row - 1][column - 1] + (from[row - 1] == to[column - 1] ? 0 : 1)});
      }
      if (with_swaps && row > 1 && column > 1 && from[row - 1] == to[column - 2] && from[row - 2] == to[column - 1]) {
        best = std::min(best, table[row - 2][column - 2] + 1);
      }
    }
  }
  return table.back().back();
}

std::string quote(std::string_view text) {
  std::string json = "\"";
  for (const char byte : text) {
    if (static_cast<unsigned char>(byte) < 0x20) {
      json += fmt::format("\\u{:04x}", int{byte});
      continue;
    }
    if (byte == '"' || byte == '\\') {
      json += '\\';
    }
    json += byte;
  }
  return json + '"';
}

}  // namespace millrace::model
