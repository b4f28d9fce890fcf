#pragma once

// A line splits into a template and its variables: the ASCII words that have a digit, and the groups of a UUID. The
// template keeps a slot for each, in bytes that valid UTF-8 never holds, so a line with no variables is its own
// template.
//
//     slot          variable                                  stored as
//     FF            a decimal number of up to 7 digits        a varint
//     FE 7F+n       n hexadecimal digits, in lower case       two digits a byte
//     FD 7F+n       the same in upper case                    two digits a byte
//     FC            any other word                            a varint length, then the bytes

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/document/byte_buffer.hpp"

namespace millrace::splitindex {

constexpr bool is_slot_marker(char byte) {
  return static_cast<unsigned char>(byte) >= 0xFC;
}

/// Splits one line after another. What it gives is valid until the next.
class LineSplitter {
 public:
  void split(std::string_view line);

  [[nodiscard]] std::string_view line_template() const { return template_.view(); }
  [[nodiscard]] std::string_view variables() const { return variables_.view(); }
  /// The variables as they stand in the line.
  [[nodiscard]] std::span<const std::string_view> words() const { return words_; }

 private:
  std::size_t take_groups(std::string_view line, std::size_t at);

  ByteBuffer template_;
  ByteBuffer variables_;
  std::vector<std::string_view> words_;
};

/// Puts a line together again.
void append_line(std::string_view line_template, std::string_view variables, std::string& out);

/// The text of a template up to its first slot.
std::string_view before_first_slot(std::string_view line_template);

/// What the template of every line with this prefix starts with: the words before the first that could be a variable.
std::string_view start_of_template(std::string_view prefix);

/// Whether a character can stand in one of the template's slots, in either case.
class SlotAlphabet {
 public:
  explicit SlotAlphabet(std::string_view line_template);

  [[nodiscard]] bool holds(char character) const;

 private:
  std::uint8_t lowest_marker_ = 0xFF;
};

/// False if a folded word is always part of a template.
bool may_be_variable(std::string_view word);

/// The same for any letter case.
std::uint64_t variable_hash(std::string_view word);

/// If a line has this folded word as a variable, its stored variables hold one of these, apart from letter case.
std::vector<std::string> stored_forms(std::string_view word);

/// Whether a variable that holds this piece is stored as it is spelled, and not as a number.
bool is_stored_as_spelled(std::string_view piece);

}  // namespace millrace::splitindex
