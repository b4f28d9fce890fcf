#include "query/elastic/query_dsl.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <utility>

#include "query/elastic/field_options.hpp"
#include "query/elastic/regexp.hpp"
#include "query/options.hpp"
#include "query/unmapped.hpp"

namespace millrace::query::elastic {
namespace {

using splitindex::Query;
using splitindex::TextPattern;

/// Reads `3`, `-1`, `75%` or `-25%`. A negative one says how many may be missing.
Result<std::uint32_t> minimum_should_match(const Json& value, std::size_t clauses) {
  static const RE2 form(R"((-?)(\d{1,9})(%?))");
  std::string minus;
  std::uint64_t amount = 0;
  std::string percent;
  if (!RE2::FullMatch(value.text, form, &minus, &amount, &percent)) {
    return fail(ErrorKind::unsupported, "[{}] must be a number or a percentage, not [{}]", value.key, value.text);
  }
  amount = percent.empty() ? amount : clauses * amount / 100;
  return static_cast<std::uint32_t>(minus.empty() ? amount : clauses - std::min(clauses, amount));
}

/// Takes `gt` or `gte`, or `lt` or `lte`, or the older `from` or `to` with its flag.
Result<std::optional<splitindex::Bound<const Json*>>> take_bound(Options& options, bool upper) {
  const bool inclusive = TRY(options.flag(upper ? "include_upper" : "include_lower", true));
  std::optional<splitindex::Bound<const Json*>> bound;
  for (const auto& [key, includes] : {std::pair(upper ? "lt" : "gt", false), std::pair(upper ? "lte" : "gte", true),
                                      std::pair(upper ? "to" : "from", inclusive)}) {
    const Json* value = options.take(key);
    if (value == nullptr) {
      continue;
    }
    if (bound) {
      return fail(ErrorKind::invalid_argument, "[range] cannot have both [{}] and [{}]", bound->value->key, key);
    }
    if (value->kind != Json::Kind::number && value->kind != Json::Kind::string) {
      return fail(ErrorKind::invalid_argument, "[{}] must be a string or a number", key);
    }
    bound = {value, includes};
  }
  return bound;
}

class QueryParser {
 public:
  explicit QueryParser(absl::Time now) : now_(now) {}

  Result<Query> parse(const Json& json) {
    const Json& body = *TRY(only_member(json));
    TRY(spend(1));
    const auto* kind = std::ranges::find(kinds, body.key, &Kind::name);
    if (kind == kinds.end()) {
      return fail(ErrorKind::unsupported, "the query [{}] is not supported", body.key);
    }
    Clause clause = TRY(open(*kind, body));
    clause.options.ignore({"boost"});  // There are no scores for it to change.
    Query query = TRY((this->*kind->read)(clause));
    TRY(clause.options.finish());
    return query;
  }

 private:
  struct Clause {
    const Json& body;
    Options options;
    std::string field{};
    std::string text{};
  };

  struct Kind {
    std::string_view name;
    Result<Query> (QueryParser::*read)(Clause&);
    bool per_field = false;       ///< Whether its options sit under the name of a field,
    std::string_view main_key{};  ///< and which of them a bare value stands for.
  };

  static const std::array<Kind, 13> kinds;

  static Result<Clause> open(const Kind& kind, const Json& body) {
    if (!kind.per_field) {
      return Clause{body, TRY(Options::of(body))};
    }
    const Json& member = *TRY(only_member(body));
    Clause clause{body, TRY(kind.main_key.empty() ? Options::of(member) : Options::of(member, kind.main_key))};
    clause.field = TRY(checked_field(member.key));
    if (!kind.main_key.empty()) {
      // A wildcard's pattern also goes by the name of the query.
      const Json* alias = kind.name == "wildcard" ? clause.options.take(kind.name) : nullptr;
      const Json* value = alias != nullptr ? alias : TRY(clause.options.require(kind.main_key));
      clause.text = TRY(as_text(*value));
    }
    return clause;
  }

  Result<> spend(std::size_t clauses) {
    clauses_ += clauses;
    if (clauses_ > max_clauses) {
      return fail(ErrorKind::invalid_argument, "the query has more than the limit of {} clauses", max_clauses);
    }
    return {};
  }

  Result<> append(std::vector<Query>& queries, const Json* list) {
    for (const Json& clause : list != nullptr ? as_list(*list) : std::span<const Json>()) {
      queries.push_back(TRY(parse(clause)));
    }
    return {};
  }

  Result<Query> match_all(Clause& /*clause*/) { return Query{splitindex::MatchAll{}}; }
  Result<Query> match_none(Clause& /*clause*/) { return Query{splitindex::MatchNone{}}; }
  Result<Query> exists(Clause& clause) { return Query{splitindex::Exists{TRY(take_field(clause.options))}}; }
  Result<Query> constant_score(Clause& clause) { return parse(*TRY(clause.options.require("filter"))); }

  Result<Query> boolean(Clause& clause) {
    splitindex::Boolean all;
    TRY(append(all.must, clause.options.take("must")));
    TRY(append(all.must, clause.options.take("filter")));
    TRY(append(all.must_not, clause.options.take("must_not")));
    TRY(append(all.should, clause.options.take("should")));
    TRY(clause.options.choice("adjust_pure_negative", {"true"}));
    if (const Json* minimum = clause.options.take("minimum_should_match")) {
      all.minimum_should_match = TRY(minimum_should_match(*minimum, all.should.size()));
    }
    if (all.must.empty() && all.must_not.empty() && all.should.empty()) {
      return Query{splitindex::MatchAll{}};
    }
    // With nothing else to go by, a document has to match some `should`, whatever the minimum.
    if (all.must.empty() && !all.should.empty()) {
      all.minimum_should_match = std::max(all.minimum_should_match, 1U);
    }
    return Query{std::move(all)};
  }

  Result<Query> term(Clause& clause) {
    return equals(clause.field, clause.text, TRY(clause.options.flag("case_insensitive", false)));
  }

  Result<Query> terms(Clause& clause) {
    const auto values = std::ranges::find_if(clause.body.children, &Json::is_array);
    if (values == clause.body.children.end()) {
      return fail(ErrorKind::unsupported, "[terms] needs a field with an array of values");
    }
    clause.options.take(values->key);
    const std::string field = TRY(checked_field(values->key));
    TRY(spend(values->children.size()));
    std::vector<Query> alternatives;
    for (const Json& value : values->children) {
      alternatives.push_back(equals(field, TRY(as_text(value))));
    }
    return any_of(std::move(alternatives));
  }

  Result<Query> match(Clause& clause) {
    const std::vector<std::string> words = splitindex::words_of(clause.text);
    TRY(spend(words.size()));
    const bool needs_all = TRY(clause.options.choice("operator", {"or", "and"})) == "and";
    std::uint32_t minimum = 1;
    if (const Json* given = clause.options.take("minimum_should_match")) {
      minimum = std::max(TRY(minimum_should_match(*given, words.size())), 1U);
    }
    // As in Elasticsearch, a lone word is a term, which has no minimum.
    if (needs_all || words.size() == 1) {
      minimum = words.size();
    }
    clause.options.ignore(
        {"lenient", "auto_generate_synonyms_phrase_query", "fuzzy_transpositions", "max_expansions", "prefix_length"});
    return by_words(clause, words.empty(), has_words(clause.field, clause.text, words, minimum));
  }

  Result<Query> match_phrase(Clause& clause) {
    std::vector<std::string> words = splitindex::words_of(clause.text);
    TRY(spend(words.size()));
    TRY(clause.options.choice("slop", {"0"}));
    const bool wordless = words.empty();
    return by_words(clause, wordless, has_phrase(clause.field, clause.text, std::move(words)));
  }

  /// Gives `query` unless the field or the text has no words to go by.
  static Result<Query> by_words(Clause& clause, bool wordless, Query query) {
    const bool or_all = TRY(clause.options.choice("zero_terms_query", {"none", "all"})) == "all";
    if (is_keyword(clause.field)) {
      return equals(clause.field, clause.text);
    }
    if (wordless) {
      return or_all ? Query{splitindex::MatchAll{}} : Query{splitindex::MatchNone{}};
    }
    return query;
  }

  template <TextPattern::Syntax syntax>
  Result<Query> pattern(Clause& clause) {
    if (clause.text.size() > max_pattern_bytes) {
      return fail(ErrorKind::invalid_argument, "[{}] is longer than the limit of {} bytes", clause.body.key,
                  max_pattern_bytes);
    }
    if (syntax == TextPattern::Syntax::regexp) {
      const std::string flags = TRY(clause.options.text("flags", "all"));
      clause.text = TRY(translate_regexp(clause.text, flags));
      clause.options.ignore({"max_determinized_states"});
    }
    // The `top_terms` rewrites drop matches.
    TRY(clause.options.choice(
        "rewrite", {"constant_score", "constant_score_blended", "constant_score_boolean", "scoring_boolean"}));
    const bool case_insensitive = TRY(clause.options.flag("case_insensitive", false));
    return fits({clause.field, syntax, clause.text, TextPattern::Scope::whole_value, case_insensitive});
  }

  Result<Query> range(Clause& clause) {
    splitindex::Interval<const Json*> bounds;
    bounds.lower = TRY(take_bound(clause.options, false));
    bounds.upper = TRY(take_bound(clause.options, true));
    // Elasticsearch heeds it only on fields that hold ranges.
    TRY(clause.options.choice("relation", {"intersects", "contains", "within"}));
    return within(clause.field, bounds, TRY(take_date_dialect(clause.options, now_)));
  }

  absl::Time now_;
  std::size_t clauses_ = 0;
};

const std::array<QueryParser::Kind, 13> QueryParser::kinds{{
    {"bool", &QueryParser::boolean},
    {"constant_score", &QueryParser::constant_score},
    {"exists", &QueryParser::exists},
    {"match", &QueryParser::match, true, "query"},
    {"match_all", &QueryParser::match_all},
    {"match_none", &QueryParser::match_none},
    {"match_phrase", &QueryParser::match_phrase, true, "query"},
    {"prefix", &QueryParser::pattern<TextPattern::Syntax::prefix>, true, "value"},
    {"range", &QueryParser::range, true},
    {"regexp", &QueryParser::pattern<TextPattern::Syntax::regexp>, true, "value"},
    {"term", &QueryParser::term, true, "value"},
    {"terms", &QueryParser::terms},
    {"wildcard", &QueryParser::pattern<TextPattern::Syntax::wildcard>, true, "value"},
}};

}  // namespace

Result<Query> parse_query(const Json& json, absl::Time now) {
  return QueryParser(now).parse(json);
}

}  // namespace millrace::query::elastic
