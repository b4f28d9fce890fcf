#include "splitindex/codec/word_index.hpp"

#include "splitindex/text/line_template.hpp"
#include "splitindex/text/words.hpp"

namespace millrace::splitindex {

std::uint32_t WordIndexBuilder::add(std::string_view entry, std::uint32_t ordinal) {
  std::uint32_t length = 0;
  entry_words_.clear();
  WordCursor cursor(entry);
  for (std::string_view word = cursor.next(); !word.empty(); word = cursor.next()) {
    ++length;
    if (of_templates_ ? word != WordCursor::slot : !may_be_variable(word)) {
      entry_words_.push_back(words_.intern(word));
    }
  }
  postings_.resize(words_.texts().size());
  for (const std::uint32_t number : entry_words_) {
    ++postings_[number].frequency;
  }
  for (const std::uint32_t number : entry_words_) {
    if (auto& [list, frequency] = postings_[number]; frequency > 0) {
      list.add(ordinal, std::exchange(frequency, 0));
    }
  }
  return length;
}

std::string_view WordIndexBuilder::entry_of(std::uint32_t word) {
  return entry_.assign(words_.texts()[word]).append(1, '\0').append(postings_[word].list.bytes());
}

std::string lengths_entry(std::span<const std::uint32_t> lengths) {
  std::string entry(1, '\0');
  for (const std::uint32_t length : lengths) {
    put_varint(entry, length);
  }
  return entry;
}

std::vector<std::uint32_t> read_lengths(std::string_view index_entry, std::uint32_t dictionary_size) {
  ByteReader varints = varints_of(index_entry);
  expect_intact(varints.rest().size() >= dictionary_size, "the word index lacks lengths");
  std::vector<std::uint32_t> lengths(dictionary_size);
  for (std::uint32_t& length : lengths) {
    length = static_cast<std::uint32_t>(varints.varint());
  }
  return lengths;
}

}  // namespace millrace::splitindex
