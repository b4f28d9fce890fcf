#pragma once

// A word index is a sorted list of strings, each a folded word, a zero byte, and varints. For each entry of the
// dictionary that has the word, they give twice the gap from the last one's ordinal, plus one if the entry has the word
// more than once, and then how often. The empty word comes first, with the length in words of every entry instead.
//
// Variables are not listed, nor, in a dictionary of whole values, the words that could be variables: there are too
// many of them, and a scan finds them quickly.

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "splitindex/document/byte_buffer.hpp"
#include "splitindex/document/interner.hpp"
#include "splitindex/failure.hpp"

namespace millrace::splitindex {

class WordIndexBuilder {
 public:
  explicit WordIndexBuilder(bool of_templates) : of_templates_(of_templates) {}

  /// Entries come in the order of their ordinals.
  void add(std::string_view entry);

  /// Gives the strings of the index, in order.
  void write(const std::function<void(std::string_view)>& put) const;

  std::vector<std::uint32_t> lengths() && { return std::move(lengths_); }

 private:
  struct Postings {
    ByteBuffer varints;
    std::uint32_t last = 0;
    std::uint32_t frequency = 0;  ///< In the entry at hand.
  };

  bool of_templates_;
  Interner words_;
  std::vector<Postings> postings_;
  std::vector<std::uint32_t> lengths_;
  std::vector<std::uint32_t> entry_words_;
};

inline ByteReader varints_of(std::string_view index_entry) {
  return ByteReader(index_entry.substr(index_entry.find('\0') + 1));
}

/// Calls `visit` with each ordinal that a string of the index lists, and with how often that entry has the word.
template <class Visit>
void for_each_posting(std::string_view index_entry, std::uint32_t dictionary_size, Visit visit) {
  std::uint64_t ordinal = 0;
  for (ByteReader varints = varints_of(index_entry); !varints.at_end();) {
    const std::uint64_t code = varints.varint();
    ordinal += code / 2;
    expect_intact(ordinal < dictionary_size, "the word index has an ordinal past the end of its dictionary");
    visit(static_cast<std::uint32_t>(ordinal), static_cast<std::uint32_t>(code % 2 == 0 ? 1 : varints.varint()));
  }
}

}  // namespace millrace::splitindex
