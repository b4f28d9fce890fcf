#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <algorithm>
#include <array>
#include <utility>

#include "query/language/query_string.hpp"
#include "query/language/value_parser.hpp"
#include "query/logic.hpp"
#include "query/options.hpp"

namespace millrace::query {
namespace {

using splitindex::Query;

/// The characters of the operators that `flags` turns on.
Result<std::string> operators_of(std::string_view flags) {
  using Flag = std::pair<std::string_view, std::string_view>;
  constexpr std::array<Flag, 13> known{{{"ALL", "+|-\"*()~\\ "},
                                        {"NONE", ""},
                                        {"AND", "+"},
                                        {"OR", "|"},
                                        {"NOT", "-"},
                                        {"PHRASE", "\""},
                                        {"PREFIX", "*"},
                                        {"PRECEDENCE", "()"},
                                        {"FUZZY", "~"},
                                        {"NEAR", "~"},
                                        {"SLOP", "~"},
                                        {"ESCAPE", "\\"},
                                        {"WHITESPACE", " "}}};
  std::string operators;
  for (const std::string& name :
       std::vector<std::string>(absl::StrSplit(absl::AsciiStrToUpper(std::string(flags)), '|'))) {
    const auto* flag = std::ranges::find(known, name, &Flag::first);
    if (flag == known.end()) {
      return fail(ErrorKind::invalid_argument, "[flags] has the unknown flag [{}]", name);
    }
    operators.append(flag->second);
  }
  return operators;
}

/// Escapes whatever would be an operator that is off, so that the parser need not know of flags.
std::string with_plain_characters(std::string_view text, const std::string& operators) {
  std::string escaped;
  bool after_escape = false;
  for (const char character : text) {
    const char symbol = absl::ascii_isspace(character) ? ' ' : character;
    const bool is_off = std::string_view("+|-\"*()~\\ ?").contains(symbol) && !operators.contains(symbol);
    if (is_off && !after_escape) {
      escaped.push_back('\\');
    }
    escaped.push_back(character);
    after_escape = !after_escape && !is_off && character == '\\';
  }
  return escaped;
}

/// Joins clauses from left to right, with no precedence.
struct Chain {
  std::vector<Query> links;
  bool all_required = false;

  Result<> add(Query query, bool by_and, Context& context) {
    if (links.size() > 1 && by_and != all_required) {
      TRY(context.spend(max_clauses / max_json_depth));  // Each change of operator makes the tree a level deeper.
      links = {TRY(take({}))};
    }
    all_required = by_and;
    links.push_back(std::move(query));
    return {};
  }

  Result<Query> take(const std::string& minimum_should_match) {
    if (all_required || links.size() == 1) {
      return all_of(std::move(links));
    }
    const auto minimum = minimum_should_match.empty() ? 1 : TRY(minimum_to_match(minimum_should_match, links.size()));
    return at_least(std::max(minimum, 1U), std::move(links));
  }
};

class SimpleParser {
 public:
  SimpleParser(std::string_view text, const QueryStringOptions& options, Context& context)
      : cursor_(text), options_(options), context_(context) {}

  Result<MaybeQuery> read_chain(std::size_t depth) {
    if (depth > max_group_depth) {
      return fail(ErrorKind::invalid_argument, "groups are nested deeper than the limit of {}", max_group_depth);
    }
    Chain chain;
    char joint = 0;  // The first operator since the last clause.
    bool negated = false;
    while (!cursor_.at_end() && !(depth > 0 && cursor_.skip(")"))) {
      if (cursor_.skip("-")) {
        negated = !negated;
        continue;
      }
      if (const bool is_and = cursor_.skip("+"); is_and || cursor_.skip("|")) {
        joint = joint != 0 ? joint : is_and ? '+' : '|';
      } else if (!cursor_.skip_space() && !cursor_.skip(")")) {
        if (MaybeQuery query = TRY(cursor_.skip("(") ? read_chain(depth + 1) : read_text())) {
          const bool joins_by_and = joint != 0 ? std::exchange(joint, 0) == '+' : options_.all_required;
          TRY(chain.add(negated ? negation(std::move(*query)) : std::move(*query), joins_by_and, context_));
        }
      }
      negated = false;
    }
    if (chain.links.empty()) {
      return std::nullopt;
    }
    return TRY(chain.take(depth == 0 ? options_.minimum_should_match : ""));
  }

 private:
  static constexpr std::string_view stops = "+|\"()~";

  Result<MaybeQuery> read_text() {
    const std::optional<Token> quoted = cursor_.at_any("\"") ? cursor_.read_quoted() : std::nullopt;
    if (!quoted && cursor_.skip("\"")) {
      return std::nullopt;
    }
    Token token = quoted ? *quoted : cursor_.read_until(stops);
    TextMatch how{options_.all_required ? TextMatch::Order::every_word : TextMatch::Order::any_word};
    const std::optional<Json> amount =
        cursor_.skip("~") ? std::optional(Json{Json::Kind::string, "~", cursor_.read_until(stops).text}) : std::nullopt;
    if (quoted) {
      how.order = TextMatch::Order::phrase;
      how.slop = amount ? as_slop(*amount).value_or(0) : 0;
    } else if (amount) {
      const std::uint64_t edits = amount->text.empty() ? 2 : std::min<std::uint64_t>(2, as_count(*amount).value_or(0));
      how.fuzziness = *Fuzziness::parse(std::to_string(edits));
      how.fuzziness->prefix_length = options_.fuzziness.prefix_length;
      how.fuzziness->transpositions = options_.fuzziness.transpositions;
    } else if (token.pattern == "*") {
      return all_or_none(true);
    } else if (token.pattern.ends_with('*') && !token.pattern.ends_with("\\*")) {
      token.text.pop_back();
      return ask(1, [&](const Field& field) { return fits_value_or_word(field, PatternSyntax::prefix, token.text); });
    }
    const std::size_t words = splitindex::words_of(token.text).size();
    if (words == 0) {
      return std::nullopt;
    }
    return ask(words, [&](const Field& field) { return matches(field, token.text, how); });
  }

  template <class Ask>
  Result<MaybeQuery> ask(std::size_t clauses, Ask question) {
    TRY(context_.spend(clauses * options_.fields.size()));
    return TRY(in_any_field(options_.fields, question, 1));
  }

  TextCursor cursor_;
  const QueryStringOptions& options_;
  Context& context_;
};

}  // namespace

Result<Query> parse_simple_query_string(std::string_view text, std::string_view flags,
                                        const QueryStringOptions& options, Context& context) {
  const std::string escaped = with_plain_characters(text, TRY(operators_of(flags)));
  return TRY(SimpleParser(escaped, options, context).read_chain(0)).value_or(all_or_none(false));
}

}  // namespace millrace::query
