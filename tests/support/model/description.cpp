#include "support/model/description.hpp"

#include <fmt/format.h>

#include <array>

#include "base/overloaded.hpp"
#include "support/model/text.hpp"

namespace millrace::model {
namespace {

using namespace splitindex;

std::string name_of(const std::string& field) {
  return field == every_field ? "any field" : quote(field);
}

template <class T>
std::string describe_range(const std::string& field, const Interval<T>& interval) {
  const auto& [lower, upper] = interval;
  return fmt::format("{} in {}{}, {}{}", name_of(field), lower && lower->inclusive ? '[' : '(',
                     lower ? describe(Value(lower->value)) : "", upper ? describe(Value(upper->value)) : "",
                     upper && upper->inclusive ? ']' : ')');
}

template <class T>
std::string describe_all(const std::vector<T>& items) {
  std::string text;
  for (const T& item : items) {
    text += (text.empty() ? "" : "; ") + describe(item);
  }
  return "{" + text + "}";
}

}  // namespace

std::string describe(const std::optional<Value>& value) {
  if (!value) {
    return "missing";
  }
  return std::visit(Overloaded{
                        [](bool truth) { return fmt::format("{}", truth); },
                        [](Number number) { return fmt::format("{:.21g}", number == 0 ? 0 : number); },
                        [](Instant instant) { return fmt::format("{} ns", instant.nanoseconds); },
                        [](const std::string& text) { return quote(text); },
                    },
                    *value);
}

std::string describe(const Query& query) {
  return std::visit(
      Overloaded{
          [](MatchAll /*node*/) { return std::string("all"); },
          [](MatchNone /*node*/) { return std::string("none"); },
          [](const Boolean& node) {
            return fmt::format("must {} filter {} not {} and {} of {}", describe_all(node.must),
                               describe_all(node.filter), describe_all(node.must_not), node.minimum_should_match,
                               describe_all(node.should));
          },
          [](const Exists& node) { return name_of(node.field) + " exists"; },
          [](const BooleanEquals& node) { return fmt::format("{} is {}", name_of(node.field), node.value); },
          [](const NumberRange& node) {
            return describe_range(node.field, node.interval) + (node.include_strings ? " with strings" : "");
          },
          [](const DateRange& node) { return describe_range(node.field, node.interval); },
          [](const TextEquals& node) { return name_of(node.field) + " is " + quote(node.text); },
          [](const TextRange& node) { return describe_range(node.field, node.interval); },
          [](const TextPattern& node) {
            constexpr std::array syntaxes = {"prefix", "wildcard", "regexp"};
            return fmt::format("{}{} has {} {}{}", node.scope == TextPattern::Scope::any_word ? "a word of " : "",
                               name_of(node.field), syntaxes.at(std::size_t(node.syntax)), quote(node.pattern),
                               node.case_insensitive ? " in any case" : "");
          },
          [](const Phrase& node) {
            return fmt::format("{} says <{}{}>~{}", name_of(node.field), fmt::join(node.words, " "),
                               node.last_is_prefix ? "*" : "", node.slop);
          },
          [](const Ids& node) { return fmt::format("id in {}", fmt::join(node.ids, ", ")); },
          [](const IdRange& node) { return fmt::format("id in [{}, {})", to_string(node.first), to_string(node.end)); },
          [](const NumberIn& node) {
            return fmt::format("{} in {}", name_of(node.field), fmt::join(node.numbers, ", "));
          },
          [](const TextIn& node) { return fmt::format("{} in {}", name_of(node.field), fmt::join(node.texts, ", ")); },
          [](const TextTest& node) {
            return name_of(node.field) + " passes a test, and starts with " + quote(node.prefix);
          },
          [](const Fuzzy& node) {
            return fmt::format("{}{} is {} edits from {} after {} characters",
                               node.scope == TextPattern::Scope::any_word ? "a word of " : "", name_of(node.field),
                               node.max_edits, quote(node.text), node.prefix_length);
          },
      },
      query.node);
}

std::string describe(const Aggregation& aggregation) {
  constexpr std::array kinds = {"terms",     "date histogram", "stats",  "value count", "percentiles", "cardinality",
                                "histogram", "filters",        "tuples", "top hits",    "word count"};
  return fmt::format("{} of {} {}", kinds.at(aggregation.kind.index()), name_of(aggregation.field),
                     describe_all(aggregation.children));
}

std::string describe(const SearchSpec& spec) {
  std::string text = fmt::format("{}\n  {} hits", describe(spec.query), spec.hit_count);
  for (const SortKey& key : spec.sort) {
    text += fmt::format(" by {}{}{}", name_of(key.field), key.descending ? " descending" : "",
                        key.missing_first ? " missing first" : "");
  }
  return text + "\n  " + describe_all(spec.aggregations);
}

}  // namespace millrace::model
