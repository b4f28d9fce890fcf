#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "splitindex/codec/column_head.hpp"
#include "splitindex/codec/strings_page.hpp"
#include "splitindex/file/page_loader.hpp"

namespace millrace::splitindex {

/// The ordinals from `first` up to, and not including, `end`.
struct OrdinalRange {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
};

/// The ordinals from a block's least to its greatest.
inline OrdinalRange ordinals_of(const BlockEntry& entry) {
  return {static_cast<std::uint32_t>(entry.least), static_cast<std::uint32_t>(entry.greatest + 1)};
}

std::shared_ptr<const StringsPage> load_strings(PageLoader& loader, const StringsEntry& entry);

/// All the pages of a dictionary, held for as long as this lives. Immutable.
class Dictionary {
 public:
  Dictionary() = default;
  Dictionary(std::shared_ptr<const Split> split, const DictionaryHead& head,
             std::vector<std::shared_ptr<const StringsPage>> pages)
      : split_(std::move(split)), head_(&head), pages_(std::move(pages)) {}

  [[nodiscard]] std::uint32_t size() const { return pages_.empty() ? 0 : head_->size(); }
  [[nodiscard]] std::string_view at(std::uint32_t ordinal) const;
  [[nodiscard]] std::optional<std::uint32_t> find(std::string_view text) const;

 private:
  std::shared_ptr<const Split> split_;
  const DictionaryHead* head_ = nullptr;
  std::vector<std::shared_ptr<const StringsPage>> pages_;
};

/// Reads a list of strings a page at a time, and searches one that is sorted. What it gives is valid until the next
/// call.
class DictionaryReader {
 public:
  DictionaryReader(PageLoader& loader, const DictionaryHead& head) : loader_(loader), head_(head) {}

  [[nodiscard]] std::uint32_t size() const { return head_.size(); }
  [[nodiscard]] OrdinalRange all() const { return {0, size()}; }

  std::string_view at(std::uint32_t ordinal) {
    if (ordinal - current_first_ >= current_count_) {
      turn_to(page_holding(head_.pages, ordinal));
    }
    return (*current_)[ordinal - current_first_];
  }

  /// Starts to bring a string to the processor, if it is in the page that was read last.
  void prefetch(std::uint32_t ordinal) const {
    if (ordinal - current_first_ < current_count_) {
      const std::string_view text = (*current_)[ordinal - current_first_];
      __builtin_prefetch(text.data());
      __builtin_prefetch(text.data() + 64);
    }
  }

  /// How many strings are less than `text`.
  std::uint32_t lower_bound(std::string_view text);
  std::optional<std::uint32_t> find(std::string_view text);
  OrdinalRange starting_with(std::string_view prefix);

  /// Calls `visit` with each page that has a string of the range, and with the ordinal of the page's first string.
  template <class Visit>
  void for_each_page(OrdinalRange range, Visit visit) {
    for (std::uint32_t ordinal = range.first; ordinal < range.end; ordinal = current_first_ + current_count_) {
      if (!loader_.carry_on([&] { at(ordinal); })) {
        wish({ordinal, range.end});
        throw PageMissing{};
      }
      visit(*current_, current_first_);
    }
  }

  Dictionary load_all();

  void wish(OrdinalRange range);
  void wish(std::uint32_t ordinal) { wish({ordinal, ordinal + 1}); }
  /// Wishes for all of it, if that costs less than waiting for storage once more.
  void wish_if_small();

 private:
  void turn_to(std::size_t page);

  PageLoader& loader_;
  const DictionaryHead& head_;
  std::vector<std::shared_ptr<const StringsPage>> kept_;  ///< By page, while they are few.
  std::size_t kept_bytes_ = 0;
  std::shared_ptr<const StringsPage> passing_;  ///< The last that was loaded.
  const StringsPage* current_ = nullptr;
  std::uint32_t current_first_ = 0;
  std::uint32_t current_count_ = 0;
  bool has_wished_all_ = false;
};

}  // namespace millrace::splitindex
