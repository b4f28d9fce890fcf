#include "query/leaves.hpp"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <re2/re2.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "query/glob.hpp"
#include "query/logic.hpp"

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

/// Adds the questions to the types other than text.
Query or_typed(Query of_text, const Field& field, const std::string& text) {
  std::vector<Query> leaves;
  std::optional<DateSpan> date = spelled_date(text);
  if (text == "true" || text == "false") {
    leaves.push_back({splitindex::BooleanEquals{field.path, text == "true"}});
  } else if (const std::optional<Number> number = splitindex::parse_number(text)) {
    leaves.push_back({splitindex::NumberRange{field.path, Interval<Number>::only(*number)}});
    date = read_epoch_millis(text);
  }
  if (date && has_words(field)) {
    const Interval<Instant> span{Bound<Instant>{to_instant(date->first)}, Bound<Instant>{to_instant(date->last)}};
    leaves.push_back({splitindex::DateRange{field.path, span}});
  }
  leaves.push_back(std::move(of_text));
  return any_of(std::move(leaves));
}

Result<Query> phrase(const Field& field, Words words, std::uint32_t slop, bool last_is_prefix) {
  if (words.size() == 1 && last_is_prefix) {
    return Query{TextPattern{field.path, PatternSyntax::prefix, words.front(), TextPattern::Scope::any_word}};
  }
  if (words.size() > 1 && (slop > 0 || last_is_prefix)) {
    return fail(ErrorKind::unsupported, "a phrase with {} is not supported", slop > 0 ? "[slop]" : "a prefix");
  }
  return Query{splitindex::Phrase{field.path, std::move(words)}};
}

Result<Query> near(const Field& /*field*/, const std::string& /*text*/, const Fuzziness& /*fuzziness*/,
                   TextPattern::Scope /*scope*/) {
  return fail(ErrorKind::unsupported, "[fuzziness] is not supported");
}

Result<Query> some_words(const Field& field, const Words& words, const TextMatch& how) {
  std::vector<Query> each;
  for (const std::string& word : words) {
    const bool is_prefix = how.last_is_prefix && &word == &words.back();
    each.push_back(TRY(how.fuzziness && !is_prefix ? near(field, word, *how.fuzziness, TextPattern::Scope::any_word)
                                                   : phrase(field, {word}, 0, is_prefix)));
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
  return any_of({{std::move(word)}, {std::move(whole)}});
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
  if (field.kind == Kind::index_name) {
    return all_or_none(fits_glob(case_insensitive ? absl::AsciiStrToLower(text) : text, field.path));
  }
  if (case_insensitive) {
    const std::string pattern = absl::StrReplaceAll(text, {{"\\", "\\\\"}, {"*", "\\*"}, {"?", "\\?"}});
    return or_typed(TRY(fits(field, PatternSyntax::wildcard, pattern, true)), field, text);
  }
  if (field.kind == Kind::id) {
    return fail(ErrorKind::unsupported, "finding a document by its [_id] is not supported");
  }
  // A value that is one word has that word, so the word alone is enough to ask.
  if (field.kind == Kind::text && splitindex::words_of(text) == Words{text}) {
    return or_typed({splitindex::Phrase{field.path, {text}}}, field, text);
  }
  return or_typed({splitindex::TextEquals{field.path, text}}, field, text);
}

Result<Query> resembles(const Field& field, const std::string& text, const Fuzziness& fuzziness) {
  if (field.kind == Kind::id || field.kind == Kind::index_name) {
    return fail(ErrorKind::unsupported, "[fuzziness] is not supported on [_id] or [_index]");
  }
  Query whole = TRY(near(field, text, fuzziness, TextPattern::Scope::whole_value));
  if (field.kind != Kind::text) {
    return whole;
  }
  return any_of({TRY(near(field, text, fuzziness, TextPattern::Scope::any_word)), std::move(whole)});
}

Result<Query> matches(const Field& field, const std::string& text, const TextMatch& how) {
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
  // Any one word of a date, such as its year, would find dates that are nothing like it.
  if (how.order == TextMatch::Order::phrase || (field.kind == Kind::dynamic && spelled_date(text))) {
    return or_typed(TRY(phrase(field, std::move(words), how.slop, how.last_is_prefix)), field, text);
  }
  return or_typed(TRY(some_words(field, words, how)), field, text);
}

Result<Query> fits(const Field& field, PatternSyntax syntax, const std::string& pattern, bool case_insensitive) {
  return pattern_leaves(field, {field.path, syntax, pattern, TextPattern::Scope::whole_value, case_insensitive},
                        field.kind == Kind::text ? std::optional(case_insensitive) : std::nullopt);
}

Result<Query> fits_value_or_word(const Field& field, PatternSyntax syntax, const std::string& pattern) {
  return pattern_leaves(field, {field.path, syntax, pattern}, has_words(field) ? std::optional(true) : std::nullopt);
}

}  // namespace millrace::query
