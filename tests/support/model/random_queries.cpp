#include "support/model/random_searches.hpp"

#include <re2/re2.h>

#include <algorithm>

#include "base/overloaded.hpp"
#include "support/model/random_documents.hpp"
#include "support/model/random_scalars.hpp"
#include "support/model/text.hpp"

namespace millrace::model {
namespace {

using namespace splitindex;

class QueryMaker {
 public:
  QueryMaker(Dice& dice, std::span<const Document> documents) : dice_(dice), documents_(documents) {}

  Query query(int depth) {
    if (depth == 0 || dice_.one_in(2)) {
      return leaf();
    }
    Boolean boolean{clauses(depth, 2), clauses(depth, 1), clauses(depth, 3), 0};
    boolean.minimum_should_match = dice_.below(boolean.should.size() + (dice_.one_in(10) ? 2 : 1));
    boolean.filter = clauses(depth, dice_.one_in(3) ? 1 : 0);
    return {boolean};
  }

 private:
  std::vector<Query> clauses(int depth, std::size_t most) {
    std::vector<Query> queries(dice_.below(most + 1));
    std::ranges::generate(queries, [&] { return query(depth - 1); });
    return queries;
  }

  Query leaf() {
    const Document& document = dice_.pick(documents_);
    if (document.fields.empty() || dice_.one_in(15)) {
      return dice_.one_of<Query>({{MatchAll{}}, {MatchNone{}}, {Exists{random_field_name(dice_)}}});
    }
    if (const Document& other = dice_.pick(documents_); dice_.one_in(30)) {
      return dice_.one_of<Query>({{Ids{{to_string(document.id), document.own_id, to_string(other.id), "0-0"}}},
                                  {IdRange{document.id, other.id}}});
    }
    const Field& sample = dice_.pick(document.fields);
    const std::string field = dice_.one_in(8)    ? std::string(every_field)
                              : dice_.one_in(10) ? random_field_name(dice_)
                                                 : sample.path;
    if (dice_.one_in(15)) {
      return {Exists{field}};
    }
    const Scalar& scalar = sample.scalar;
    const Scalar& other = another_like(sample);
    if (scalar.is_text() && dice_.one_in(3) && spelled_number(scalar.text)) {
      const Number number = *spelled_number(scalar.text);
      return {NumberRange{field, interval(number, spelled_number(other.text).value_or(number)), !dice_.one_in(5)}};
    }
    return std::visit(
        Overloaded{
            [&](bool value) -> Query { return {BooleanEquals{field, value}}; },
            [&](Number number) -> Query {
              if (dice_.one_in(5)) {
                return {NumberIn{field, {number, number + 1, std::get<Number>(other.value)}}};
              }
              const Number nudge = dice_.one_in(5) ? dice_.one_of({-1.0, -0.5, 0.001, 1.0}) : 0;
              return {NumberRange{field, interval(number + nudge, std::get<Number>(other.value)), dice_.one_in(3)}};
            },
            [&](Instant instant) -> Query {
              instant.nanoseconds += dice_.one_in(3) ? dice_.between(-1, 1) : 0;
              return dice_.one_in(4) ? text_leaf(field, scalar, other)
                                     : Query{DateRange{field, interval(instant, std::get<Instant>(other.value))}};
            },
            [&](const std::string& /*text*/) { return text_leaf(field, scalar, other); },
        },
        scalar.value);
  }

  /// A value of the same field and type, or failing that the sample itself.
  const Scalar& another_like(const Field& sample) {
    for (int attempt = 0; attempt < 20; ++attempt) {
      for (const Field& field : dice_.pick(documents_).fields) {
        if (field.path == sample.path && field.scalar.value.index() == sample.scalar.value.index()) {
          return field.scalar;
        }
      }
    }
    return sample.scalar;
  }

  template <class T>
  Interval<T> interval(const T& one, const T& other) {
    if (dice_.one_in(4)) {
      return Interval<T>::only(one);
    }
    Interval<T> result{Bound<T>{std::min(one, other), dice_.one_in(2)},
                       Bound<T>{std::max(one, other), dice_.one_in(2)}};
    if (dice_.one_in(20)) {
      std::swap(result.lower, result.upper);
    }
    for (auto* end : {&result.lower, &result.upper}) {
      if (dice_.one_in(4)) {
        end->reset();
      }
    }
    return result;
  }

  Query text_leaf(const std::string& field, const Scalar& scalar, const Scalar& other) {
    switch (dice_.below(11)) {
      case 8:
        return {TextIn{field, {scalar.text, other.text, near_miss(other.text)}}};
      case 9: {
        const std::string prefix = to_utf8(to_characters(scalar.text).substr(0, dice_.below(8)));
        return {TextTest{field, [=](std::string_view text) { return text.starts_with(prefix) && text.size() % 3 > 0; },
                         prefix}};
      }
      case 10:
        return {fuzzy(field, scalar)};
      case 0:
      case 1:
        return {TextEquals{field, dice_.one_in(4) ? near_miss(scalar.text) : scalar.text}};
      case 2:
        return {TextRange{field, interval(dice_.one_in(2) ? near_miss(scalar.text) : scalar.text, other.text)}};
      case 3:
      case 4:
      case 5:
        return {phrase(field, scalar.words, other.words)};
      default:
        return {pattern(field, scalar)};
    }
  }

  std::string near_miss(const std::string& text) {
    const std::u32string characters = to_characters(text);
    return dice_.one_of<std::string>(
        {lower_case(text), "0" + text, text + "0", to_utf8(characters.substr(0, dice_.below(characters.size() + 1)))});
  }

  Phrase phrase(const std::string& field, const std::vector<std::string>& words,
                const std::vector<std::string>& others) {
    if (words.empty()) {
      return {field, {}};
    }
    const std::size_t first = dice_.below(words.size());
    const std::size_t last = std::min(words.size(), first + dice_.one_of({1, 1, 2, 3, 6}));
    Phrase result{field, {words.begin() + first, words.begin() + last}};
    if (dice_.one_in(8)) {
      dice_.shuffle(result.words);
    } else if (dice_.one_in(8) && !others.empty()) {
      result.words.back() = dice_.pick(others);
    } else if (dice_.one_in(8)) {
      result.words = split_words(near_miss(result.words.front()));
    }
    if (dice_.one_in(4) && result.words.size() > 1) {
      result.slop = 1 + dice_.below(4);
      result.words.erase(result.words.begin() + dice_.below(result.words.size()));
    }
    if (dice_.one_in(5) && !result.words.empty()) {
      const std::u32string characters = to_characters(result.words.back());
      result.words.back() = to_utf8(characters.substr(0, 1 + dice_.below(characters.size())));
      result.last_is_prefix = true;
    }
    return result;
  }

  Fuzzy fuzzy(const std::string& field, const Scalar& scalar) {
    const bool by_word = !scalar.words.empty() && (scalar.text.size() > 40 || dice_.one_in(2));
    std::u32string text = to_characters(by_word ? dice_.pick(scalar.words) : scalar.text);
    for (std::size_t edits = dice_.below(3); edits > 0 && text.size() > 1; --edits) {
      const std::size_t place = dice_.below(text.size() - 1);
      text.replace(place, 2,
                   dice_.one_of<std::u32string>({{text[place + 1], text[place]}, {text[place]}, {text[place], U'x'}}));
    }
    return {field,
            to_utf8(text),
            by_word ? TextPattern::Scope::any_word : TextPattern::Scope::whole_value,
            std::uint32_t(dice_.below(3)),
            dice_.one_of({0U, 0U, 2U}),
            !dice_.one_in(3)};
  }

  TextPattern pattern(const std::string& field, const Scalar& scalar) {
    using enum TextPattern::Syntax;
    TextPattern result{field, dice_.one_of({prefix, wildcard, regexp}), "", {}, dice_.one_in(3)};
    std::string text = result.case_insensitive && dice_.one_in(2) ? lower_case(scalar.text) : scalar.text;
    if (!scalar.words.empty() && dice_.one_in(2)) {
      result.scope = TextPattern::Scope::any_word;
      text = dice_.pick(scalar.words);
    }
    const std::u32string characters = to_characters(text);
    result.pattern = result.syntax == prefix ? to_utf8(characters.substr(0, dice_.below(characters.size() + 1)))
                                             : blurred(characters, result.syntax == regexp);
    if (result.syntax == regexp) {
      result.pattern = "(?s)" + result.pattern + (dice_.one_in(4) ? "|[0-9]+(ms)?" : "");
    }
    return result;
  }

  /// A pattern that keeps one or two stretches of the text, and has wildcards for the rest and for some characters.
  std::string blurred(const std::u32string& text, bool as_regexp) {
    const auto random_place = [&] {
      return dice_.one_in(3) ? text.size() * dice_.below(2) : dice_.below(text.size() + 1);
    };
    std::vector<std::size_t> cuts(dice_.one_of({2, 2, 4}));
    std::ranges::generate(cuts, random_place);
    std::ranges::sort(cuts);
    std::string result;
    bool in_run = false;
    for (std::size_t place = 0; place < text.size(); ++place) {
      const bool kept = (std::ranges::upper_bound(cuts, place) - cuts.begin()) % 2 == 1;
      const std::string character = to_utf8(text.substr(place, 1));
      if (kept && dice_.one_in(12)) {
        result += as_regexp ? "." : "?";
      } else if (kept && as_regexp) {
        result += RE2::QuoteMeta(character);
      } else if (kept) {
        result += character.find_first_of("*?\\") == 0 ? "\\" + character : character;
      } else if (!in_run) {
        result += as_regexp ? ".*" : "*";
      }
      in_run = !kept;
    }
    return result;
  }

  Dice& dice_;
  std::span<const Document> documents_;
};

}  // namespace

std::string random_field_name(Dice& dice) {
  const std::string name(dice.one_in(20) ? dice.one_of({"absent", "host"}) : dice.pick(field_names));
  return dice.one_in(15) ? name + ".keyword" : name;
}

Query random_query(Dice& dice, std::span<const Document> documents) {
  return QueryMaker(dice, documents).query(int(dice.below(4)));
}

}  // namespace millrace::model
