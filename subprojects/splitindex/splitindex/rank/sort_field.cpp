#include "splitindex/rank/sort_field.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "base/overloaded.hpp"
#include "splitindex/match/column_matcher.hpp"
#include "splitindex/text/address.hpp"

namespace millrace::splitindex {
namespace {

constexpr Key top_bit = least_key;

/// A key that never falls as values of any type rise: two bits for the type, then the start of the value.
Key coarse_key(const ValueView& value, bool by_address = false) {
  const auto within_type = Overloaded{
      [](bool truth) { return truth ? greatest_key : least_key; },
      [](Number number) { return key_of_double(static_cast<double>(number)); },
      [](Instant instant) { return instant.nanoseconds; },
      [by_address](std::string_view text) {
        std::uint64_t start = 0;
        text.copy(reinterpret_cast<char*>(&start), sizeof start);
        return static_cast<Key>(by_address ? coarse_address(text) : __builtin_bswap64(start)) ^ top_bit;
      },
  };
  const auto bits = static_cast<std::uint64_t>(std::visit(within_type, value) ^ top_bit);
  return static_cast<Key>(std::uint64_t{value.index()} << 62 | bits >> 2) ^ top_bit;
}

/// A field with one column, whose keys sort as its values do, ranks by those. Any other ranks by coarse keys.
class ColumnSortField final : public SortField {
 public:
  ColumnSortField(const SortKey& key, SplitReader& split)
      : key_(key),
        columns_(split.columns_of(key.field)),
        missing_(key.missing_first ? least_key : greatest_key),
        is_exact_(
            columns_.size() <= 1 && !key.by_address && std::ranges::all_of(columns_, [](const ColumnReader* column) {
              return column->has_keys() && column->head().least > least_key && column->head().greatest < greatest_key;
            })) {
    for (ColumnReader* column : columns_) {
      column->wish_shared();
    }
  }

  [[nodiscard]] bool is_exact() const override { return is_exact_; }

  [[nodiscard]] RankRange ranks_in(std::uint32_t block) const override {
    RankRange ranks{greatest_key, least_key};
    const auto include = [&](Rank rank) { ranks = {std::min(ranks.best, rank), std::max(ranks.worst, rank)}; };
    bool is_covered = false;
    for (const ColumnReader* column : columns_) {
      if (const BlockEntry* entry = column->head().find(block)) {
        const KeyRange keys = keys_in(column->type(), *entry);
        include(rank_of(keys.least));
        include(rank_of(keys.greatest));
        is_covered = is_covered || entry->covers_block;
      }
    }
    if (!is_covered) {
      include(missing_);
    }
    return ranks;
  }

  RankPlace place_of(const std::optional<Value>& value) override {
    if (!value) {
      return {missing_};
    }
    const ValueView wanted = view_of(*value);
    if (!is_exact_) {
      return {rank_of(coarse_key(wanted, key_.by_address))};
    }
    if (columns_.empty()) {
      return {0, false};
    }
    ColumnReader& column = *columns_.front();
    const auto [best, worst] = std::minmax({rank_of(column.head().least), rank_of(column.head().greatest)});
    const std::optional<Rank> rank =
        first_where(best, worst, [&](Rank each) { return !comes_first(column.value_of(rank_of(each)), wanted); });
    return {rank.value_or(worst + 1), rank && column.value_of(rank_of(*rank)) == wanted};
  }

  void rank(const Selection& selection, Rank* ranks) override {
    if (is_exact_ && !columns_.empty()) {
      if (const BlockEntry* entry = columns_.front()->head().find(selection.block); entry && entry->is_dense()) {
        std::ranges::transform(picker_.keys(picker_.pick(*columns_.front(), *entry, selection)), ranks,
                               [&](Key key) { return rank_of(key); });
        return;
      }
    }
    Rank* by_row = by_row_.with_room(max_block_rows);
    RowSet has_value;
    picker_.for_each(columns_, selection, [&](const Picked& values) {
      const std::span<const Key> keys = is_exact_ ? picker_.keys(values) : std::span<const Key>();
      for (std::uint32_t item = 0; item < values.size(); ++item) {
        const Rank value_rank =
            rank_of(is_exact_ ? keys[item]
                              : coarse_key(values.column.value(values.entry, values.index_at(item)), key_.by_address));
        const std::uint32_t row = values.items.row_at(item);
        by_row[row] = has_value.has(row) ? std::min(by_row[row], value_rank) : value_rank;
        has_value.add(row);
      }
    });
    for (std::uint32_t item = 0; item < selection.size; ++item) {
      ranks[item] = has_value.has(selection.row_at(item)) ? by_row[selection.row_at(item)] : missing_;
    }
  }

  void drop_worse_than(Rank rank, std::uint32_t block, RowSet& rows) override {
    if (!is_exact_ || columns_.empty()) {
      return;
    }
    const BlockEntry* entry = columns_.front()->head().find(block);
    if (missing_ > rank || (entry != nullptr && entry->covers_block)) {
      const KeyRange keys = key_.descending ? KeyRange{rank_of(rank), greatest_key} : KeyRange{least_key, rank};
      match_keys(*columns_.front(), keys)->filter(block, rows);
    }
  }

  std::optional<Value> value_of(std::uint32_t block, Row row) override {
    std::optional<Value> best;
    for (ColumnReader* column : columns_) {
      if (const BlockEntry* entry = column->head().find(block)) {
        for (auto [index, end] = column->block(*entry).values_of(row); index < end; ++index) {
          if (const ValueView value = column->value(*entry, index); !best || comes_first(value, view_of(*best))) {
            best = to_value(value);
          }
        }
      }
    }
    return best;
  }

  void wish(std::uint32_t block) override {
    for (ColumnReader* column : columns_) {
      if (const BlockEntry* entry = column->head().find(block)) {
        column->wish(*entry);
      }
    }
  }

 private:
  /// It is its own inverse.
  [[nodiscard]] Rank rank_of(Key key) const { return key_.descending ? ~key : key; }

  [[nodiscard]] bool comes_first(const ValueView& left, const ValueView& right) const {
    return key_.descending ? precedes(right, left, key_.by_address) : precedes(left, right, key_.by_address);
  }

  [[nodiscard]] KeyRange keys_in(ColumnType type, const BlockEntry& entry) const {
    if (is_exact_) {
      return {entry.least, entry.greatest};
    }
    if (type == ColumnType::string) {
      return {coarse_key(std::string_view()), greatest_key};
    }
    return {coarse_key(value_of_key(type, entry.least)), coarse_key(value_of_key(type, entry.greatest))};
  }

  const SortKey& key_;
  Columns columns_;
  Rank missing_;
  bool is_exact_;
  ValuePicker picker_;
  Scratch<Rank> by_row_;
};

}  // namespace

std::unique_ptr<SortField> make_sort_field(const SortKey& key, SplitReader& split) {
  return std::make_unique<ColumnSortField>(key, split);
}

}  // namespace millrace::splitindex
