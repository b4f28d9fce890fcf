#include "splitindex/collect/spelled_numbers.hpp"

#include <cmath>

#include "splitindex/collect/selection.hpp"

namespace millrace::splitindex {

Picked SpelledNumbers::among(const Picked& strings) {
  rows_.clear();
  owners_.clear();
  indexes_.clear();
  numbers_.clear();
  for (std::uint32_t item = 0; item < strings.size(); ++item) {
    if (const double number = number_at(strings, strings.index_at(item)); std::isfinite(number)) {
      rows_.push_back(strings.items.row_at(item));
      owners_.push_back(strings.items.owners[item]);
      indexes_.push_back(strings.index_at(item));
      numbers_.push_back(number);
    }
  }
  Picked kept{strings.column, strings.entry, strings.items, indexes_.data()};
  kept.items.size = static_cast<std::uint32_t>(rows_.size());
  kept.items.rows = rows_.data();
  kept.items.set = nullptr;
  if (kept.items.owners.each != nullptr) {
    kept.items.owners.each = owners_.data();
  }
  return kept;
}

double SpelledNumbers::number_at(const Picked& strings, std::uint32_t index) {
  ColumnReader& column = strings.column;
  const auto parse = [&] {
    return static_cast<double>(parse_number(column.text(strings.entry, index)).value_or(INFINITY));
  };
  if (remembered_ == nullptr && column.has_whole_strings()) {
    remembered_ = &column;
    by_ordinal_.assign(column.dictionary().size(), NAN);
  }
  if (&column != remembered_) {
    return parse();
  }
  double& known = by_ordinal_[column.block(strings.entry).codes[index]];
  if (std::isnan(known)) {
    known = parse();
  }
  return known;
}

}  // namespace millrace::splitindex
