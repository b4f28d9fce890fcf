#pragma once

// Code that reads pages is written as if they were all at hand. One that is not is noted, and `PageMissing` unwinds to
// the nearest `carry_on`, from where the work goes on to find what else it lacks. Its results are then thrown away, and
// it starts again once the pages have come. So a cold search waits for storage once for each level of its needs.

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/bytes.hpp"
#include "splitindex/document/byte_buffer.hpp"
#include "splitindex/file/split.hpp"
#include "splitindex/file/split_contents.hpp"

namespace millrace::splitindex {

struct PageMissing {};

/// Gets the pages of one split for one task. Not thread-safe.
class PageLoader {
 public:
  explicit PageLoader(std::shared_ptr<const Split> split) : split_(std::move(split)) {}

  [[nodiscard]] const std::shared_ptr<const Split>& split() const { return split_; }
  [[nodiscard]] const SplitContents& contents() const { return split_->contents(); }

  /// What a page holds, checked. It is valid until the next read.
  std::string_view read(ByteRange page);

  /// The page as `Page(bytes, arguments...)`, from the cache if it is there.
  template <class Page, class... Arguments>
  std::shared_ptr<const Page> load(ByteRange page, const Arguments&... arguments) {
    return keep<Page>(page, [&] { return std::make_shared<const Page>(read(page), arguments...); });
  }

  /// What the cache has for a place in the file, or else what `make` gives, which it has from then on.
  template <class Page, class Make>
  std::shared_ptr<const Page> keep(ByteRange place, Make make) {
    if (PageCache::Page found = cached(place); found.decoded && *found.type == typeid(Page)) {
      pages_at_hand_ += supplied(place).empty() ? 1 : 0;
      return std::static_pointer_cast<const Page>(std::move(found.decoded));
    }
    std::shared_ptr<const Page> made = make();
    if (PageCache* cache = contents().cache()) {
      cache->insert({&contents(), place.offset}, {made, &typeid(Page)}, made->memory_bytes());
    }
    return made;
  }

  /// Runs `work`, and tells whether it had all its pages.
  template <class Work>
  bool carry_on(Work&& work) {
    const std::size_t misses_before = missing_.size();
    try {
      std::forward<Work>(work)();
    } catch (const PageMissing&) {
      return false;
    }
    return missing_.size() == misses_before;
  }

  [[nodiscard]] bool has_missed() const { return !missing_.empty(); }
  /// How often the task has had to wait so far.
  [[nodiscard]] unsigned round() const { return round_; }

  /// How many pages this attempt has had from the cache or from the file, and so not from `supply`.
  [[nodiscard]] std::uint64_t pages_at_hand() const { return pages_at_hand_; }

  /// Asks for a page to be read along with the missing ones, if there are any.
  void wish(ByteRange page) {
    if (wanted_.empty() || wanted_.back() != page) {
      wanted_.push_back(page);
    }
  }

  /// Ends an attempt: gives the ranges to read, with near ones joined, or none if no page was missing.
  std::vector<ByteRange> take_wanted();

  void supply(ByteRange range, std::string bytes);

 private:
  [[nodiscard]] PageCache::Page cached(ByteRange page) const;
  /// Empty if it has not been supplied.
  [[nodiscard]] std::string_view supplied(ByteRange page) const;

  std::shared_ptr<const Split> split_;
  ByteBuffer buffer_;
  std::map<std::uint64_t, std::string> supplied_;  ///< By offset. No two overlap.
  std::vector<ByteRange> missing_;
  std::vector<ByteRange> wanted_;
  unsigned round_ = 0;
  std::uint64_t pages_at_hand_ = 0;
};

}  // namespace millrace::splitindex
