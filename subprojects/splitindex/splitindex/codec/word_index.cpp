#include "splitindex/codec/word_index.hpp"

#include <string>
#include <utility>

#include "splitindex/text/line_template.hpp"
#include "splitindex/text/words.hpp"

namespace millrace::splitindex {

void WordIndexBuilder::add(std::string_view entry) {
  const auto ordinal = static_cast<std::uint32_t>(lengths_.size());
  std::uint32_t length = 0;
  entry_words_.clear();
  WordCursor cursor(entry);
  for (std::string_view word = cursor.next(); !word.empty(); word = cursor.next()) {
    ++length;
    if (of_templates_ ? word == WordCursor::slot : may_be_variable(word)) {
      continue;
    }
    const std::uint32_t number = words_.intern(word);
    if (number == postings_.size()) {
      postings_.emplace_back();
    }
    if (postings_[number].frequency++ == 0) {
      entry_words_.push_back(number);
    }
  }
  lengths_.push_back(length);
  for (const std::uint32_t number : entry_words_) {
    auto& [varints, last, frequency] = postings_[number];
    varints.append_varint((std::uint64_t{ordinal - last} * 2) + (frequency > 1 ? 1 : 0));
    if (frequency > 1) {
      varints.append_varint(frequency);
    }
    last = ordinal;
    frequency = 0;
  }
}

void WordIndexBuilder::write(const std::function<void(std::string_view)>& put) const {
  std::string entry(1, '\0');
  for (const std::uint32_t length : lengths_) {
    put_varint(entry, length);
  }
  put(entry);
  for (const std::uint32_t number : words_.sorted()) {
    put(entry.assign(words_.texts()[number]).append(1, '\0').append(postings_[number].varints.view()));
  }
}

}  // namespace millrace::splitindex
