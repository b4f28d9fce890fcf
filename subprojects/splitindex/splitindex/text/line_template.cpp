#include "splitindex/text/line_template.hpp"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>

#include "base/bytes.hpp"
#include "base/checksum.hpp"
#include "splitindex/failure.hpp"
#include "splitindex/text/words.hpp"

namespace millrace::splitindex {
namespace {

enum class Slot : std::uint8_t { other = 0xFC, upper_hex = 0xFD, lower_hex = 0xFE, decimal = 0xFF };

constexpr std::size_t max_decimal_digits = 7;
constexpr std::size_t max_hex_digits = 64;
constexpr std::size_t group_digits = 4;

// Which kinds of character a word has.
constexpr unsigned digit = 1;
constexpr unsigned lower_hex_letter = 2;
constexpr unsigned upper_hex_letter = 4;
constexpr unsigned other_letter = 8;

constexpr auto kinds = [] {
  std::array<std::uint8_t, 256> table{};
  for (char character = '0'; character <= 'z'; ++character) {
    if (is_ascii_digit(character)) {
      table[character] = digit;
    } else if (is_ascii_word_character(character)) {
      const unsigned hex_letter = character >= 'a' ? lower_hex_letter : upper_hex_letter;
      table[character] = (character | 0x20) <= 'f' ? hex_letter : other_letter;
    }
  }
  return table;
}();

unsigned kind_of(char character) {
  return kinds[static_cast<unsigned char>(character)];
}

/// Where the next byte lies that `flags_of` marks by its top bit, eight bytes at a time.
template <class Flags, class Test>
std::size_t find_byte(std::string_view text, std::size_t at, Flags flags_of, Test is_wanted) {
  for (; at + 8 <= text.size(); at += 8) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, text.data() + at, 8);
    if (const std::uint64_t flags = flags_of(bytes) & 0x8080808080808080; flags != 0) {
      return at + (std::countr_zero(flags) / 8);
    }
  }
  while (at < text.size() && !is_wanted(text[at])) {
    ++at;
  }
  return at;
}

std::size_t find_digit(std::string_view text, std::size_t at) {
  const auto flags_of = [](std::uint64_t bytes) {
    const std::uint64_t from_zero = bytes ^ 0x3030303030303030;
    return ~(((from_zero & 0x7F7F7F7F7F7F7F7F) + 0x7676767676767676) | from_zero);
  };
  return find_byte(text, at, flags_of, is_ascii_digit);
}

std::size_t find_slot(std::string_view text, std::size_t at) {
  const auto flags_of = [](std::uint64_t bytes) { return ((bytes & 0x7F7F7F7F7F7F7F7F) + 0x0404040404040404) & bytes; };
  return find_byte(text, at, flags_of, is_slot_marker);
}

/// The end of the ASCII word characters from `at` on, whose kinds it adds to `seen`.
std::size_t end_of_word(std::string_view text, std::size_t at, unsigned& seen) {
  for (; at < text.size() && kind_of(text[at]) != 0; ++at) {
    seen |= kind_of(text[at]);
  }
  return at;
}

/// A word of digits alone is hexadecimal, in the case of `digits_alone`, where that is not `decimal`.
Slot slot_for(std::string_view word, unsigned seen, Slot digits_alone) {
  if (word.size() > max_hex_digits) {
    return Slot::other;
  }
  if (seen == digit) {
    const bool is_number = word.size() <= max_decimal_digits && (word[0] != '0' || word.size() == 1);
    return is_number || digits_alone != Slot::decimal ? digits_alone : Slot::lower_hex;
  }
  if ((seen & ~digit) == lower_hex_letter) {
    return Slot::lower_hex;
  }
  return (seen & ~digit) == upper_hex_letter ? Slot::upper_hex : Slot::other;
}

bool is_hex(Slot slot) {
  return slot == Slot::lower_hex || slot == Slot::upper_hex;
}

unsigned hex_value(char character) {
  return (character & 15) + (9 * (character >> 6));
}

void store(std::string_view word, Slot slot, ByteBuffer& out) {
  if (slot == Slot::decimal) {
    std::uint32_t value = 0;
    for (const char character : word) {
      value = (value * 10) + (character - '0');
    }
    out.append_varint(value);
  } else if (slot == Slot::other) {
    out.append_varint(word.size());
    out.append(word);
  } else {
    char* bytes = out.extend((word.size() + 1) / 2);
    for (std::size_t pair = 0; pair < word.size() / 2; ++pair) {
      bytes[pair] = static_cast<char>(hex_value(word[2 * pair]) << 4 | hex_value(word[(2 * pair) + 1]));
    }
    if (word.size() % 2 != 0) {
      bytes[word.size() / 2] = static_cast<char>(hex_value(word.back()) << 4);
    }
  }
}

void mark(std::string_view word, Slot slot, ByteBuffer& line_template) {
  line_template.push_back(static_cast<char>(slot));
  if (is_hex(slot)) {
    line_template.push_back(static_cast<char>(0x7F + word.size()));
  }
}

void append_hex(Slot slot, std::size_t digits, ByteReader& variables, std::string& out) {
  const std::string_view alphabet = slot == Slot::lower_hex ? "0123456789abcdef" : "0123456789ABCDEF";
  std::array<char, max_hex_digits> spelled{};
  std::size_t size = 0;
  for (const char byte : variables.bytes((digits + 1) / 2)) {
    spelled[size++] = alphabet[byte >> 4 & 15];
    spelled[size++] = alphabet[byte & 15];
  }
  out.append(spelled.data(), digits);
}

}  // namespace

void LineSplitter::split(std::string_view line) {
  template_.clear();
  variables_.clear();
  words_.clear();
  std::size_t copied = 0;
  for (std::size_t at = find_digit(line, 0); at < line.size(); at = find_digit(line, at)) {
    unsigned seen = 0;
    std::size_t begin = at;
    for (; begin > 0 && kind_of(line[begin - 1]) != 0; --begin) {
      seen |= kind_of(line[begin - 1]);
    }
    at = end_of_word(line, at, seen);
    if ((begin > 0 && !is_ascii(line[begin - 1]) && word_continues_before(line, begin)) ||
        (at < line.size() && !is_ascii(line[at]) && word_continues_at(line, at))) {
      continue;
    }
    const std::string_view word = words_.emplace_back(line.data() + begin, at - begin);
    const Slot slot = slot_for(word, seen, Slot::decimal);
    template_.append({line.data() + copied, begin - copied});
    mark(word, slot, template_);
    store(word, slot, variables_);
    if (is_hex(slot) && word.size() == 2 * group_digits) {
      at = take_groups(line, at);
    }
    copied = at;
  }
  template_.append(line.substr(copied));
}

/// Takes the groups of four that follow the start of a UUID, with or without a digit, so that all UUIDs share a
/// template.
std::size_t LineSplitter::take_groups(std::string_view line, std::size_t at) {
  const auto first_slot = static_cast<Slot>(template_.view()[template_.size() - 2]);
  while (at < line.size() && line[at] == '-') {
    unsigned seen = 0;
    const std::size_t end = end_of_word(line, at + 1, seen);
    const std::string_view word = line.substr(at + 1, end - at - 1);
    if (word.size() != group_digits || word_continues_at(line, end)) {
      break;
    }
    const Slot slot = slot_for(word, seen, first_slot);
    if (!is_hex(slot)) {
      break;
    }
    words_.push_back(word);
    template_.push_back('-');
    mark(word, slot, template_);
    store(word, slot, variables_);
    at = end;
  }
  return at;
}

void append_line(std::string_view line_template, std::string_view variables, std::string& out) {
  ByteReader stored(variables);
  for (std::size_t at = 0;;) {
    const std::size_t marker = find_slot(line_template, at);
    out.append(line_template.substr(at, marker - at));
    if (marker == line_template.size()) {
      break;
    }
    at = marker + 1;
    if (const auto slot = static_cast<Slot>(line_template[marker]); slot == Slot::decimal) {
      const fmt::format_int number(stored.varint());
      out.append(number.data(), number.size());
    } else if (slot == Slot::other) {
      out.append(stored.sized());
    } else {
      expect_intact(at < line_template.size(), "a template is cut short");
      append_hex(slot, (line_template[at++] & 0x3F) + 1, stored, out);
    }
  }
  expect_intact(stored.ok() && stored.at_end(), "a line's variables do not fit its template");
}

std::string_view before_first_slot(std::string_view line_template) {
  return line_template.substr(0, find_slot(line_template, 0));
}

std::string_view start_of_template(std::string_view prefix) {
  prefix = prefix.substr(0, find_digit(prefix, 0));
  while (!prefix.empty() && is_ascii_word_character(prefix.back())) {
    prefix.remove_suffix(1);
  }
  return prefix;
}

SlotAlphabet::SlotAlphabet(std::string_view line_template) {
  for (std::size_t at = find_slot(line_template, 0); at < line_template.size(); at = find_slot(line_template, at + 1)) {
    lowest_marker_ = std::min(lowest_marker_, static_cast<std::uint8_t>(line_template[at]));
  }
}

bool SlotAlphabet::holds(char character) const {
  const auto widest = static_cast<Slot>(lowest_marker_);
  const unsigned letters = widest == Slot::decimal ? 0 : lower_hex_letter | upper_hex_letter;
  return (kind_of(character) & (digit | letters | (widest == Slot::other ? other_letter : 0))) != 0;
}

bool may_be_variable(std::string_view word) {
  unsigned seen = 0;
  return end_of_word(word, 0, seen) == word.size() &&
         ((seen & digit) != 0 || (seen == lower_hex_letter && word.size() == group_digits));
}

std::uint64_t variable_hash(std::string_view word) {
  // Eight characters at a time, each with the bit set that digits and lower-case letters have.
  std::uint64_t hash = word.size();
  for (std::size_t at = 0; at < word.size(); at += 8) {
    std::uint64_t bytes = 0;
    if (word.size() >= 8) {
      std::memcpy(&bytes, word.data() + std::min(at, word.size() - 8), 8);
    } else {
      for (const char character : word) {
        bytes = bytes << 8 | static_cast<unsigned char>(character);
      }
    }
    bytes |= 0x2020202020202020;
    hash = XXH3_64bits_withSeed(&bytes, sizeof bytes, hash);
  }
  return hash;
}

bool is_stored_as_spelled(std::string_view piece) {
  return std::ranges::any_of(piece, [](char character) { return (kind_of(character) & ~other_letter) == 0; });
}

std::vector<std::string> stored_forms(std::string_view word) {
  unsigned seen = 0;
  end_of_word(word, 0, seen);
  std::vector<Slot> slots{slot_for(word, seen, Slot::decimal)};
  if (seen == digit && word.size() == group_digits) {
    slots.push_back(Slot::lower_hex);
  } else if (seen != digit && slots.front() != Slot::other) {
    slots.push_back(Slot::other);  // As it is stored when its letters differ in case.
  }
  std::vector<std::string> forms;
  for (const Slot slot : slots) {
    ByteBuffer form;
    store(word, slot, form);
    forms.emplace_back(form.view());
  }
  return forms;
}

}  // namespace millrace::splitindex
