#include "query/language/query_string.hpp"

#include <utility>

#include "query/language/value_parser.hpp"
#include "query/logic.hpp"
#include "query/options.hpp"

namespace millrace::query {
namespace {

using splitindex::Query;

enum class Joint : std::uint8_t { none, conjunction, disjunction };
enum class Role : std::uint8_t { unmarked, required, prohibited, optional };

/// `[AND | OR] [+ | - | NOT] [field:] value [^boost]`
struct Clause {
  Joint joint = Joint::none;
  Role role = Role::unmarked;
  MaybeQuery query;
};

/// Lucene has no precedence: an operator only marks the clauses on its two sides.
splitindex::Boolean join_by_marks(std::vector<Clause> clauses, bool all_required) {
  for (std::size_t place = 0; place < clauses.size(); ++place) {
    Clause& clause = clauses[place];
    const bool loosens = clause.joint == Joint::disjunction && all_required;
    if (place > 0 && clauses[place - 1].role != Role::prohibited && (clause.joint == Joint::conjunction || loosens)) {
      clauses[place - 1].role = loosens ? Role::optional : Role::required;
    }
    if (clause.role == Role::unmarked || (loosens && clause.role == Role::required)) {
      const bool required = all_required ? !loosens : clause.joint == Joint::conjunction;
      clause.role = required ? Role::required : Role::optional;
    }
  }
  splitindex::Boolean all;
  for (Clause& clause : clauses) {
    auto& list = clause.role == Role::required ? all.must : clause.role == Role::optional ? all.should : all.must_not;
    list.push_back(std::move(*clause.query));
  }
  return all;
}

/// NOT binds tightest, then AND, which adjacent clauses also mean, then OR.
Query join_by_precedence(std::vector<Clause> clauses) {
  std::vector<Query> alternatives;
  std::vector<Query> conditions;
  for (Clause& clause : clauses) {
    if (clause.joint == Joint::disjunction && !conditions.empty()) {
      alternatives.push_back(all_of(std::exchange(conditions, {})));
    }
    conditions.push_back(clause.role == Role::prohibited ? negation(std::move(*clause.query))
                                                         : std::move(*clause.query));
  }
  alternatives.push_back(all_of(std::move(conditions)));
  return any_of(std::move(alternatives));
}

class QueryStringParser {
 public:
  QueryStringParser(std::string_view text, const QueryStringOptions& options, Context& context)
      : cursor_(text), options_(options), context_(context) {}

  Result<Query> parse() {
    MaybeQuery query = TRY(read_clauses({options_.fields}, 0));
    if (!cursor_.at_end()) {
      return cursor_.fail_at(cursor_.position(), "this parenthesis closes nothing");
    }
    return query ? std::move(*query) : all_or_none(false);
  }

 private:
  Result<MaybeQuery> read_clauses(Subject subject, std::size_t depth) {
    std::vector<Clause> clauses;
    cursor_.skip_space();
    for (bool first = true; !cursor_.at_end() && !cursor_.at_any(")"); first = false) {
      const std::size_t start = cursor_.position();
      Clause clause{read_joint(), read_role(), {}};
      const std::size_t value_start = cursor_.position();
      if (first ? clause.joint != Joint::none || read_joint() != Joint::none : read_joint() != Joint::none) {
        return cursor_.fail_at(first ? start : value_start, "expected a clause before this operator");
      }
      clause.query = TRY(read_subject_and_value(subject, depth));
      const float boost = TRY(read_boost());
      if (clause.query) {
        clause.query->boost *= boost;
        clauses.push_back(std::move(clause));
      }
      cursor_.skip_space();
    }
    return join(std::move(clauses), depth == 0 ? options_.minimum_should_match : "");
  }

  Result<MaybeQuery> join(std::vector<Clause> clauses, const std::string& minimum_should_match) const {
    if (clauses.empty()) {
      return std::nullopt;
    }
    if (clauses.size() == 1 && clauses.front().role != Role::prohibited) {
      return std::move(clauses.front().query);
    }
    if (options_.grammar == QueryStringOptions::Grammar::quickwit) {
      return join_by_precedence(std::move(clauses));
    }
    splitindex::Boolean all = join_by_marks(std::move(clauses), options_.all_required);
    if (!minimum_should_match.empty()) {
      all.minimum_should_match = TRY(minimum_to_match(minimum_should_match, all.should.size()));
    }
    return settle(std::move(all));
  }

  Joint read_joint() {
    if (cursor_.skip_keyword("AND") || cursor_.skip("&&")) {
      return Joint::conjunction;
    }
    return cursor_.skip_keyword("OR") || cursor_.skip("||") ? Joint::disjunction : Joint::none;
  }

  Role read_role() {
    cursor_.skip_space();
    const std::size_t start = cursor_.position();
    if (cursor_.skip_keyword("NOT")) {
      cursor_.skip_space();
      return Role::prohibited;
    }
    const bool required = cursor_.skip("+");
    // A sign with a space after it is only punctuation.
    if ((required || cursor_.skip("-") || cursor_.skip("!")) && !cursor_.at_space()) {
      return required ? Role::required : Role::prohibited;
    }
    cursor_.rewind(start);
    return Role::unmarked;
  }

  Result<MaybeQuery> read_subject_and_value(Subject subject, std::size_t depth) {
    const std::size_t start = cursor_.position();
    const std::string name = cursor_.at_any("/<>'") ? "" : cursor_.read_until(":()[]{}\"^~").text;
    cursor_.skip_space();
    if (name.empty() || !cursor_.skip(":")) {
      cursor_.rewind(start);
      return read_value(subject, depth);
    }
    cursor_.skip_space();
    const bool asks_presence = name == "_exists_";
    const auto fields = context_.fields(asks_presence ? cursor_.read_until("()^").text : name);
    if (!fields) {
      return cursor_.fail_at(start, fields.error().message);
    }
    if (asks_presence) {
      TRY(context_.spend(fields->size()));
      return TRY(in_any_field(*fields, exists));
    }
    return read_value({*fields, true}, depth);
  }

  Result<MaybeQuery> read_value(Subject subject, std::size_t depth) {
    const std::size_t start = cursor_.position();
    if (!cursor_.skip("(")) {
      return ValueParser(cursor_, options_, context_, subject).parse();
    }
    if (depth == max_group_depth) {
      return cursor_.fail_at(start, fmt::format("groups are nested deeper than the limit of {}", max_group_depth));
    }
    cursor_.skip_space();
    if (cursor_.at_any(")")) {
      return cursor_.fail_at(start, "the group is empty");
    }
    MaybeQuery group = TRY(read_clauses(subject, depth + 1));
    if (!cursor_.skip(")")) {
      return cursor_.fail_at(start, "this parenthesis is never closed");
    }
    return group;
  }

  Result<float> read_boost() {
    const std::size_t start = cursor_.position();
    Result<float> boost = cursor_.skip("^") ? as_boost({Json::Kind::string, "^", cursor_.read_until("()").text}) : 1;
    return boost ? boost : cursor_.fail_at(start, boost.error().message);
  }

  TextCursor cursor_;
  const QueryStringOptions& options_;
  Context& context_;
};

}  // namespace

Result<Query> parse_query_string(std::string_view text, const QueryStringOptions& options, Context& context) {
  return QueryStringParser(text, options, context).parse();
}

}  // namespace millrace::query
