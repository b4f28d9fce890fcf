#include "query/elastic/query_dsl.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "query/elastic/clause.hpp"
#include "query/language/regexp.hpp"
#include "query/logic.hpp"

namespace millrace::query::elastic {
namespace {

using splitindex::Query;

Result<> append(Clause& clause, std::string_view key, std::vector<Query>& queries) {
  const Json* list = clause.options.take(key);
  for (const Json& json : as_list(list)) {
    queries.push_back(TRY(parse_query(json, clause.context)));
  }
  return {};
}

template <bool all>
Result<Query> read_constant(Clause& /*clause*/) {
  return all_or_none(all);
}

Result<Query> read_bool(Clause& clause) {
  splitindex::Boolean all;
  TRY(append(clause, "must", all.must));
  TRY(append(clause, "filter", all.filter));
  TRY(append(clause, "must_not", all.must_not));
  TRY(append(clause, "should", all.should));
  TRY(clause.options.choice("adjust_pure_negative", {"true"}));
  if (const Json* minimum = clause.options.take("minimum_should_match")) {
    all.minimum_should_match = TRY(minimum_to_match(minimum->text, all.should.size()));
  }
  return settle(std::move(all));
}

Result<Query> read_constant_score(Clause& clause) {
  return parse_query(*TRY(clause.options.require("filter")), clause.context).transform(unscored);
}

Result<Query> read_dis_max(Clause& clause) {
  std::vector<Query> alternatives;
  TRY(clause.options.require("queries"));
  TRY(append(clause, "queries", alternatives));
  return best_of(std::move(alternatives), TRY(take_tie_breaker(clause.options, 0)));
}

Result<Query> read_exists(Clause& clause) {
  std::string name = TRY(as_text(*TRY(clause.options.require("field"))));
  if (name.ends_with(".*")) {
    name.resize(name.size() - 2);
  }
  return in_any_field(TRY(clause.context.fields(name)), exists);
}

Result<Query> read_term(Clause& clause) {
  return equals(clause.field, clause.text, TRY(clause.options.flag("case_insensitive", false)));
}

Result<Query> read_terms(Clause& clause) {
  const auto values = std::ranges::find_if(clause.body.children, &Json::is_array);
  if (values == clause.body.children.end()) {
    return fail(ErrorKind::unsupported, "[terms] needs a field with an array of values");
  }
  clause.options.take(values->key);
  return among(TRY(clause.context.field(values->key)), TRY(as_names(*values)), clause.context);
}

Result<Query> read_ids(Clause& clause) {
  return among(TRY(clause.context.field("_id")), TRY(as_names(*TRY(clause.options.require("values")))), clause.context);
}

template <PatternSyntax syntax>
Result<Query> read_pattern(Clause& clause) {
  if (syntax == PatternSyntax::regexp) {
    clause.text = TRY(translate_regexp(clause.text, TRY(clause.options.text("flags", "all"))));
    clause.options.ignore({"max_determinized_states"});
  }
  TRY(take_rewrite(clause.options));
  return fits(clause.field, syntax, clause.text, TRY(clause.options.flag("case_insensitive", false)));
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

Result<Query> read_range(Clause& clause) {
  splitindex::Interval<const Json*> bounds;
  bounds.lower = TRY(take_bound(clause.options, false));
  bounds.upper = TRY(take_bound(clause.options, true));
  // Elasticsearch heeds it only on fields that hold ranges.
  TRY(clause.options.choice("relation", {"intersects", "contains", "within"}));
  return within(clause.field, bounds, TRY(take_date_dialect(clause.options, clause.context.now)));
}

struct Kind {
  std::string_view name;
  Result<Query> (*read)(Clause&);
  std::string_view main_key{};  ///< The option that it cannot do without, which a bare value under a field stands for.
  bool per_field = false;       ///< Whether its options sit under the name of a field.
};

constexpr auto kinds = std::to_array<Kind>({
    {"bool", read_bool},
    {"constant_score", read_constant_score},
    {"dis_max", read_dis_max},
    {"exists", read_exists},
    {"fuzzy", read_fuzzy, "value", true},
    {"ids", read_ids},
    {"match", read_match, "query", true},
    {"match_all", read_constant<true>},
    {"match_bool_prefix", read_match_bool_prefix, "query", true},
    {"match_none", read_constant<false>},
    {"match_phrase", read_match_phrase, "query", true},
    {"match_phrase_prefix", read_match_phrase_prefix, "query", true},
    {"multi_match", read_multi_match, "query"},
    {"prefix", read_pattern<PatternSyntax::prefix>, "value", true},
    {"query_string", read_query_string, "query"},
    {"range", read_range, "", true},
    {"regexp", read_pattern<PatternSyntax::regexp>, "value", true},
    {"simple_query_string", read_simple_query_string, "query"},
    {"term", read_term, "value", true},
    {"terms", read_terms},
    {"wildcard", read_pattern<PatternSyntax::wildcard>, "value", true},
});

Result<Clause> open(const Kind& kind, const Json& body, Context& context) {
  const Json& holder = kind.per_field ? *TRY(only_member(body)) : body;
  const bool has_short_form = kind.per_field && !kind.main_key.empty();
  Clause clause{context, body, TRY(has_short_form ? Options::of(holder, kind.main_key) : Options::of(holder))};
  if (kind.per_field) {
    clause.field = TRY(context.field(holder.key));
  }
  if (!kind.main_key.empty()) {
    // A wildcard's pattern also goes by the name of the query.
    const Json* alias = kind.name == "wildcard" ? clause.options.take(kind.name) : nullptr;
    clause.text = TRY(as_text(alias != nullptr ? *alias : *TRY(clause.options.require(kind.main_key))));
  }
  return clause;
}

}  // namespace

Result<Query> parse_query(const Json& json, Context& context) {
  const Json& body = *TRY(only_member(json));
  TRY(context.spend(1));
  const auto* kind = std::ranges::find(kinds, body.key, &Kind::name);
  if (kind == kinds.end()) {
    return fail(ErrorKind::unsupported, "the query [{}] is not supported", body.key);
  }
  Clause clause = TRY(open(*kind, body, context));
  Query query = TRY(kind->read(clause));
  if (const Json* boost = clause.options.take("boost")) {
    query.boost *= TRY(as_boost(*boost));
  }
  TRY(clause.options.finish());
  return query;
}

}  // namespace millrace::query::elastic
