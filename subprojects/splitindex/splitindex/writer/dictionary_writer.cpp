#include "splitindex/writer/dictionary_writer.hpp"

#include <utility>

#include "splitindex/text/line_template.hpp"
#include "splitindex/text/words.hpp"

namespace millrace::splitindex {

void StringsWriter::end_page() {
  const std::uint32_t count = page_.count();
  pages_.push_back({sink_.add(page_.finish()), count_ - count, count});
}

std::vector<StringsEntry> StringsWriter::finish() {
  if (!is_between_pages()) {
    end_page();
  }
  count_ = 0;
  return std::exchange(pages_, {});
}

void DictionaryWriter::add(std::string_view text) {
  if (strings_.is_between_pages()) {
    separators_.emplace_back(text.substr(0, size() == 0 ? 0 : shared_prefix_size(last(), text) + 1));
  }
  strings_.add(text);
}

void WordIndexBuilder::add(std::string_view entry, std::uint32_t ordinal) {
  WordCursor cursor(entry);
  for (std::string_view word = cursor.next(); !word.empty(); word = cursor.next()) {
    if (of_templates_ ? word == WordCursor::slot : may_be_variable(word)) {
      continue;
    }
    const std::uint32_t number = words_.intern(word);
    if (number == postings_.size()) {
      postings_.emplace_back();
    } else if (postings_[number].last == ordinal) {
      continue;
    }
    Postings& postings = postings_[number];
    postings.gaps.append_varint(ordinal - std::exchange(postings.last, ordinal));
  }
}

DictionaryHead WordIndexBuilder::write(PageSink& sink) const {
  DictionaryWriter index(sink);
  std::string entry;
  for (const std::uint32_t number : words_.sorted()) {
    entry.assign(words_.texts()[number]).append(1, '\0').append(postings_[number].gaps.view());
    index.add(entry);
  }
  return index.finish();
}

}  // namespace millrace::splitindex
