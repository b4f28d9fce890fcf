#include "splitindex/writer/dictionary_writer.hpp"

#include <utility>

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

}  // namespace millrace::splitindex
