#include "splitindex/codec/word_index.hpp"

namespace millrace::splitindex {

void start_index_entry(std::string_view word, std::span<const std::uint32_t> codes, ByteBuffer& entry) {
  entry.clear();
  entry.append(word);
  entry.push_back('\0');
  entry.append_varint(codes.size());
  for (const std::uint32_t code : codes) {
    entry.append_varint(code);
  }
}

ByteBuffer lengths_entry(std::span<const std::uint32_t> lengths) {
  ByteBuffer entry;
  start_index_entry({}, {}, entry);
  for (const std::uint32_t length : lengths) {
    entry.append_varint(length);
  }
  return entry;
}

std::vector<std::uint32_t> read_lengths(std::string_view index_entry, std::uint32_t dictionary_size) {
  ByteReader varints = postings_of(index_entry);
  expect_intact(varints.rest().size() >= dictionary_size, "the word index lacks lengths");
  std::vector<std::uint32_t> lengths(dictionary_size);
  for (std::uint32_t& length : lengths) {
    length = static_cast<std::uint32_t>(varints.varint());
  }
  return lengths;
}

}  // namespace millrace::splitindex
