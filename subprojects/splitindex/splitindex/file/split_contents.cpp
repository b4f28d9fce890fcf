#include "splitindex/file/split_contents.hpp"

#include <algorithm>
#include <utility>

namespace millrace::splitindex {
namespace {

std::string_view path_of(const FooterColumn& column) {
  return column.name.path;
}

}  // namespace

SplitContents::SplitContents(std::string name, std::string footer, std::shared_ptr<const SplitFile> file,
                             std::shared_ptr<PageCache> cache)
    : name_(std::move(name)),
      footer_bytes_(std::move(footer)),
      footer_(decode_footer(footer_bytes_)),
      file_(std::move(file)),
      cache_(std::move(cache)),
      heads_(footer_.columns.size()) {}

SplitContents::~SplitContents() {
  if (cache_) {
    cache_->forget(this);
  }
  for (const auto& head : heads_) {
    delete head.load();
  }
}

std::size_t SplitContents::memory_bytes() const {
  constexpr std::size_t growth_when_decoded = 4;
  std::size_t bytes = footer_bytes_.size();
  for (const FooterColumn& column : footer_.columns) {
    bytes += sizeof column + (column.head.size() * growth_when_decoded);
  }
  return bytes;
}

std::span<const FooterColumn> SplitContents::columns_between(std::string_view first, std::string_view end) const {
  return {std::ranges::lower_bound(footer_.columns, first, {}, path_of),
          std::ranges::lower_bound(footer_.columns, end, {}, path_of)};
}

std::span<const FooterColumn> SplitContents::columns_at(std::string_view path) const {
  const auto found = std::ranges::equal_range(footer_.columns, path, {}, path_of);
  return {found.begin(), found.end()};
}

const ColumnHead& SplitContents::head(const FooterColumn& column) const {
  std::atomic<const ColumnHead*>& slot = heads_[&column - footer_.columns.data()];
  const ColumnHead* known = slot.load();
  if (known != nullptr) {
    return *known;
  }
  auto decoded = std::make_unique<ColumnHead>(decode_head(column.name, column.head.bytes(), layout().block_starts));
  return slot.compare_exchange_strong(known, decoded.get()) ? *decoded.release() : *known;
}

}  // namespace millrace::splitindex
