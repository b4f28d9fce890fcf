#pragma once

// A word index is a sorted list of strings, each of them:
//
//     word      folded, and then a zero byte
//     codes     a varint count, which is zero but in prose, and the code of each token that spells the word
//     postings  for each entry of the dictionary that has the word, a varint of twice the gap from the last one's
//               ordinal, plus one if it has the word more than once, and then a varint of how often
//
// The empty word comes first. In place of postings it has the length in words of every entry of a sorted dictionary.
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
#include "splitindex/codec/prose.hpp"
#include "splitindex/document/byte_buffer.hpp"
#include "splitindex/failure.hpp"

namespace millrace::splitindex {

/// `last` is the ordinal of the word's posting before, or zero, and is moved on.
inline void append_posting(std::uint32_t ordinal, std::uint32_t frequency, std::uint32_t& last, ByteBuffer& out) {
  out.append_varint((std::uint64_t{ordinal - std::exchange(last, ordinal)} * 2) + (frequency > 1 ? 1 : 0));
  if (frequency > 1) {
    out.append_varint(frequency);
  }
}

/// Starts a string of the index, for its postings to follow.
void start_index_entry(std::string_view word, std::span<const std::uint32_t> codes, ByteBuffer& entry);

/// The first string of an index.
ByteBuffer lengths_entry(std::span<const std::uint32_t> lengths);
std::vector<std::uint32_t> read_lengths(std::string_view index_entry, std::uint32_t dictionary_size);

inline std::string_view word_of(std::string_view index_entry) {
  return index_entry.substr(0, index_entry.find('\0'));
}

/// Calls `visit` with each code that a string of the index lists, and gives what follows them.
template <class Visit>
ByteReader for_each_code(std::string_view index_entry, std::size_t token_count, Visit visit) {
  ByteReader varints(index_entry.substr(index_entry.find('\0') + 1));
  for (std::size_t left = varints.count(); left > 0; --left) {
    const std::uint64_t code = varints.varint();
    expect_intact(code < token_count, "the word index has a code past the end of its vocabulary");
    visit(static_cast<std::uint32_t>(code));
  }
  return varints;
}

inline ByteReader postings_of(std::string_view index_entry) {
  return for_each_code(index_entry, max_tokens, [](std::uint32_t /*code*/) {});
}

/// Calls `visit` with each ordinal that a string of the index lists, and with how often that entry has the word.
template <class Visit>
void for_each_posting(std::string_view index_entry, std::size_t dictionary_size, Visit visit) {
  std::uint64_t ordinal = 0;
  for (ByteReader varints = postings_of(index_entry); !varints.at_end();) {
    const std::uint64_t code = varints.varint();
    ordinal += code / 2;
    expect_intact(ordinal < dictionary_size, "the word index has an ordinal past the end of its dictionary");
    visit(static_cast<std::uint32_t>(ordinal), static_cast<std::uint32_t>(code % 2 == 0 ? 1 : varints.varint()));
  }
}

}  // namespace millrace::splitindex
