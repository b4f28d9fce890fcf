#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "splitindex/file/column_reader.hpp"

namespace millrace::splitindex {

/// Gives the `checksum` of the entries of a column's dictionary. They are worked out a page at a time, and kept in the
/// page cache. Not thread-safe.
class EntryHashes {
 public:
  explicit EntryHashes(ColumnReader& column) : column_(column), pages_(column.head().dictionary.pages.size()) {}

  /// That of an entry, and then those of the rest of its page.
  std::span<const std::uint64_t> from(std::uint32_t ordinal) {
    if (ordinal - current_first_ >= current_.size()) {
      turn_to(page_holding(column_.head().dictionary.pages, ordinal));
    }
    return current_.subspan(ordinal - current_first_);
  }

 private:
  struct Page;

  void turn_to(std::size_t page);

  ColumnReader& column_;
  std::vector<std::shared_ptr<const Page>> pages_;
  std::span<const std::uint64_t> current_;
  std::uint32_t current_first_ = 0;
};

}  // namespace millrace::splitindex
