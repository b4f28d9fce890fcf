#pragma once

// A word index is a sorted list of strings, each a folded word, a zero byte, and varints. For each entry of the
// dictionary that has the word, they give twice the gap from the last one's ordinal, plus one if the entry has the word
// more than once, and then how often. The empty word comes first, with the length in words of every entry instead.
//
// Variables are not listed, nor, in a dictionary of whole values, the words that could be variables: there are too
// many of them, and a scan finds them quickly.

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/bytes.hpp"
#include "splitindex/document/byte_buffer.hpp"
#include "splitindex/document/interner.hpp"
#include "splitindex/failure.hpp"

namespace millrace::splitindex {

/// The varints of one word.
class PostingList {
 public:
  /// Ordinals rise.
  void add(std::uint32_t ordinal, std::uint32_t frequency) {
    varints_.append_varint((std::uint64_t{ordinal - std::exchange(last_, ordinal)} * 2) + (frequency > 1 ? 1 : 0));
    if (frequency > 1) {
      varints_.append_varint(frequency);
    }
  }

  [[nodiscard]] std::string_view bytes() const { return varints_.view(); }

  void clear() {
    varints_.clear();
    last_ = 0;
  }

 private:
  ByteBuffer varints_;
  std::uint32_t last_ = 0;
};

class WordIndexBuilder {
 public:
  explicit WordIndexBuilder(bool of_templates) : of_templates_(of_templates) {}

  /// Ordinals rise. Gives the entry's length in words.
  std::uint32_t add(std::string_view entry, std::uint32_t ordinal);

  /// The numbers of the words, in the order of the index.
  [[nodiscard]] std::vector<std::uint32_t> sorted_words() const { return words_.sorted(); }
  /// A word's string in the index, valid until the next call.
  std::string_view entry_of(std::uint32_t word);

 private:
  struct Postings {
    PostingList list;
    std::uint32_t frequency = 0;  ///< In the entry at hand.
  };

  bool of_templates_;
  Interner words_;
  std::vector<Postings> postings_;
  std::vector<std::uint32_t> entry_words_;
  std::string entry_;
};

/// The first string of an index.
std::string lengths_entry(std::span<const std::uint32_t> lengths);
std::vector<std::uint32_t> read_lengths(std::string_view index_entry, std::uint32_t dictionary_size);

inline std::string_view word_of(std::string_view index_entry) {
  return index_entry.substr(0, index_entry.find('\0'));
}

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
