#include "splitindex/match/id_matcher.hpp"

#include <algorithm>
#include <utility>
#include <vector>

namespace millrace::splitindex {
namespace {

class IdMatcher final : public Matcher {
 public:
  /// The ranges rise, at both ends.
  IdMatcher(const RowLayout& layout, std::vector<IdRange> ranges) : layout_(layout), ranges_(std::move(ranges)) {}

  [[nodiscard]] Verdict judge(std::uint32_t block) const override {
    const auto [least, greatest] = layout_.ids_in(block);
    const auto range = first_ending_after(least);
    if (range == ranges_.end() || greatest < range->first) {
      return Verdict::none;
    }
    return range->first <= least && greatest < range->end ? Verdict::all : Verdict::some;
  }

  void narrow(std::uint32_t block, RowSet& rows) override {
    RowSet matches;
    rows.for_each([&](std::uint32_t row) {
      const DocumentId id = layout_.id_of(layout_.block_starts[block] + row);
      if (const auto range = first_ending_after(id); range != ranges_.end() && range->first <= id) {
        matches.add(row);
      }
    });
    rows = matches;
  }

  [[nodiscard]] bool reads_rows() const override { return true; }

 private:
  [[nodiscard]] std::vector<IdRange>::const_iterator first_ending_after(DocumentId id) const {
    return std::ranges::upper_bound(ranges_, id, {}, &IdRange::end);
  }

  const RowLayout& layout_;
  std::vector<IdRange> ranges_;
};

}  // namespace

MatcherPointer match_ids(const RowLayout& layout, std::span<const IdRange> ranges) {
  std::vector<IdRange> sorted(ranges.begin(), ranges.end());
  std::ranges::sort(sorted, {}, &IdRange::first);
  return sorted.empty() ? nullptr : std::make_unique<IdMatcher>(layout, std::move(sorted));
}

}  // namespace millrace::splitindex
