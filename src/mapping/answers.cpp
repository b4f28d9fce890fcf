#include "mapping/answers.hpp"

#include <algorithm>
#include <utility>

#include "query/leaves.hpp"
#include "query/logic.hpp"
#include "splitindex/text/pattern.hpp"

namespace millrace::mapping {
namespace {

using query::Json;
using query::PatternSyntax;
using query::TextMatch;
using splitindex::Bound;
using splitindex::Interval;
using splitindex::Query;
using splitindex::TextTest;
using Bounds = Interval<const Json*>;
using Tokens = std::vector<std::string>;

/// Answers as the field would anyway.
class PlainAnswers : public query::Answers {
 public:
  explicit PlainAnswers(query::Field field) : plain(std::move(field)) {}

  [[nodiscard]] Answer equals(const std::string& text, bool case_insensitive) const override {
    return query::equals(plain, text, case_insensitive);
  }
  [[nodiscard]] Answer among(Tokens texts, query::Context& context) const override {
    TRY(context.spend(texts.size()));
    std::vector<Query> each;
    for (const std::string& text : texts) {
      each.push_back(TRY(equals(text, false)));
    }
    return query::unscored(query::any_of(std::move(each)));
  }
  [[nodiscard]] Answer resembles(const std::string& text, const query::Fuzziness& fuzziness) const override {
    return query::resembles(plain, text, fuzziness);
  }
  [[nodiscard]] Answer matches(const std::string& text, const TextMatch& /*how*/) const override {
    return equals(text, false);
  }
  [[nodiscard]] Answer fits(PatternSyntax syntax, const std::string& pattern, bool case_insensitive) const override {
    return query::fits(plain, syntax, pattern, case_insensitive);
  }
  [[nodiscard]] Answer within(const Bounds& bounds, const query::DateDialect& dates) const override {
    return query::within(plain, bounds, dates);
  }

  const query::Field plain;
};

class Dates final : public PlainAnswers {
 public:
  Dates(query::Field field, DateReader reader) : PlainAnswers(std::move(field)), reader_(std::move(reader)) {}

  [[nodiscard]] Answer equals(const std::string& text, bool case_insensitive) const override {
    const std::optional<query::DateSpan> span = reader_.read(text);
    if (!span) {
      return query::equals(plain, text, case_insensitive);
    }
    using End = Bound<splitindex::Instant>;
    return Query{
        splitindex::DateRange{plain.path, {End{query::to_instant(span->first)}, End{query::to_instant(span->last)}}}};
  }

  [[nodiscard]] Answer within(const Bounds& bounds, const query::DateDialect& dates) const override {
    Bounds standard = bounds;
    std::array<Json, 2> respelled;
    for (const bool is_upper : {false, true}) {
      auto& bound = is_upper ? standard.upper : standard.lower;
      if (const auto span = bound && !dates.format ? reader_.read(bound->value->text, dates.zone) : std::nullopt) {
        const absl::Time time = is_upper == bound->inclusive ? span->last : span->first;
        respelled.at(is_upper ? 1 : 0) = {Json::Kind::string, bound->value->key,
                                          absl::FormatTime("%E4Y-%m-%dT%H:%M:%E9SZ", time, absl::UTCTimeZone())};
        bound->value = &respelled.at(is_upper ? 1 : 0);
      }
    }
    return query::within(plain, standard, dates);
  }

 private:
  DateReader reader_;
};

class WholeValues : public PlainAnswers {
 public:
  using PlainAnswers::PlainAnswers;

  [[nodiscard]] Answer among(Tokens texts, query::Context& context) const override {
    return query::among(plain, std::move(texts), context);
  }

  [[nodiscard]] Answer matches(const std::string& text, const TextMatch& how) const override {
    if (how.last_is_prefix) {
      return fits(PatternSyntax::prefix, text, false);
    }
    return how.fuzziness ? resembles(text, *how.fuzziness) : equals(text, false);
  }
};

class NormalizedValues final : public WholeValues {
 public:
  NormalizedValues(query::Field field, Analyzer normalizer)
      : WholeValues(std::move(field)), normalizer_(std::move(normalizer)) {}

  [[nodiscard]] Answer equals(const std::string& text, bool case_insensitive) const override {
    return query::equals(plain, normalizer_.normalized(text), case_insensitive);
  }

  [[nodiscard]] Answer among(Tokens texts, query::Context& context) const override {
    std::ranges::transform(texts, texts.begin(), [&](const std::string& text) { return normalizer_.normalized(text); });
    return query::among(plain, std::move(texts), context);
  }

  [[nodiscard]] Answer resembles(const std::string& text, const query::Fuzziness& fuzziness) const override {
    return query::resembles(plain, normalizer_.normalized(text), fuzziness);
  }

  [[nodiscard]] Answer fits(PatternSyntax syntax, const std::string& pattern, bool case_insensitive) const override {
    const bool has_classes = syntax == PatternSyntax::regexp;
    return query::fits(plain, syntax, has_classes ? pattern : normalizer_.normalized(pattern), case_insensitive);
  }

  [[nodiscard]] Answer within(const Bounds& bounds, const query::DateDialect& /*dates*/) const override {
    const auto end = [&](const std::optional<Bound<const Json*>>& bound) {
      return bound ? std::optional(Bound<std::string>{normalizer_.normalized(bound->value->text), bound->inclusive})
                   : std::nullopt;
    };
    return Query{splitindex::TextRange{plain.path, {end(bounds.lower), end(bounds.upper)}}};
  }

 private:
  Analyzer normalizer_;
};

class TokenizedValues final : public PlainAnswers {
 public:
  TokenizedValues(query::Field field, Analyzer analyzer, bool tokens_overlap)
      : PlainAnswers(std::move(field)), analyzer_(std::move(analyzer)), tokens_overlap_(tokens_overlap) {}

  [[nodiscard]] Answer equals(const std::string& text, bool case_insensitive) const override {
    const std::string wanted = case_insensitive ? to_lowercase(text) : text;
    Query of_tokens = any_token(
        [=](const std::string& token) { return case_insensitive ? to_lowercase(token) == wanted : token == wanted; });
    return query::any_of({TRY(query::equals(plain, text, case_insensitive)), std::move(of_tokens)});
  }

  [[nodiscard]] Answer resembles(const std::string& /*text*/, const query::Fuzziness& /*fuzziness*/) const override {
    return unsupported("fuzziness");
  }

  [[nodiscard]] Answer matches(const std::string& text, const TextMatch& how) const override {
    if (how.fuzziness || how.slop > 0) {
      return unsupported(how.fuzziness ? "fuzziness" : "slop");
    }
    const Tokens wanted = analyzer_.tokens(text);
    if (wanted.empty()) {
      return query::all_or_none(how.all_if_wordless);
    }
    const std::size_t prefix_place = how.last_is_prefix ? wanted.size() - 1 : wanted.size();
    const auto same = [prefix_place](const std::string& token, const std::string& asked, std::size_t place) {
      return place == prefix_place ? token.starts_with(asked) : token == asked;
    };
    if (how.order == TextMatch::Order::phrase && !tokens_overlap_) {
      return query::any_of({TRY(query::equals(plain, text)), test([=](const Tokens& tokens) {
                              return !std::ranges::search(tokens, wanted, [&](const auto& token, const auto& asked) {
                                        return same(token, asked, &asked - wanted.data());
                                      }).empty();
                            })});
    }
    std::vector<Query> each;
    for (std::size_t place = 0; place < wanted.size(); ++place) {
      each.push_back(
          any_token([same, place, asked = wanted[place]](const auto& token) { return same(token, asked, place); }));
    }
    std::uint32_t minimum = wanted.size();
    if (how.order == TextMatch::Order::any_word) {
      minimum = how.minimum_should_match.empty() ? 1 : TRY(query::minimum_to_match(how.minimum_should_match, minimum));
    }
    return query::any_of({TRY(query::equals(plain, text)), query::at_least(std::max(minimum, 1U), std::move(each))});
  }

  [[nodiscard]] Answer fits(PatternSyntax syntax, const std::string& pattern, bool case_insensitive) const override {
    TRY(query::fits(plain, syntax, pattern, case_insensitive));  // For its limits.
    const std::string text = syntax == PatternSyntax::regexp ? pattern : analyzer_.normalized(pattern);
    const auto compiled = std::make_shared<const splitindex::Pattern>(splitindex::TextPattern{
        plain.path, syntax, text, splitindex::TextPattern::Scope::whole_value, case_insensitive});
    return any_token([=](const std::string& token) {
      return compiled->matches_word(case_insensitive ? to_lowercase(token) : token);
    });
  }

 private:
  template <class Test>
  [[nodiscard]] Query test(Test passes) const {
    return {
        TextTest{plain.path, [analyzer = analyzer_, passes](auto value) { return passes(analyzer.tokens(value)); }}};
  }

  template <class Test>
  [[nodiscard]] Query any_token(Test passes) const {
    return test([passes](const Tokens& tokens) { return std::ranges::any_of(tokens, passes); });
  }

  static Result<Query> unsupported(std::string_view option) {
    return fail(ErrorKind::unsupported, "[{}] is supported only on fields with the default tokenizer or none", option);
  }

  Analyzer analyzer_;
  bool tokens_overlap_;
};

template <class Kind, class... Arguments>
query::Field answered_by(query::Field field, Arguments... arguments) {
  field.answers = std::make_shared<const Kind>(field, std::move(arguments)...);
  return field;
}

}  // namespace

query::Field of_dates(query::Field plain, DateReader dates) {
  return answered_by<Dates>(std::move(plain), std::move(dates));
}

query::Field of_whole_values(query::Field plain) {
  return answered_by<WholeValues>(std::move(plain));
}

query::Field of_normalized_values(query::Field plain, Analyzer normalizer) {
  return answered_by<NormalizedValues>(std::move(plain), std::move(normalizer));
}

query::Field of_tokens(query::Field plain, Analyzer analyzer, bool tokens_overlap) {
  return answered_by<TokenizedValues>(std::move(plain), std::move(analyzer), tokens_overlap);
}

}  // namespace millrace::mapping
