#include "splitindex/file/vocabulary_reader.hpp"

namespace millrace::splitindex {

const StringsPage& VocabularyReader::common() {
  if (!common_) {
    common_ = load_strings(loader_, head_.common);
  }
  return *common_;
}

std::string_view VocabularyReader::spell(std::string_view entry) {
  const std::span<const std::uint32_t> codes = codes_.read(entry, size());
  const std::uint32_t first_rare = head_.common.count;
  spelling_.clear();
  const bool had_pages = loader_.carry_on([&] {
    const StringsPage& common_tokens = common();
    for (const std::uint32_t code : codes) {
      spelling_.append(code < first_rare ? common_tokens[code] : rare_.at(code - first_rare));
    }
  });
  if (had_pages) {
    return spelling_.view();
  }
  for (const std::uint32_t code : codes) {
    if (code >= first_rare) {
      rare_.wish(code - first_rare);
    }
  }
  throw PageMissing{};
}

void VocabularyReader::wish() {
  loader_.wish(head_.common.page);
  rare_.wish_if_small();
}

}  // namespace millrace::splitindex
