#include <algorithm>
#include <array>
#include <utility>

#include "splitindex/codec/variable_filter.hpp"
#include "splitindex/match/column_matcher.hpp"
#include "splitindex/match/text_condition.hpp"

namespace millrace::splitindex {
namespace {

/// For each of a column's blocks, whether it may have all the variables of one of the lists.
std::vector<bool> blocks_with_variables(ColumnReader& column, std::span<const std::vector<std::uint64_t>> lists) {
  const ColumnHead& head = column.head();
  std::array<std::shared_ptr<const FilterPage>, filter_part_count> pages;
  for (const std::vector<std::uint64_t>& hashes : lists) {
    for (const std::uint64_t hash : hashes) {
      column.loader().wish(head.filter[filter_part_of(hash)]);
    }
  }
  std::vector<bool> blocks;
  for (const BlockEntry& entry : head.blocks) {
    const auto may_hold = [&](std::uint64_t hash) {
      std::shared_ptr<const FilterPage>& page = pages.at(filter_part_of(hash));
      if (!page) {
        page = column.loader().load<FilterPage>(head.filter[filter_part_of(hash)]);
      }
      return filter_part_may_hold(page->part_of(entry), hash);
    };
    const auto may_hold_all = [&](const auto& hashes) { return std::ranges::all_of(hashes, may_hold); };
    blocks.push_back(!entry.variables.empty() && (lists.empty() || std::ranges::any_of(lists, may_hold_all)));
  }
  return blocks;
}

class StringMatcher final : public ColumnMatcher {
 public:
  StringMatcher(ColumnReader& column, ConditionPointer condition, EntrySelection entries)
      : ColumnMatcher(column),
        condition_(std::move(condition)),
        certain_(std::move(entries.certain), column.head()),
        possible_(std::move(entries.possible), column.head()),
        unread_(std::move(entries.unread), column.head()),
        coded_test_(std::move(entries.coded_test)),
        needles_(std::move(entries.needles)) {
    if (!possible_.empty() && !column.head().filter.empty()) {
      blocks_to_confirm_ = blocks_with_variables(column, entries.variable_hashes);
    }
  }

  [[nodiscard]] bool reads_rows() const override {
    return !unread_.empty() || std::ranges::contains(blocks_to_confirm_, true);
  }
  [[nodiscard]] bool can_match() const { return !certain_.empty() || reads_rows(); }
  [[nodiscard]] bool is_countable() const override { return column_.has_counts() && !reads_rows(); }

  std::uint64_t count() override {
    std::uint64_t total = 0;
    certain_.set().for_each([&total, counts = column_.counts()](std::uint32_t ordinal) { total += counts[ordinal]; });
    return total;
  }

 private:
  [[nodiscard]] bool must_confirm(const BlockEntry& entry) const {
    return !blocks_to_confirm_.empty() && blocks_to_confirm_[&entry - column_.head().blocks.data()] &&
           possible_.judge(entry) != Verdict::none;
  }

  [[nodiscard]] Verdict judge_values(const BlockEntry& entry) const override {
    const bool must_read = must_confirm(entry) || unread_.judge(entry) != Verdict::none;
    return std::max(certain_.judge(entry), must_read ? Verdict::some : Verdict::none);
  }

  void match_values(const BlockEntry& entry, const RowSet& rows, std::span<std::uint64_t> bits) override {
    if (must_confirm(entry)) {
      column_.wish(entry);
      wish_shared();
    }
    if (certain_.judge(entry) != Verdict::none) {
      certain_.match(column_, entry, bits);
    }
    if (unread_.judge(entry) != Verdict::none) {
      read(entry, rows, bits);
    }
    if (must_confirm(entry)) {
      confirm(entry, rows, bits);
    }
  }

  void wish_shared() {
    if (!std::exchange(has_wished_shared_, true)) {
      column_.wish_shared();
    }
  }

  void read(const BlockEntry& entry, const RowSet& rows, std::span<std::uint64_t> bits) {
    if (!coded_test_) {
      wish_shared();
    }
    candidates_.resize(bits.size());
    unread_.match(column_, entry, candidates_);
    std::vector<std::uint32_t> indexes;
    for_each_bit(candidates_.data(), entry.value_count, [&](std::uint32_t index) {
      if (rows.has(entry.is_dense() ? index : column_.block(entry).row_of(index))) {
        indexes.push_back(index);
      }
    });
    DictionaryReader& entries = column_.dictionary();
    const std::uint32_t first = ordinals_of(entry).first;
    for (std::size_t place = 0; place < indexes.size(); ++place) {
      constexpr std::size_t ahead = 6;
      if (coded_test_ && place + ahead < indexes.size()) {
        entries.prefetch(first + indexes[place + ahead]);
      }
      const auto try_value = [&, index = indexes[place]] {
        const bool passes =
            coded_test_ ? coded_test_(entries.at(first + index)) : condition_->matches(column_.text(entry, index));
        bits[index / 64] |= std::uint64_t{passes} << index % 64;
      };
      if (column_.loader().has_missed() || !column_.loader().carry_on(try_value)) {
        column_.wish(entry, indexes[place]);
      }
    }
  }

  void confirm(const BlockEntry& entry, const RowSet& rows, std::span<std::uint64_t> bits) {
    const Block& block = column_.block(entry);
    auto candidates = [&, are_known = false]() mutable {
      if (!std::exchange(are_known, true)) {
        candidates_.resize(bits.size());
        possible_.match(column_, entry, candidates_);
      }
      return candidates_.data();
    };
    const auto try_value = [&](std::uint32_t index) {
      if (!has_bit(candidates(), index) || !rows.has(block.row_of(index))) {
        return;
      }
      if (column_.loader().has_missed()) {
        column_.dictionary().wish(block.codes[index]);
      } else {
        column_.loader().carry_on([&] {
          if (condition_->matches(column_.text(entry, index))) {
            set_bit(bits.data(), index);
          }
        });
      }
    };
    if (needles_.empty()) {
      for_each_bit(candidates(), block.size(), try_value);
      return;
    }
    for (const StringsEntry& page : entry.variables) {
      for (const std::string& needle : needles_) {
        column_.variables(page).for_each_holding(needle, simd::Case::ignored,
                                                 [&](std::uint32_t index) { try_value(page.first + index); });
      }
    }
  }

  ConditionPointer condition_;
  OrdinalTest certain_;
  OrdinalTest possible_;
  OrdinalTest unread_;
  CodedTest coded_test_;
  std::vector<std::string> needles_;
  std::vector<bool> blocks_to_confirm_;
  std::vector<std::uint64_t> candidates_;
  bool has_wished_shared_ = false;
};

class DateSpellingMatcher final : public ColumnMatcher {
 public:
  DateSpellingMatcher(ColumnReader& column, ConditionPointer condition, KeyRange keys)
      : ColumnMatcher(column), condition_(std::move(condition)), keys_(keys) {}

  [[nodiscard]] bool reads_rows() const override { return true; }

 private:
  [[nodiscard]] Verdict judge_values(const BlockEntry& entry) const override {
    return entry.greatest < keys_.least || entry.least > keys_.greatest ? Verdict::none : Verdict::some;
  }

  void match_values(const BlockEntry& entry, const RowSet& rows, std::span<std::uint64_t> bits) override {
    const Block& block = column_.block(entry);
    for (std::uint32_t index = 0; index < block.size(); ++index) {
      if (const Key key = block.key_at(index); rows.has(block.row_of(index)) && key >= keys_.least &&
                                               key <= keys_.greatest &&
                                               condition_->matches(column_.text(entry, index))) {
        set_bit(bits.data(), index);
      }
    }
  }

  ConditionPointer condition_;
  KeyRange keys_;
};

}  // namespace

MatcherPointer match_text(ColumnReader& column, const ConditionPointer& condition) {
  if (column.type() == ColumnType::string) {
    EntrySelection entries = column.head().is_prose() ? condition->select_prose(column) : condition->select(column);
    auto matcher = std::make_unique<StringMatcher>(column, condition, std::move(entries));
    return matcher->can_match() ? std::move(matcher) : nullptr;
  }
  if (const std::optional<KeyRange> keys = column.type() == ColumnType::date ? condition->dates() : std::nullopt) {
    return std::make_unique<DateSpellingMatcher>(column, condition, *keys);
  }
  return nullptr;
}

}  // namespace millrace::splitindex
