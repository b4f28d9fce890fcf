#pragma once

// What each question means on each kind of field. A field may hold any type, so a question is put to each type that its
// text can be read as.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "query/context.hpp"
#include "query/json.hpp"
#include "query/language/regexp.hpp"

#include "query/time/date_math.hpp"
#include "splitindex/query/query.hpp"

namespace millrace::query {

inline constexpr std::size_t max_terms = 65'536;

using PatternSyntax = splitindex::TextPattern::Syntax;

/// How far a word may be from the one that is asked for.
struct Fuzziness {
  /// A word of at least this many characters may have one edit, or two.
  std::size_t one_edit_from = 3;
  std::size_t two_edits_from = 6;
  std::uint32_t prefix_length = 0;
  bool transpositions = true;

  /// Reads `0`, `1`, `2`, `AUTO` or `AUTO:3,6`.
  static Result<Fuzziness> parse(std::string_view text);
};

/// A question about the words of a text.
struct TextMatch {
  enum class Order : std::uint8_t { any_word, every_word, phrase };

  Order order = Order::any_word;
  bool last_is_prefix = false;
  std::string minimum_should_match{};  ///< For `any_word`.
  std::uint32_t slop = 0;              ///< For `phrase`.
  std::optional<Fuzziness> fuzziness{};
  bool all_if_wordless = false;
};

Result<splitindex::Query> exists(const Field& field);

/// The whole value is `text`, or on a text field, one of the words is.
Result<splitindex::Query> equals(const Field& field, const std::string& text, bool case_insensitive = false);

/// It `equals` any of the texts.
Result<splitindex::Query> among(const Field& field, std::vector<std::string> texts, Context& context);

/// It `equals` the text, give or take some edits.
Result<splitindex::Query> resembles(const Field& field, const std::string& text, const Fuzziness& fuzziness);

/// The words of `text` occur as `how` says, or the value is the one that `text` spells.
Result<splitindex::Query> matches(const Field& field, const std::string& text, const TextMatch& how);

/// The pattern fits the whole value, or on a text field, one of the words.
Result<splitindex::Query> fits(const Field& field, PatternSyntax syntax, const std::string& pattern,
                               bool case_insensitive = false);

/// The pattern fits the whole value, or in any letter case, one of the words.
Result<splitindex::Query> fits_value_or_word(const Field& field, PatternSyntax syntax, const std::string& pattern);

/// Bounds are scalars. Numbers and dates compare with both, as milliseconds since 1970; addresses compare as such, and
/// other bounds as text. A bound that is plainly meant as a date, and is none, is an error.
Result<splitindex::Query> within(const Field& field, const splitindex::Interval<const Json*>& bounds,
                                 const DateDialect& dates);

/// The same questions, for a field that a mapping gives a meaning of its own. Thread-safe.
class Answers {
 public:
  using Answer = Result<splitindex::Query>;

  virtual ~Answers() = default;

  [[nodiscard]] virtual Answer equals(const std::string& text, bool case_insensitive) const = 0;
  [[nodiscard]] virtual Answer among(std::vector<std::string> texts, Context& context) const = 0;
  [[nodiscard]] virtual Answer resembles(const std::string& text, const Fuzziness& fuzziness) const = 0;
  [[nodiscard]] virtual Answer matches(const std::string& text, const TextMatch& how) const = 0;
  [[nodiscard]] virtual Answer fits(PatternSyntax syntax, const std::string& pattern, bool case_insensitive) const = 0;
  [[nodiscard]] virtual Answer fits_value_or_word(PatternSyntax syntax, const std::string& pattern) const = 0;
  [[nodiscard]] virtual Answer within(const splitindex::Interval<const Json*>& bounds,
                                      const DateDialect& dates) const = 0;

  /// How aggregations write its dates; null for the standard way.
  [[nodiscard]] virtual std::shared_ptr<const DateFormat> date_format() const = 0;
};

}  // namespace millrace::query
