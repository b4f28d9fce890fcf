#include "splitindex/file/page_loader.hpp"

#include <algorithm>
#include <utility>

#include "splitindex/failure.hpp"

namespace millrace::splitindex {
namespace {

constexpr std::uint64_t widest_gap_read = 64 << 10;  // Reading this much in vain costs less than a request does.
constexpr std::uint64_t largest_joined_read = 8 << 20;

}  // namespace

PageCache::Page PageLoader::cached(ByteRange page) const {
  PageCache* cache = contents().cache();
  return cache == nullptr ? PageCache::Page{} : cache->find({&contents(), page.offset});
}

std::string_view PageLoader::supplied(ByteRange page) const {
  const auto after = supplied_.upper_bound(page.offset);
  if (after == supplied_.begin()) {
    return {};
  }
  const auto& [offset, bytes] = *std::prev(after);
  return page.end() <= offset + bytes.size() ? std::string_view(bytes).substr(page.offset - offset, page.size) : "";
}

std::string_view PageLoader::read(ByteRange page) {
  expect_intact(page.size >= page_checksum_bytes && page.end() > page.offset, "a page is cut short");
  if (const std::string_view bytes = supplied(page); !bytes.empty()) {
    return checked_contents(bytes, page.offset);
  }
  buffer_.clear();
  if (!value_or_throw(contents().file().try_read(page, buffer_.extend(page.size)))) {
    missing_.push_back(page);
    throw PageMissing{};
  }
  ++pages_at_hand_;
  return checked_contents(buffer_.view(), page.offset);
}

std::vector<ByteRange> PageLoader::take_wanted() {
  std::vector<ByteRange> pages = std::exchange(wanted_, {});
  if (missing_.empty()) {
    return {};
  }
  ++round_;
  pages_at_hand_ = 0;
  std::erase_if(pages, [&](ByteRange page) { return !supplied(page).empty() || cached(page).decoded; });
  pages.insert(pages.end(), missing_.begin(), missing_.end());
  missing_.clear();
  std::ranges::sort(pages);

  const auto is_worth_joining = [&](ByteRange range, ByteRange page) {
    const auto next_supplied = supplied_.lower_bound(range.end());
    return page.offset <= range.end() + widest_gap_read && page.end() - range.offset <= largest_joined_read &&
           (next_supplied == supplied_.end() || next_supplied->first >= page.offset);
  };
  std::vector<ByteRange> ranges{pages.front()};
  for (const ByteRange page : pages) {
    ByteRange& last = ranges.back();
    if (page.offset < last.end() || is_worth_joining(last, page)) {
      last.size = std::max(last.end(), page.end()) - last.offset;
    } else {
      ranges.push_back(page);
    }
  }
  return ranges;
}

void PageLoader::supply(ByteRange range, std::string bytes) {
  bytes.resize(range.size);  // A short read fails the checksum, and so is not asked for again.
  supplied_.erase(supplied_.lower_bound(range.offset), supplied_.lower_bound(range.end()));
  supplied_[range.offset] = std::move(bytes);
}

}  // namespace millrace::splitindex
