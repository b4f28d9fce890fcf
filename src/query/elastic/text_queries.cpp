#include <algorithm>
#include <utility>

#include "query/elastic/clause.hpp"
#include "query/language/query_string.hpp"
#include "query/logic.hpp"

namespace millrace::query::elastic {
namespace {

using splitindex::Query;
using Order = TextMatch::Order;

Result<Fuzziness> take_fuzziness(Options& options, std::string_view prefix_key, std::string_view transpositions_key) {
  Fuzziness fuzziness = TRY(Fuzziness::parse(TRY(options.text("fuzziness", "AUTO"))));
  fuzziness.prefix_length = std::min<std::uint64_t>(TRY(options.count(prefix_key, 0)), max_pattern_bytes);
  fuzziness.transpositions = TRY(options.flag(transpositions_key, true));
  return fuzziness;
}

/// There are no synonyms and no type that a text could fail to be, and every expansion of a word counts.
Result<> take_settled_options(Options& options) {
  options.ignore({"auto_generate_synonyms_phrase_query", "lenient", "max_expansions", "fuzzy_max_expansions"});
  TRY(options.choice("analyzer", {"standard", "default"}));
  return take_rewrite(options, "fuzzy_rewrite");
}

Result<TextMatch> take_text_match(Options& options, bool is_phrase, bool last_is_prefix) {
  TextMatch how{Order::phrase, last_is_prefix};
  how.all_if_wordless = TRY(options.choice("zero_terms_query", {"none", "all"})) == "all";
  TRY(take_settled_options(options));
  if (is_phrase) {
    const Json* slop = options.take("slop");
    how.slop = slop != nullptr ? TRY(as_slop(*slop)) : 0;
    return how;
  }
  how.order = TRY(options.choice("operator", {"or", "and"})) == "and" ? Order::every_word : Order::any_word;
  how.minimum_should_match = TRY(options.text("minimum_should_match", ""));
  const Fuzziness fuzziness = TRY(take_fuzziness(options, "prefix_length", "fuzzy_transpositions"));
  if (const Json* given = options.take("fuzziness"); given != nullptr && given->text != "0") {
    how.fuzziness = fuzziness;
  }
  return how;
}

Result<Query> match_one_field(Clause& clause, bool is_phrase, bool last_is_prefix) {
  TRY(clause.context.spend(splitindex::words_of(clause.text).size()));
  return matches(clause.field, clause.text, TRY(take_text_match(clause.options, is_phrase, last_is_prefix)));
}

/// Takes `fields`, each of which may have a `^boost`.
Result<std::vector<Field>> take_fields(Clause& clause, const Json* otherwise = nullptr) {
  const Json* names = clause.options.take("fields");
  if (names != nullptr && as_list(*names).empty()) {
    names = nullptr;
  }
  if (names != nullptr && otherwise != nullptr) {
    return fail(ErrorKind::invalid_argument, "[{}] cannot have both [fields] and [{}]", clause.body.key,
                otherwise->key);
  }
  names = names != nullptr ? names : otherwise;
  if (names == nullptr) {
    return clause.context.schema.default_fields();
  }
  std::vector<Field> fields;
  for (const Json& name : as_list(*names)) {
    const std::string text = TRY(as_text(name));
    const std::size_t caret = text.rfind('^');
    for (Field& field : TRY(clause.context.fields(text.substr(0, caret)))) {
      field.boost = caret == std::string::npos ? 1 : TRY(as_boost({Json::Kind::string, text, text.substr(caret + 1)}));
      fields.push_back(std::move(field));
    }
  }
  return fields;
}

/// Each word may be in any of the fields.
Result<Query> across_fields(const std::vector<Field>& fields, const std::vector<std::string>& words,
                            const TextMatch& how, float tie_breaker) {
  std::vector<Query> each;
  each.reserve(words.size());
  for (const std::string& word : words) {
    each.push_back(
        TRY(in_any_field(fields, [&](const Field& field) { return matches(field, word, how); }, tie_breaker)));
  }
  if (how.order == Order::every_word) {
    return all_of(std::move(each));
  }
  const auto minimum =
      how.minimum_should_match.empty() ? 1 : TRY(minimum_to_match(how.minimum_should_match, words.size()));
  return at_least(std::max(minimum, 1U), std::move(each));
}

Result<QueryStringOptions> take_string_options(Clause& clause, const Json* default_field) {
  QueryStringOptions options;
  options.fields = TRY(take_fields(clause, default_field));
  options.all_required = TRY(clause.options.choice("default_operator", {"or", "and"})) == "and";
  options.minimum_should_match = TRY(clause.options.text("minimum_should_match", ""));
  options.fuzziness = TRY(take_fuzziness(clause.options, "fuzzy_prefix_length", "fuzzy_transpositions"));
  // A pattern is always tried on words in any letter case.
  clause.options.ignore({"analyze_wildcard"});
  TRY(take_settled_options(clause.options));
  return options;
}

}  // namespace

Result<float> take_tie_breaker(Options& options, float otherwise) {
  const double tie_breaker = TRY(options.number("tie_breaker", otherwise));
  if (tie_breaker < 0 || tie_breaker > 1) {
    return fail(ErrorKind::invalid_argument, "[tie_breaker] must be from 0 to 1");
  }
  return static_cast<float>(tie_breaker);
}

Result<> take_rewrite(Options& options, std::string_view key) {
  TRY(options.choice(key, {"constant_score", "constant_score_blended", "constant_score_boolean", "scoring_boolean"}));
  return {};
}

Result<Query> read_match(Clause& clause) {
  return match_one_field(clause, false, false);
}

Result<Query> read_match_bool_prefix(Clause& clause) {
  return match_one_field(clause, false, true);
}

Result<Query> read_match_phrase(Clause& clause) {
  return match_one_field(clause, true, false);
}

Result<Query> read_match_phrase_prefix(Clause& clause) {
  return match_one_field(clause, true, true);
}

Result<Query> read_multi_match(Clause& clause) {
  Options& options = clause.options;
  const std::string_view type = TRY(
      options.choice("type", {"best_fields", "most_fields", "cross_fields", "phrase", "phrase_prefix", "bool_prefix"}));
  const TextMatch how = TRY(take_text_match(options, type.starts_with("phrase"), type.ends_with("prefix")));
  // Client libraries send every option, whichever type heeds it.
  options.ignore({"slop", "operator", "prefix_length", "fuzzy_transpositions"});
  const float tie_breaker = TRY(take_tie_breaker(options, type == "most_fields" || type == "bool_prefix" ? 1 : 0));
  const std::vector<Field> fields = TRY(take_fields(clause));
  const std::vector<std::string> words = splitindex::words_of(clause.text);
  TRY(clause.context.spend(fields.size() * std::max<std::size_t>(words.size(), 1)));
  if (type == "cross_fields" && words.size() > 1) {
    return across_fields(fields, words, how, tie_breaker);
  }
  return in_any_field(fields, [&](const Field& field) { return matches(field, clause.text, how); }, tie_breaker);
}

Result<Query> read_fuzzy(Clause& clause) {
  clause.options.ignore({"max_expansions"});
  TRY(take_rewrite(clause.options));
  return resembles(clause.field, clause.text, TRY(take_fuzziness(clause.options, "prefix_length", "transpositions")));
}

Result<Query> read_query_string(Clause& clause) {
  QueryStringOptions options = TRY(take_string_options(clause, clause.options.take("default_field")));
  if (TRY(clause.options.choice("dialect", {"lucene", "quickwit"})) == "quickwit") {
    options.grammar = QueryStringOptions::Grammar::quickwit;
    options.all_required = true;
  }
  options.allow_leading_wildcard = TRY(clause.options.flag("allow_leading_wildcard", true));
  options.dates = TRY(take_date_dialect(clause.options, clause.context.now));
  if (const Json* slop = clause.options.take("phrase_slop")) {
    options.phrase_slop = TRY(as_slop(*slop));
  }
  TRY(take_rewrite(clause.options));
  const std::string_view type = TRY(clause.options.choice("type", {"best_fields", "most_fields", "cross_fields"}));
  options.tie_breaker = TRY(take_tie_breaker(clause.options, type == "most_fields" ? 1 : 0));
  clause.options.ignore({"enable_position_increments", "max_determinized_states"});
  clause.options.ignore_if_off({"escape"});
  return parse_query_string(clause.text, options, clause.context);
}

Result<Query> read_simple_query_string(Clause& clause) {
  const QueryStringOptions options = TRY(take_string_options(clause, nullptr));
  const std::string flags = TRY(clause.options.text("flags", "ALL"));
  return parse_simple_query_string(clause.text, flags == "-1" ? "ALL" : flags, options, clause.context);
}

}  // namespace millrace::query::elastic
