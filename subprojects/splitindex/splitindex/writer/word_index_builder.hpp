#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "splitindex/document/byte_buffer.hpp"
#include "splitindex/document/interner.hpp"
#include "splitindex/writer/sorted_lists.hpp"

namespace millrace::splitindex {

/// Turns the words of each entry into the entries of each word.
class WordIndexBuilder {
 public:
  /// The folded words, whose numbers the rest takes.
  Interner& words() { return words_; }

  /// Ordinals rise.
  void add(std::uint32_t word, std::uint32_t ordinal) { uses_.push_back({word, ordinal}); }
  void end_entry();

  /// Notes a token of prose that spells the word.
  void add_code(std::uint32_t word, std::uint32_t code) { spellings_.push_back({word, code}); }

  /// The strings of the index. Nothing more can be added.
  SortedList finish();

 private:
  struct Pair {
    std::uint32_t word = 0;
    std::uint32_t value = 0;
  };

  /// Things of each word, end to end.
  template <class Items>
  struct ByWord {
    Items items;
    std::vector<std::uint32_t> starts;  ///< For each word that there was, and then the end.
  };

  [[nodiscard]] ByWord<std::vector<std::uint32_t>> group(std::span<const Pair> pairs) const;
  void encode_uses();
  std::string_view entry_at(std::uint32_t position);

  Interner words_;
  std::vector<Pair> uses_;  ///< Not yet encoded.
  std::vector<ByWord<ByteBuffer>> postings_;
  std::vector<std::uint32_t> last_ordinals_;
  std::vector<Pair> spellings_;
  ByWord<std::vector<std::uint32_t>> codes_;
  std::vector<std::uint32_t> order_;
  SortedList sorted_words_;
  ByteBuffer entry_;
};

}  // namespace millrace::splitindex
