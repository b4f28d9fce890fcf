#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/file/column_reader.hpp"
#include "splitindex/match/matcher.hpp"
#include "splitindex/match/ordinal_set.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::splitindex {

/// What a column's dictionary says of a condition.
struct EntrySelection {
  explicit EntrySelection(const ColumnReader& column)
      : certain(column.head().dictionary.size()), possible(column.head().dictionary.size()) {}

  OrdinalSet certain;   ///< Every value with one of these entries matches.
  OrdinalSet possible;  ///< With one of these templates, it depends on the variables.

  // Each of these, unless it is empty, narrows down the possible values:
  std::vector<std::vector<std::uint64_t>> variable_hashes;  ///< A match has all the variables of one of these lists.
  std::vector<std::string> needles;                         ///< Its stored variables hold one of these, in some case.
};

/// A test of strings, and of dates as they were spelled. Not thread-safe.
class TextCondition {
 public:
  virtual ~TextCondition() = default;

  virtual bool matches(std::string_view text) = 0;
  virtual EntrySelection select(ColumnReader& strings) = 0;
  /// Where the dates lie that could match, if any can.
  [[nodiscard]] virtual std::optional<KeyRange> dates() const = 0;
};

using ConditionPointer = std::shared_ptr<TextCondition>;

// A condition refers to what it is made from.
ConditionPointer equals_any(std::span<const std::string> texts);
ConditionPointer in_range(const Interval<std::string>& interval);
ConditionPointer spells_number_in(const Interval<Number>& interval);
ConditionPointer fits_pattern(const TextPattern& pattern);
ConditionPointer passes_test(const TextTest& test);
ConditionPointer is_near(const Fuzzy& fuzzy);
ConditionPointer has_phrase(const Phrase& phrase);

/// Matches nothing in a column that holds neither strings nor dates.
MatcherPointer match_text(ColumnReader& column, const ConditionPointer& condition);

}  // namespace millrace::splitindex
