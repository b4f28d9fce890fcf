#include "splitindex/file/entry_hashes.hpp"

#include "base/checksum.hpp"
#include "splitindex/failure.hpp"

namespace millrace::splitindex {

struct EntryHashes::Page {
  explicit Page(const StringsPage& strings) : hashes(strings.size()) {
    for (std::uint32_t index = 0; index < strings.size(); ++index) {
      hashes[index] = checksum(strings[index]);
    }
  }

  [[nodiscard]] std::size_t memory_bytes() const { return hashes.size() * sizeof hashes[0]; }

  std::vector<std::uint64_t> hashes;
};

void EntryHashes::turn_to(std::size_t page) {
  const StringsEntry& entry = column_.head().dictionary.pages[page];
  if (!pages_[page]) {
    // No page starts within another, so this place is free.
    const ByteRange place{entry.page.offset + 1, entry.page.size - 1};
    PageLoader& loader = column_.loader();
    pages_[page] = loader.keep<Page>(place, [&] { return std::make_shared<const Page>(*load_strings(loader, entry)); });
  }
  expect_intact(pages_[page]->hashes.size() == entry.count, "two dictionaries share a page");
  current_ = pages_[page]->hashes;
  current_first_ = entry.first;
}

}  // namespace millrace::splitindex
