#include "mapping/answers.hpp"

#include <algorithm>
#include <utility>

#include "mapping/token_test.hpp"
#include "query/leaves.hpp"
#include "query/logic.hpp"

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
  [[nodiscard]] Answer fits_value_or_word(PatternSyntax syntax, const std::string& pattern) const override {
    return fits(syntax, pattern, false);
  }

  /// Where sorts see strings in lower case, so do ranges.
  [[nodiscard]] Answer within(const Bounds& bounds, const query::DateDialect& dates) const override {
    Query range = TRY(query::within(plain, bounds, dates));
    if (auto* texts = std::get_if<splitindex::TextRange>(&range.node); texts != nullptr && !plain.column.empty()) {
      texts->field = plain.column;
      for (auto* end : {&texts->interval.lower, &texts->interval.upper}) {
        if (*end) {
          (*end)->value = to_lowercase((*end)->value);
        }
      }
    }
    return range;
  }

  [[nodiscard]] std::shared_ptr<const query::DateFormat> date_format() const override { return nullptr; }

  const query::Field plain;
};

class Words final : public PlainAnswers {
 public:
  using PlainAnswers::PlainAnswers;

  [[nodiscard]] Answer equals(const std::string& text, bool case_insensitive) const override {
    const bool may_be_word = case_insensitive || splitindex::words_of(text) == Tokens{text};
    const bool is_other_type = splitindex::parse_number(text) || splitindex::parse_instant(text);
    return may_be_word || is_other_type ? query::equals(plain, text, case_insensitive) : query::all_or_none(false);
  }

  [[nodiscard]] Answer matches(const std::string& text, const TextMatch& how) const override {
    return query::matches({plain.path}, text, how);
  }

  [[nodiscard]] Answer fits_value_or_word(PatternSyntax syntax, const std::string& pattern) const override {
    return query::fits_value_or_word(plain, syntax, pattern);
  }
};

class Dates final : public PlainAnswers {
 public:
  Dates(query::Field field, DateReader reader, bool in_millis)
      : PlainAnswers(std::move(field)), reader_(std::move(reader)), in_millis_(in_millis) {}

  [[nodiscard]] Answer equals(const std::string& text, bool case_insensitive) const override {
    const Json value{Json::Kind::string, "", text};
    const std::optional<query::DateSpan> span = read(value, {});
    if (!span) {
      return query::equals(plain, text, case_insensitive);
    }
    return Query{splitindex::DateRange{plain.path, {end_of(*span, false, true), end_of(*span, true, true)}}};
  }

  [[nodiscard]] Answer within(const Bounds& bounds, const query::DateDialect& dates) const override {
    splitindex::DateRange range{plain.path, {}};
    for (const bool is_upper : {false, true}) {
      if (const auto& bound = is_upper ? bounds.upper : bounds.lower) {
        std::optional<query::DateSpan> span = dates.format ? std::nullopt : read(*bound->value, dates.zone);
        span = span ? span : dates.read(*bound->value);
        if (!span) {
          return fail(ErrorKind::invalid_argument, "[{}] is not a date that [{}] takes", bound->value->text,
                      plain.path);
        }
        (is_upper ? range.interval.upper : range.interval.lower) = end_of(*span, is_upper, bound->inclusive);
      }
    }
    return Query{std::move(range)};
  }

  [[nodiscard]] std::shared_ptr<const query::DateFormat> date_format() const override { return reader_.first_format(); }

 private:
  /// Both APIs also take a date with slashes in a query.
  [[nodiscard]] std::optional<query::DateSpan> read(const Json& value, const query::TimeZone& zone) const {
    static const query::DateFormat slashed = query::DateFormat::parse("yyyy/MM/dd HH:mm:ss||yyyy/MM/dd").value();
    const std::optional<query::DateSpan> span = reader_.read(value.text, zone);
    return span ? span : slashed.read(value.text, zone);
  }

  /// An inclusive end takes in all of the span, and an exclusive one none of it. It is no finer than the values.
  [[nodiscard]] Bound<splitindex::Instant> end_of(query::DateSpan span, bool is_upper, bool inclusive) const {
    if (is_upper == inclusive) {
      return {query::to_instant(span.last), inclusive};
    }
    return {query::to_instant(in_millis_ ? absl::FromUnixMillis(ToUnixMillis(span.first)) : span.first), inclusive};
  }

  DateReader reader_;
  bool in_millis_;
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
    Query of_tokens = has({{case_insensitive ? to_lowercase(text) : text}, false, case_insensitive});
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
    if (how.order == TextMatch::Order::phrase && !tokens_overlap_) {
      return query::any_of({TRY(query::equals(plain, text)), has({wanted, how.last_is_prefix})});
    }
    std::vector<Query> each;
    each.reserve(wanted.size());
    for (const std::string& token : wanted) {
      each.push_back(has({{token}, how.last_is_prefix && &token == &wanted.back()}));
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
    const splitindex::TextPattern whole{plain.path, syntax, text, splitindex::TextPattern::Scope::whole_value,
                                        case_insensitive};
    return has({{}, false, case_insensitive, whole});
  }

 private:
  [[nodiscard]] Query has(WantedTokens wanted) const {
    return {TextTest{plain.path, TokenTest(analyzer_, std::move(wanted))}};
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

query::Field of_dates(query::Field plain, DateReader dates, bool in_millis) {
  return answered_by<Dates>(std::move(plain), std::move(dates), in_millis);
}

query::Field of_words(query::Field plain) {
  return answered_by<Words>(std::move(plain));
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
