#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "base/result.hpp"
#include "splitindex/file/split_file.hpp"

namespace millrace::splitindex {

class PageCache;
class SplitContents;

/// Holds the checked and decoded pages of any number of splits, up to a size.
std::shared_ptr<PageCache> make_page_cache(std::size_t capacity_bytes);

/// An open split. Immutable and thread-safe.
class Split {
 public:
  /// `footer` is the range `SplitSummary::footer` of the file. `name` appears in errors. A split that is opened only
  /// to be merged needs no cache.
  static Result<std::shared_ptr<const Split>> open(std::string name, std::string footer,
                                                   std::shared_ptr<const SplitFile> file,
                                                   std::shared_ptr<PageCache> cache);

  /// Opens a split that is all in memory.
  static Result<std::shared_ptr<const Split>> open(std::string name, std::shared_ptr<const std::string> bytes,
                                                   std::shared_ptr<PageCache> cache);

  explicit Split(std::shared_ptr<const SplitContents> contents) : contents_(std::move(contents)) {}

  [[nodiscard]] const std::string& name() const;
  [[nodiscard]] std::uint64_t document_count() const;
  [[nodiscard]] const std::string& annotation() const;
  /// About how much memory it holds, apart from the file and the cache.
  [[nodiscard]] std::size_t memory_bytes() const;

  [[nodiscard]] const SplitContents& contents() const { return *contents_; }

 private:
  std::shared_ptr<const SplitContents> contents_;
};

}  // namespace millrace::splitindex
