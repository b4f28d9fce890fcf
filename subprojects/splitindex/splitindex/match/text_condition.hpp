#pragma once

#include <cstdint>
#include <functional>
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

/// Judges an entry of prose by its codes.
using CodedTest = std::function<bool(std::string_view)>;

/// What a column's dictionary says of a condition.
struct EntrySelection {
  explicit EntrySelection(const ColumnReader& column)
      : certain(column.head().dictionary.size()), possible(certain), unread(certain) {}

  /// Makes possible all entries that are in neither of the other sets, if the column has variables.
  void leave_the_rest_to_variables(const ColumnReader& column) {
    if (!column.head().filter.empty()) {
      possible = OrdinalSet::all(column.head().dictionary.size());
      possible.remove(certain);
      possible.remove(unread);
    }
  }

  OrdinalSet certain;    ///< Every value with one of these entries matches.
  OrdinalSet possible;   ///< With one of these templates, it depends on the variables.
  OrdinalSet unread;     ///< Values with these may match whatever their variables, and are read to tell.
  CodedTest coded_test;  ///< If set, it stands in for the condition on unread entries of prose.

  // Each of these, unless it is empty, narrows down the possible values:
  std::vector<std::vector<std::uint64_t>> variable_hashes;  ///< A match has all the variables of one of these lists.
  std::vector<std::string> needles;                         ///< Its stored variables hold one of these, in some case.
};

/// A test of strings, and of dates as they were spelled. Not thread-safe.
class TextCondition {
 public:
  virtual ~TextCondition() = default;

  virtual bool matches(std::string_view text) = 0;
  /// For a column with a sorted dictionary.
  virtual EntrySelection select(ColumnReader& strings) = 0;
  /// Leaves every entry unread, unless the condition knows of words that a match must have.
  virtual EntrySelection select_prose(ColumnReader& prose) {
    EntrySelection selection(prose);
    selection.unread = OrdinalSet::all(prose.dictionary().size());
    return selection;
  }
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
