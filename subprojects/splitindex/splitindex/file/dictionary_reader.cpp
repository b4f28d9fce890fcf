#include "splitindex/file/dictionary_reader.hpp"

#include <utility>

#include "splitindex/failure.hpp"

namespace millrace::splitindex {
namespace {

constexpr std::size_t most_kept_bytes = 4 << 20;
constexpr std::uint64_t small_dictionary_bytes = 1 << 20;
constexpr unsigned rounds_before_reading_all = 4;  // Work that has waited this often finds its pages one by one.

std::optional<std::uint32_t> find_in(const StringsPage& page, std::uint32_t first, std::string_view text) {
  const std::uint32_t index = page.lower_bound(text);
  return index < page.size() && page[index] == text ? std::optional(first + index) : std::nullopt;
}

}  // namespace

std::shared_ptr<const StringsPage> load_strings(PageLoader& loader, const StringsEntry& entry) {
  auto page = loader.load<StringsPage>(entry.page, entry.count);
  // The cache knows a page by its offset alone, so this one may have been decoded for another entry.
  expect_intact(page->size() == entry.count, "a page has the wrong number of strings");
  return page;
}

std::string_view Dictionary::at(std::uint32_t ordinal) const {
  const std::size_t page = page_holding(head_->pages, ordinal);
  return (*pages_[page])[ordinal - head_->pages[page].first];
}

std::optional<std::uint32_t> Dictionary::find(std::string_view text) const {
  if (pages_.empty()) {
    return std::nullopt;
  }
  const std::size_t page = head_->page_for(text);
  return find_in(*pages_[page], head_->pages[page].first, text);
}

void DictionaryReader::turn_to(std::size_t page) {
  const StringsEntry& entry = head_.pages[page];
  kept_.resize(head_.pages.size());
  if (kept_[page]) {
    current_ = kept_[page].get();
  } else {
    if (loader_.round() >= rounds_before_reading_all && !std::exchange(has_wished_all_, true)) {
      wish(all());
    }
    passing_ = load_strings(loader_, entry);
    current_ = passing_.get();
    const bool is_merge_in_order =
        loader_.contents().cache() == nullptr && entry.first == current_first_ + current_count_;
    if (kept_bytes_ < most_kept_bytes && !is_merge_in_order) {
      kept_[page] = passing_;
      kept_bytes_ += current_->memory_bytes();
    }
  }
  current_first_ = entry.first;
  current_count_ = entry.count;
}

std::uint32_t DictionaryReader::lower_bound(std::string_view text) {
  turn_to(head_.page_for(text));
  return current_first_ + current_->lower_bound(text);
}

std::optional<std::uint32_t> DictionaryReader::find(std::string_view text) {
  turn_to(head_.page_for(text));
  return find_in(*current_, current_first_, text);
}

OrdinalRange DictionaryReader::starting_with(std::string_view prefix) {
  if (prefix.empty()) {
    return all();
  }
  std::string past(prefix);
  while (past.ends_with('\xFF')) {
    past.pop_back();
  }
  if (past.empty()) {
    return {lower_bound(prefix), size()};
  }
  ++past.back();
  loader_.wish(head_.pages[head_.page_for(past)].page);
  return {lower_bound(prefix), lower_bound(past)};
}

Dictionary DictionaryReader::load_all() {
  std::vector<std::shared_ptr<const StringsPage>> pages;
  pages.reserve(head_.pages.size());
  for_each_page(all(), [&](const StringsPage& /*page*/, std::uint32_t /*first*/) {
    const std::shared_ptr<const StringsPage>& kept = kept_[pages.size()];
    pages.push_back(kept ? kept : passing_);
  });
  return {loader_.split(), head_, std::move(pages)};
}

void DictionaryReader::wish(OrdinalRange range) {
  if (range.first >= range.end) {
    return;
  }
  const std::size_t last = page_holding(head_.pages, range.end - 1);
  for (std::size_t page = page_holding(head_.pages, range.first); page <= last; ++page) {
    loader_.wish(head_.pages[page].page);
  }
}

void DictionaryReader::wish_if_small() {
  if (size() > 0 && head_.pages.back().page.end() - head_.pages.front().page.offset <= small_dictionary_bytes) {
    wish(all());
  }
}

}  // namespace millrace::splitindex
