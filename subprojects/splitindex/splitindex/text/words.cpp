#include "splitindex/text/words.hpp"

#include <absl/strings/ascii.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <utility>

#include "splitindex/query/query.hpp"
#include "splitindex/text/line_template.hpp"

namespace millrace::splitindex {
namespace {

enum class Role : std::uint8_t { separator, in_word, whole_word };

struct Character {
  utf8proc_int32_t code = -1;  ///< Negative for a byte that is not valid UTF-8.
  std::size_t size = 1;
};

Character character_at(std::string_view text, std::size_t at) {
  Character character;
  const utf8proc_ssize_t size = utf8proc_iterate(reinterpret_cast<const utf8proc_uint8_t*>(text.data() + at),
                                                 static_cast<utf8proc_ssize_t>(text.size() - at), &character.code);
  return size > 0 ? Character{character.code, static_cast<std::size_t>(size)} : Character{};
}

bool is_cjk(utf8proc_int32_t code) {
  return (code >= 0x3005 && code <= 0x9FFF) ||  // Kana, bopomofo and the common ideographs.
         (code >= 0xAC00 && code <= 0xD7A3) ||  // Hangul syllables.
         (code >= 0xF900 && code <= 0xFAFF) ||  // Compatibility ideographs.
         (code >= 0xFF66 && code <= 0xFF9F) ||  // Half-width katakana.
         (code >= 0x20000 && code <= 0x3FFFF);  // The rarer ideographs.
}

Role role_of(utf8proc_int32_t code) {
  if (code < 0 || (code >= 0xFE00 && code <= 0xFE0F)) {  // Variation selectors are marks, but follow emoji.
    return Role::separator;
  }
  const utf8proc_category_t category = utf8proc_category(code);
  if (category < UTF8PROC_CATEGORY_LU || category > UTF8PROC_CATEGORY_NL) {
    return Role::separator;
  }
  return is_cjk(code) ? Role::whole_word : Role::in_word;
}

/// By way of upper case, so that the two lower-case sigmas are one letter.
void append_folded(utf8proc_int32_t code, std::string& out) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const utf8proc_ssize_t size = utf8proc_encode_char(utf8proc_tolower(utf8proc_toupper(code)), bytes.data());
  out.append(bytes.begin(), bytes.begin() + size);
}

}  // namespace

bool word_continues_at(std::string_view text, std::size_t at) {
  if (at == text.size() || is_ascii(text[at])) {
    return at < text.size() && is_ascii_word_character(text[at]);
  }
  return role_of(character_at(text, at).code) == Role::in_word;
}

bool word_continues_before(std::string_view text, std::size_t at) {
  while (at > 0) {
    if (starts_character(text[--at])) {
      return word_continues_at(text, at);
    }
  }
  return false;
}

void fold_case(std::string_view text, std::string& folded) {
  folded.clear();
  for (std::size_t at = 0; at < text.size();) {
    const Character character = is_ascii(text[at]) ? Character{} : character_at(text, at);
    if (character.code < 0) {
      folded.push_back(absl::ascii_tolower(text[at]));
    } else {
      append_folded(character.code, folded);
    }
    at += character.size;
  }
}

bool may_fold_to_ascii(std::string_view text) {
  constexpr std::string_view lead_bytes = "\xC4\xC5\xE2";  // Of the two Turkish i's, the long s and the Kelvin sign.
  return std::ranges::any_of(lead_bytes, [&](char lead) { return text.contains(lead); });
}

std::string_view WordCursor::next() {
  while (at_ < text_.size() && is_ascii(text_[at_]) && !is_ascii_word_character(text_[at_])) {
    ++at_;
  }
  std::size_t end = at_;
  char all_bits = 0x20;  // Digits and lower-case letters have this bit.
  for (; end < text_.size() && is_ascii_word_character(text_[end]); ++end) {
    all_bits = static_cast<char>(all_bits & text_[end]);
  }
  if (end < text_.size() && !is_ascii(text_[end])) {
    return next_beyond_ascii();
  }
  const std::string_view word = text_.substr(at_, end - at_);
  start_ = std::exchange(at_, end);
  if (all_bits != 0) {
    return word;
  }
  fold_case(word, folded_);
  return folded_;
}

std::string_view WordCursor::next_beyond_ascii() {
  folded_.clear();
  while (at_ < text_.size()) {
    const bool is_slot = is_slot_marker(text_[at_]);
    const Character character = character_at(text_, at_);
    const Role role = is_slot ? Role::whole_word : role_of(character.code);
    if (role != Role::in_word && !folded_.empty()) {
      break;
    }
    if (folded_.empty()) {
      start_ = at_;
    }
    at_ += character.size;
    if (is_slot) {
      return slot;
    }
    if (role != Role::separator) {
      append_folded(character.code, folded_);
    }
    if (role == Role::whole_word) {
      break;
    }
  }
  return folded_;
}

std::uint32_t count_words(std::string_view text) {
  std::uint32_t count = 0;
  for (WordCursor cursor(text); !cursor.next().empty();) {
    ++count;
  }
  return count;
}

std::vector<std::string> words_of(std::string_view text) {
  std::vector<std::string> words;
  WordCursor cursor(text);
  for (std::string_view word = cursor.next(); !word.empty(); word = cursor.next()) {
    if (word != WordCursor::slot) {
      words.emplace_back(word);
    }
  }
  return words;
}

}  // namespace millrace::splitindex
