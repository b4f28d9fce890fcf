#pragma once

// The query tree that every front end builds. Each leaf asks about values of one type, so a front end that does not
// know a field's type joins several leaves with `should`; a leaf over a type that a split lacks costs nothing.
//
// A field is a dotted path. `name.keyword` also means `name`. A document matches a leaf if any of its values does.
//
// Where hits are sorted by score, `Phrase`, `TextEquals` and `BooleanEquals` score by BM25 (see `relevance.hpp`), and
// every other leaf scores 1.

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "splitindex/document/value.hpp"

namespace millrace::splitindex {

/// Stands for all fields in a leaf. It is not valid UTF-8, so no real field has this name.
inline constexpr std::string_view every_field = "\xFF";

template <class T>
struct Bound {
  T value;
  bool inclusive = true;
};

template <class T>
struct Interval {
  std::optional<Bound<T>> lower;
  std::optional<Bound<T>> upper;

  static Interval only(const T& value) { return {Bound<T>{value}, Bound<T>{value}}; }

  template <class U>
  [[nodiscard]] bool starts_after(const U& value) const {
    return lower && (lower->inclusive ? value < lower->value : value <= lower->value);
  }

  template <class U>
  [[nodiscard]] bool ends_before(const U& value) const {
    return upper && (upper->inclusive ? value > upper->value : value >= upper->value);
  }

  template <class U>
  [[nodiscard]] bool contains(const U& value) const {
    return !starts_after(value) && !ends_before(value);
  }
};

struct Query;

struct MatchAll {};

struct MatchNone {};

/// With no clauses and a minimum of zero, it matches everything. Its score is that of the best of the matching `must`
/// and `should` clauses, plus those of the others times `tie_breaker`.
template <class Clause>  // So that the default of `filter` can wait until `Query` is complete.
struct BooleanOf {
  std::vector<Clause> must;
  std::vector<Clause> must_not;
  std::vector<Clause> should;
  std::uint32_t minimum_should_match = 0;
  std::vector<Clause> filter = {};  ///< Like `must`, but adds nothing to the score.
  float tie_breaker = 1;
};

using Boolean = BooleanOf<Query>;

/// The document has one of these as its `_id`: the sender's own, or else the generated one.
struct Ids {
  std::vector<std::string> ids;
};

/// The document's place in its log is from `first` up to, and not including, `end`.
struct IdRange {
  DocumentId first;
  DocumentId end;
};

/// The field, or one inside it, has a value. Null and empty containers are not values.
struct Exists {
  std::string field;
};

struct BooleanEquals {
  std::string field;
  bool value = false;
};

struct NumberRange {
  std::string field;
  Interval<Number> interval;
  bool include_strings = false;  ///< Whether strings that spell a number count as that number.
};

struct NumberIn {
  std::string field;
  std::vector<Number> numbers;
};

struct DateRange {
  std::string field;
  Interval<Instant> interval;
};

// The leaves below ask about strings, and about dates as they were spelled.

struct TextEquals {
  std::string field;
  std::string text;
};

struct TextIn {
  std::string field;
  std::vector<std::string> texts;
};

/// Any test. It is tried on each distinct string, or where strings hardly repeat on each one; never on a date.
struct TextTest {
  std::string field;
  std::function<bool(std::string_view)> passes;  ///< Thread-safe.
  std::string prefix = {};                       ///< What all that pass start with.
};

/// Compares bytes.
struct TextRange {
  std::string field;
  Interval<std::string> interval;
};

struct TextPattern {
  enum class Syntax : std::uint8_t {
    prefix,
    wildcard,  ///< `*` is any run of characters, `?` any one, and a backslash makes the next one plain.
    regexp,    ///< RE2's, anchored at both ends.
  };
  enum class Scope : std::uint8_t {
    whole_value,
    any_word,  ///< Words are in lower case.
  };

  std::string field;
  Syntax syntax = Syntax::prefix;
  std::string pattern;
  Scope scope = Scope::whole_value;
  bool case_insensitive = false;
};

/// Few enough characters must be added, dropped or changed to give `text`.
struct Fuzzy {
  std::string field;
  std::string text;
  TextPattern::Scope scope = TextPattern::Scope::whole_value;
  std::uint32_t max_edits = 2;
  std::uint32_t prefix_length = 0;  ///< So many characters at the start take no edit.
  bool transpositions = true;       ///< Whether swapping two neighbours is one edit.
};

/// These words, in this order, with no other between them. They come from `words_of`; none matches nothing.
struct Phrase {
  std::string field;
  std::vector<std::string> words;
  std::uint32_t slop = 0;       ///< How far apart the words' displacements may be, as in Lucene: a swap takes two.
  bool last_is_prefix = false;  ///< Whether the last word need only start a word.
  float average_length = 0;     ///< Of the field, in words. With zero, length does not bear on the score.
};

struct Query {
  std::variant<MatchAll, MatchNone, Boolean, Exists, BooleanEquals, NumberRange, DateRange, TextEquals, TextRange,
               TextPattern, Phrase, Ids, IdRange, NumberIn, TextIn, TextTest, Fuzzy>
      node;
  float boost = 1;  ///< Multiplies the score.
};

/// The words of a text, in lower case. A word is a run of Unicode letters, marks and digits, or one CJK character.
std::vector<std::string> words_of(std::string_view text);

}  // namespace millrace::splitindex
