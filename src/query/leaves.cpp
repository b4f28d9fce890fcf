#include "query/leaves.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "query/address.hpp"
#include "query/glob.hpp"
#include "query/logic.hpp"
#include "splitindex/text/words.hpp"

namespace millrace::query {
namespace {

using splitindex::Bound;
using splitindex::Instant;
using splitindex::Interval;
using splitindex::Number;
using splitindex::Query;
using splitindex::TextPattern;
using Kind = Field::Kind;
using Words = std::vector<std::string>;

bool has_words(const Field& field) {
  return field.kind == Kind::dynamic || field.kind == Kind::text;
}

/// A year, or a year and month, is too slight a likeness to make a term a date.
std::optional<DateSpan> spelled_date(std::string_view text) {
  return text.size() < std::string_view("yyyy-mm-dd").size() ? std::nullopt : read_iso_date(text, {});
}

Query date_leaf(const Field& field, DateSpan date) {
  return {splitindex::DateRange{field.path,
                                {Bound<Instant>{to_instant(date.first)}, Bound<Instant>{to_instant(date.last)}}}};
}

/// The question to a type other than text and number, if the text spells a value of one.
std::optional<Query> typed_leaf(const Field& field, const std::string& text) {
  // Smaller numbers are far more often meant as numbers than as times before 1973.
  constexpr Number least_millis = 1e11;
  constexpr Number most_millis = 9e12;
  if (text == "true" || text == "false") {
    return Query{splitindex::BooleanEquals{field.path, text == "true"}};
  }
  const std::optional<Number> number = splitindex::parse_number(text);
  const auto date = number >= least_millis && number <= most_millis ? read_epoch_millis(text) : spelled_date(text);
  if (date && has_words(field)) {
    return date_leaf(field, *date);
  }
  if (const auto network = parse_network(text)) {
    return has_address(field.path, *network);
  }
  // Only an IPv6 address has more than one spelling.
  const auto address = !text.contains(':') ? std::nullopt : parse_address(text);
  return address ? std::optional(has_address(field.path, Interval<Address>::only(*address))) : std::nullopt;
}

/// Adds the questions to the types other than text.
Query or_typed(Query of_text, const Field& field, const std::string& text) {
  std::vector<Query> leaves;
  if (const std::optional<Number> number = splitindex::parse_number(text)) {
    leaves.push_back({splitindex::NumberRange{field.path, Interval<Number>::only(*number)}});
  }
  if (std::optional<Query> typed = typed_leaf(field, text)) {
    leaves.push_back(std::move(*typed));
  }
  leaves.push_back(std::move(of_text));
  return best_of(std::move(leaves));
}

/// A value that is one word has that word, so on a text field the word alone is enough to ask.
bool is_one_word_of_text(const Field& field, const std::string& text) {
  return field.kind == Kind::text && splitindex::words_of(text) == Words{text};
}

/// Any one word of such a value, such as the year of a date, would find values that are nothing like it.
bool spells_one_value(const Field& field, const std::string& text) {
  return splitindex::parse_number(text) || parse_address(text) || parse_network(text) ||
         (field.kind == Kind::dynamic && spelled_date(text));
}

Query phrase(const Field& field, Words words, std::uint32_t slop, bool last_is_prefix) {
  if (words.size() == 1 && last_is_prefix) {
    return {TextPattern{field.path, PatternSyntax::prefix, words.front(), TextPattern::Scope::any_word}};
  }
  return {splitindex::Phrase{field.path, std::move(words), slop, last_is_prefix}};
}

Result<Query> near(const Field& field, const std::string& text, const Fuzziness& fuzziness, TextPattern::Scope scope) {
  constexpr std::size_t max_length = 255;
  const std::size_t length = std::ranges::count_if(text, splitindex::starts_character);
  if (length > max_length) {
    return fail(ErrorKind::invalid_argument, "a fuzzy term is longer than the limit of {} characters", max_length);
  }
  const std::uint32_t edits = length >= fuzziness.two_edits_from ? 2 : length >= fuzziness.one_edit_from ? 1 : 0;
  return Query{splitindex::Fuzzy{field.path, text, scope, edits, fuzziness.prefix_length, fuzziness.transpositions}};
}

Result<Query> some_words(const Field& field, const Words& words, const TextMatch& how) {
  std::vector<Query> each;
  for (const std::string& word : words) {
    const bool is_prefix = how.last_is_prefix && &word == &words.back();
    each.push_back(phrase(field, {word}, 0, is_prefix));
    if (how.fuzziness && !is_prefix) {
      // The word itself scores above those that are only near it.
      each.back() = any_of({each.back(), TRY(near(field, word, *how.fuzziness, TextPattern::Scope::any_word))});
    }
  }
  // As in Elasticsearch, a lone word is a term, which has no minimum.
  if (how.order == TextMatch::Order::every_word || words.size() == 1) {
    return all_of(std::move(each));
  }
  const auto minimum =
      how.minimum_should_match.empty() ? 1 : TRY(minimum_to_match(how.minimum_should_match, words.size()));
  return at_least(std::max(minimum, 1U), std::move(each));
}

/// `word_case_insensitive` is absent if words are not asked.
Result<Query> pattern_leaves(const Field& field, TextPattern whole, std::optional<bool> word_case_insensitive) {
  if (whole.syntax != PatternSyntax::regexp && whole.pattern.size() > max_pattern_bytes) {
    return fail(ErrorKind::invalid_argument, "a pattern is longer than the limit of {} bytes", max_pattern_bytes);
  }
  if (field.kind == Kind::index_name && whole.syntax != PatternSyntax::regexp &&
      whole.pattern.find_first_of("?\\") == std::string::npos) {
    const std::string glob = whole.pattern + (whole.syntax == PatternSyntax::prefix ? "*" : "");
    return all_or_none(fits_glob(whole.case_insensitive ? absl::AsciiStrToLower(glob) : glob, field.path));
  }
  if (field.kind == Kind::index_name || field.kind == Kind::id) {
    return fail(ErrorKind::unsupported, "the pattern [{}] is not supported on [_id] or [_index]", whole.pattern);
  }
  if (!word_case_insensitive) {
    return Query{std::move(whole)};
  }
  TextPattern word = whole;
  word.scope = TextPattern::Scope::any_word;
  word.case_insensitive = *word_case_insensitive;
  return best_of({{std::move(word)}, {std::move(whole)}});
}

}  // namespace

Result<Fuzziness> Fuzziness::parse(std::string_view text) {
  constexpr std::size_t never = std::numeric_limits<std::size_t>::max();
  static const RE2 automatic(R"((?i)auto:(\d{1,4}),(\d{1,4}))");
  const std::string given(text);
  Fuzziness fuzziness;
  if (const std::optional<Number> edits = splitindex::parse_number(text); edits == 0 || edits == 1 || edits == 2) {
    return Fuzziness{*edits >= 1 ? 0 : never, *edits == 2 ? 0 : never};
  }
  if (absl::AsciiStrToLower(given) == "auto" ||
      RE2::FullMatch(given, automatic, &fuzziness.one_edit_from, &fuzziness.two_edits_from)) {
    return fuzziness;
  }
  return fail(ErrorKind::invalid_argument, "[fuzziness] must be [0], [1], [2] or [AUTO], not [{}]", text);
}

Result<Query> exists(const Field& field) {
  const bool always = field.kind == Kind::id || field.kind == Kind::index_name;
  return always ? all_or_none(true) : Query{splitindex::Exists{field.path}};
}

Result<Query> equals(const Field& field, const std::string& text, bool case_insensitive) {
  if (field.answers) {
    return field.answers->equals(text, case_insensitive);
  }
  if (field.kind == Kind::index_name) {
    return all_or_none(fits_glob(case_insensitive ? absl::AsciiStrToLower(text) : text, field.path));
  }
  if (field.kind == Kind::id && !case_insensitive) {
    return Query{splitindex::Ids{{text}}};
  }
  if (case_insensitive) {
    const std::string pattern = absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"*", "\\*"}, {"?", "\\?"}});
    return or_typed(TRY(fits(field, PatternSyntax::wildcard, pattern, true)), field, text);
  }
  if (is_one_word_of_text(field, text)) {
    return or_typed({splitindex::Phrase{field.path, {text}}}, field, text);
  }
  return or_typed({splitindex::TextEquals{field.path, text}}, field, text);
}

Result<Query> among(const Field& field, std::vector<std::string> texts, Context& context) {
  if (field.answers) {
    return field.answers->among(std::move(texts), context);
  }
  if (texts.size() > max_terms) {
    return fail(ErrorKind::invalid_argument, "a list has more than the limit of {} values", max_terms);
  }
  if (field.kind == Kind::index_name) {
    return all_or_none(fits_any_glob(texts, field.path));
  }
  if (field.kind == Kind::id) {
    return Query{splitindex::Ids{std::move(texts)}};
  }
  std::vector<Query> leaves;
  splitindex::NumberIn numbers{field.path, {}};
  for (const std::string& text : texts) {
    const std::size_t before = leaves.size();
    if (const std::optional<Number> number = splitindex::parse_number(text)) {
      numbers.numbers.push_back(*number);
    }
    if (std::optional<Query> typed = typed_leaf(field, text)) {
      leaves.push_back(std::move(*typed));
    }
    if (is_one_word_of_text(field, text)) {
      leaves.push_back({splitindex::Phrase{field.path, {text}}});
    }
    TRY(context.spend(leaves.size() - before));
  }
  if (!numbers.numbers.empty()) {
    leaves.push_back({std::move(numbers)});
  }
  leaves.push_back({splitindex::TextIn{field.path, std::move(texts)}});
  return unscored(any_of(std::move(leaves)));
}

Result<Query> resembles(const Field& field, const std::string& text, const Fuzziness& fuzziness) {
  if (field.answers) {
    return field.answers->resembles(text, fuzziness);
  }
  if (field.kind == Kind::id || field.kind == Kind::index_name) {
    return fail(ErrorKind::unsupported, "[fuzziness] is not supported on [_id] or [_index]");
  }
  Query whole = TRY(near(field, text, fuzziness, TextPattern::Scope::whole_value));
  if (field.kind != Kind::text) {
    return whole;
  }
  return best_of({TRY(near(field, text, fuzziness, TextPattern::Scope::any_word)), std::move(whole)});
}

Result<Query> matches(const Field& field, const std::string& text, const TextMatch& how) {
  if (field.answers) {
    return field.answers->matches(text, how);
  }
  if (!has_words(field)) {
    if (how.last_is_prefix) {
      return fits(field, PatternSyntax::prefix, text);
    }
    return how.fuzziness ? resembles(field, text, *how.fuzziness) : equals(field, text);
  }
  Words words = splitindex::words_of(text);
  if (words.empty()) {
    return all_or_none(how.all_if_wordless);
  }
  if (how.order == TextMatch::Order::phrase || (words.size() > 1 && !how.fuzziness && spells_one_value(field, text))) {
    return or_typed(phrase(field, std::move(words), how.slop, how.last_is_prefix), field, text);
  }
  return or_typed(TRY(some_words(field, words, how)), field, text);
}

Result<Query> fits(const Field& field, PatternSyntax syntax, const std::string& pattern, bool case_insensitive) {
  if (field.answers) {
    return field.answers->fits(syntax, pattern, case_insensitive);
  }
  return pattern_leaves(field, {field.path, syntax, pattern, TextPattern::Scope::whole_value, case_insensitive},
                        field.kind == Kind::text ? std::optional(case_insensitive) : std::nullopt);
}

Result<Query> fits_value_or_word(const Field& field, PatternSyntax syntax, const std::string& pattern) {
  if (field.answers) {
    return field.answers->fits_value_or_word(syntax, pattern);
  }
  return pattern_leaves(field, {field.path, syntax, pattern}, has_words(field) ? std::optional(true) : std::nullopt);
}

}  // namespace millrace::query
