#include <absl/strings/str_cat.h>

#include <algorithm>
#include <charconv>
#include <vector>

#include "splitindex/file/inspection.hpp"
#include "splitindex/rank/sort_field.hpp"

namespace millrace::splitindex {
namespace {

constexpr std::size_t half_digits = 16;

/// A document's rank is the number of smaller ids in its split.
class IdField final : public SortField {
 public:
  IdField(const SortKey& key, SplitReader& split) : descending_(key.descending), split_(split) {
    for (const auto& [first, end] : id_ranges(*split.loader().split())) {
      runs_.push_back({first, end.sequence - first.sequence});
    }
    std::ranges::sort(runs_, {}, &Run::first);
    for (std::size_t run = 1; run < runs_.size(); ++run) {
      runs_[run].before = runs_[run - 1].before + runs_[run - 1].size;
    }
  }

  [[nodiscard]] bool is_exact() const override { return true; }

  [[nodiscard]] RankRange ranks_in(std::uint32_t block) const override {
    const auto [least, greatest] = split_.layout().ids_in(block);
    const auto [best, worst] = std::minmax({place_of_id(least).rank, place_of_id(greatest).rank});
    return {best, worst};
  }

  RankPlace place_of(const std::optional<Value>& value) override {
    const std::string* text = value ? std::get_if<std::string>(&*value) : nullptr;
    DocumentId id;
    if (text != nullptr && text->size() == 2 * half_digits) {
      std::from_chars(text->data(), text->data() + half_digits, id.origin, 16);
      std::from_chars(text->data() + half_digits, text->data() + text->size(), id.sequence, 16);
    }
    return place_of_id(id);
  }

  void rank(const Selection& selection, Rank* ranks) override {
    for (std::uint32_t item = 0; item < selection.size; ++item) {
      ranks[item] = place_of_id(id_of(selection.block, selection.row_at(item))).rank;
    }
  }

  std::optional<Value> value_of(std::uint32_t block, Row row) override {
    const DocumentId id = id_of(block, row);
    return absl::StrCat(absl::Hex(id.origin, absl::kZeroPad16), absl::Hex(id.sequence, absl::kZeroPad16));
  }

  void wish(std::uint32_t /*block*/) override {}

 private:
  struct Run {
    DocumentId first;
    std::uint64_t size = 0;
    std::uint64_t before = 0;
  };

  [[nodiscard]] DocumentId id_of(std::uint32_t block, std::uint32_t row) const {
    return split_.layout().id_of(split_.layout().block_starts[block] + row);
  }

  [[nodiscard]] RankPlace place_of_id(DocumentId id) const {
    const auto next = std::ranges::upper_bound(runs_, id, {}, &Run::first);
    const Run run = next == runs_.begin() ? Run{} : next[-1];
    const bool is_here = id.origin == run.first.origin && id.sequence - run.first.sequence < run.size;
    const auto smaller = static_cast<Rank>(run.before + (is_here ? id.sequence - run.first.sequence : run.size));
    return {descending_ ? (is_here ? 0 : 1) - smaller : smaller, is_here};
  }

  bool descending_;
  SplitReader& split_;
  std::vector<Run> runs_;  ///< In the order of their ids.
};

}  // namespace

std::unique_ptr<SortField> make_id_field(const SortKey& key, SplitReader& split) {
  return std::make_unique<IdField>(key, split);
}

}  // namespace millrace::splitindex
