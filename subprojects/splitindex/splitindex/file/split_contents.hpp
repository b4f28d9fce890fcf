#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/codec/column_head.hpp"
#include "splitindex/codec/footer.hpp"
#include "splitindex/file/page_cache.hpp"
#include "splitindex/file/split_file.hpp"

namespace millrace::splitindex {

/// What the footer says of a split. A column's head is decoded when it is first asked for. Thread-safe.
class SplitContents {
 public:
  SplitContents(std::string name, std::string footer, std::shared_ptr<const SplitFile> file,
                std::shared_ptr<PageCache> cache);
  SplitContents(const SplitContents&) = delete;
  SplitContents& operator=(const SplitContents&) = delete;
  ~SplitContents();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] const Footer& footer() const { return footer_; }
  [[nodiscard]] const RowLayout& layout() const { return footer_.layout; }
  [[nodiscard]] const SplitFile& file() const { return *file_; }
  /// May be null.
  [[nodiscard]] PageCache* cache() const { return cache_.get(); }
  [[nodiscard]] std::size_t memory_bytes() const;

  /// The columns whose paths are from `first` up to, and not including, `end`.
  [[nodiscard]] std::span<const FooterColumn> columns_between(std::string_view first, std::string_view end) const;
  [[nodiscard]] std::span<const FooterColumn> columns_at(std::string_view path) const;

  /// `column` is one of the footer's.
  [[nodiscard]] const ColumnHead& head(const FooterColumn& column) const;

 private:
  std::string name_;
  std::string footer_bytes_;
  Footer footer_;
  std::shared_ptr<const SplitFile> file_;
  std::shared_ptr<PageCache> cache_;
  mutable std::vector<std::atomic<const ColumnHead*>> heads_;  ///< Owned.
};

}  // namespace millrace::splitindex
