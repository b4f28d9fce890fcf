#include "splitindex/file/entry_hashes.hpp"

#include <utility>

#include "base/checksum.hpp"
#include "splitindex/failure.hpp"

namespace millrace::splitindex {

std::shared_ptr<const EntryHashes> load_entry_hashes(ColumnReader& column) {
  DictionaryReader& dictionary = column.dictionary();
  expect_intact(dictionary.size() > 0, "a column of strings has no dictionary");
  const SplitContents& contents = column.loader().contents();
  PageCache* cache = contents.cache();
  // No page starts within another, so this place is free.
  const PageCache::Place place{&contents, column.head().dictionary.pages.front().page.offset + 1};
  if (PageCache::Page found = cache != nullptr ? cache->find(place) : PageCache::Page{};
      found.decoded && *found.type == typeid(EntryHashes)) {
    auto hashes = std::static_pointer_cast<const EntryHashes>(std::move(found.decoded));
    expect_intact(hashes->size() == dictionary.size(), "two dictionaries share a page");
    return hashes;
  }

  const auto hashes = std::make_shared<EntryHashes>();
  dictionary.for_each_page(dictionary.all(), [&](const StringsPage& page, std::uint32_t /*first*/) {
    for (std::uint32_t index = 0; index < page.size(); ++index) {
      hashes->push_back(checksum(page[index]));
    }
  });
  hashes->shrink_to_fit();
  if (cache != nullptr) {
    cache->insert(place, {hashes, &typeid(EntryHashes)}, hashes->size() * sizeof hashes->front());
  }
  return hashes;
}

}  // namespace millrace::splitindex
