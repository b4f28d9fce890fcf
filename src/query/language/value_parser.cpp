#include "query/language/value_parser.hpp"

#include <utility>

#include "query/language/regexp.hpp"
#include "query/logic.hpp"
#include "query/options.hpp"

namespace millrace::query {
namespace {

using splitindex::Query;

constexpr std::string_view term_stops = "()[]{}\"^~";

bool is_every_field(const Field& field) {
  return field.path == splitindex::every_field;
}

}  // namespace

template <class Ask>
Result<MaybeQuery> ValueParser::ask(Ask question, std::size_t clauses) {
  Result<Query> query = context_.spend(clauses * subject_.fields.size()).and_then([&] {
    return in_any_field(subject_.fields, question, options_.tie_breaker);
  });
  if (!query) {
    return cursor_.fail_at(start_, query.error().message);
  }
  return std::move(*query);
}

Result<MaybeQuery> ValueParser::parse() {
  if (at_quote()) {
    return phrase();
  }
  if (cursor_.at_any("/")) {
    return regexp();
  }
  if (cursor_.at_any("<>")) {
    return comparison();
  }
  if (cursor_.at_any("[{")) {
    return range();
  }
  if (is_quickwit() && cursor_.skip_keyword("IN")) {
    cursor_.skip_space();
    if (cursor_.skip("[")) {
      return set();
    }
    cursor_.rewind(start_);
  }
  return term();
}

Result<MaybeQuery> ValueParser::term() {
  const Token token = cursor_.read_until(term_stops);
  if (token.text.empty()) {
    return cursor_.fail_at(start_, "expected a value");
  }
  if (token.pattern == "*") {
    return ask([](const Field& field) { return is_every_field(field) ? all_or_none(true) : exists(field); });
  }
  if (token.has_wildcards) {
    if (!options_.allow_leading_wildcard && (token.pattern.front() == '*' || token.pattern.front() == '?')) {
      return cursor_.fail_at(start_, "[allow_leading_wildcard] is off");
    }
    return ask([&](const Field& field) { return fits_value_or_word(field, PatternSyntax::wildcard, token.pattern); });
  }
  TextMatch how{options_.all_required ? TextMatch::Order::every_word : TextMatch::Order::any_word};
  if (cursor_.skip("~")) {
    const std::string edits = cursor_.read_until(term_stops).text;
    const Result<Fuzziness> fuzziness = edits.empty() ? options_.fuzziness : Fuzziness::parse(edits);
    if (!fuzziness) {
      return cursor_.fail_at(start_, fuzziness.error().message);
    }
    how.fuzziness = {fuzziness->one_edit_from, fuzziness->two_edits_from, options_.fuzziness.prefix_length,
                     options_.fuzziness.transpositions};
  } else if (is_quickwit()) {
    how.order = TextMatch::Order::phrase;
  }
  return text(token.text, how);
}

Result<MaybeQuery> ValueParser::phrase() {
  const Token token = TRY(read_value(""));
  TextMatch how{.order = TextMatch::Order::phrase, .slop = options_.phrase_slop};
  if (cursor_.skip("~")) {
    const std::size_t position = cursor_.position();
    const Result<std::uint32_t> slop = as_slop({Json::Kind::string, "~", cursor_.read_until(term_stops).text});
    if (!slop) {
      return cursor_.fail_at(position, slop.error().message);
    }
    how.slop = *slop;
  } else {
    how.last_is_prefix = cursor_.skip("*");
  }
  return text(token.text, how);
}

Result<MaybeQuery> ValueParser::text(const std::string& text, const TextMatch& how) {
  const std::size_t words = splitindex::words_of(text).size();
  if (words > 0) {
    return ask([&](const Field& field) { return matches(field, text, how); }, words);
  }
  if (!subject_.is_named &&
      std::ranges::none_of(subject_.fields, [](const Field& field) { return field.kind == Field::Kind::keyword; })) {
    return std::nullopt;
  }
  return ask([&](const Field& field) { return equals(field, text); });
}

Result<MaybeQuery> ValueParser::regexp() {
  if (!cursor_.read_quoted() || !(cursor_.at_end() || cursor_.at_space() || cursor_.at_any(")^"))) {
    return cursor_.fail_at(start_, "a slash starts a regular expression, which must end with one; quote a path");
  }
  const Result<std::string> pattern = translate_regexp(cursor_.slice(start_ + 1, cursor_.position() - 1), "all");
  return ask([&](const Field& field) -> Result<Query> {
    return fits_value_or_word(field, PatternSyntax::regexp, TRY(pattern));
  });
}

Result<MaybeQuery> ValueParser::comparison() {
  const bool is_upper = !cursor_.skip(">") && cursor_.skip("<");
  const bool inclusive = cursor_.skip("=");
  End end = TRY(read_end(term_stops));
  if (end) {
    end->inclusive = inclusive;
  }
  return is_upper ? between({}, end) : between(end, {});
}

Result<MaybeQuery> ValueParser::range() {
  const bool includes_lower = !cursor_.skip("{") && cursor_.skip("[");
  End lower = TRY(read_end("]}"));
  cursor_.skip_space();
  if (!cursor_.skip_keyword("TO")) {
    return cursor_.fail_at(cursor_.position(), "expected TO");
  }
  End upper = TRY(read_end("]}"));
  cursor_.skip_space();
  const bool includes_upper = cursor_.skip("]");
  if (!includes_upper && !cursor_.skip("}")) {
    return cursor_.fail_at(cursor_.position(), "expected ] or }");
  }
  for (const auto& [end, inclusive] : {std::pair(&lower, includes_lower), std::pair(&upper, includes_upper)}) {
    if (*end) {
      (*end)->inclusive = inclusive;
    }
  }
  return between(lower, upper);
}

Result<MaybeQuery> ValueParser::between(const End& lower, const End& upper) {
  const auto bound = [](const End& end) {
    return end ? std::optional(splitindex::Bound<const Json*>{&end->value, end->inclusive}) : std::nullopt;
  };
  return ask([&](const Field& field) { return within(field, {bound(lower), bound(upper)}, options_.dates); });
}

Result<MaybeQuery> ValueParser::set() {
  std::vector<std::string> values;
  for (cursor_.skip_space(); !cursor_.skip("]"); cursor_.skip_space()) {
    values.push_back(TRY(read_value("]")).text);
  }
  return ask([&](const Field& field) { return among(field, values, context_); });
}

Result<Token> ValueParser::read_value(std::string_view stops) {
  const std::size_t start = cursor_.position();
  const bool quoted = at_quote();
  std::optional<Token> token = quoted ? cursor_.read_quoted() : cursor_.read_until(stops);
  if (cursor_.position() == start) {
    return cursor_.fail_at(start, quoted ? "the quote is never closed" : "expected a value");
  }
  return std::move(*token);
}

Result<ValueParser::End> ValueParser::read_end(std::string_view stops) {
  cursor_.skip_space();
  const bool quoted = at_quote();
  Token token = TRY(read_value(stops));
  if (!quoted && token.pattern == "*") {
    return std::nullopt;
  }
  return splitindex::Bound<Json>{{Json::Kind::string, "the bound", std::move(token.text)}};
}

}  // namespace millrace::query
