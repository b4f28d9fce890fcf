#include "support/model/naive_search.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <functional>
#include <memory>
#include <numeric>
#include <tuple>

#include "support/model/random_scalars.hpp"
#include "support/model/text.hpp"

namespace millrace::model {
namespace {

using namespace splitindex;

using DocumentTest = std::function<bool(const Document&)>;
using StringTest = std::function<bool(const std::string&)>;

bool names(std::string_view field, std::string_view path) {
  return field == every_field || field == path || (field.starts_with(path) && field.substr(path.size()) == ".keyword");
}

DocumentTest any_scalar(const std::string& name, const std::function<bool(const Scalar&)>& test) {
  return [=](const Document& document) {
    return std::ranges::any_of(document.fields,
                               [&](const Field& field) { return names(name, field.path) && test(field.scalar); });
  };
}

DocumentTest any_text(const std::string& field, const StringTest& test) {
  return any_scalar(field, [=](const Scalar& scalar) { return scalar.is_text() && test(scalar.text); });
}

template <class T>
bool lies_in(const Interval<T>& interval, const T& value) {
  const auto& [lower, upper] = interval;
  return (!lower || lower->value < value || (lower->inclusive && lower->value == value)) &&
         (!upper || value < upper->value || (upper->inclusive && upper->value == value));
}

StringTest pattern_test(const TextPattern& leaf) {
  if (leaf.syntax == TextPattern::Syntax::regexp) {
    const auto regexp = std::make_shared<RE2>((leaf.case_insensitive ? "(?i)" : "") + leaf.pattern);
    return [=](const std::string& text) { return RE2::FullMatch(text, *regexp); };
  }
  const auto folded = [fold = leaf.case_insensitive](const std::string& text) {
    return fold ? lower_case(text) : text;
  };
  return [=, pattern = folded(leaf.pattern), syntax = leaf.syntax](const std::string& text) {
    return syntax == TextPattern::Syntax::prefix ? folded(text).starts_with(pattern)
                                                 : matches_wildcard(pattern, folded(text));
  };
}

DocumentTest test_for(const Query& query);

/// Counts the queries that a document matches.
std::function<std::size_t(const Document&)> tally(const std::vector<Query>& queries) {
  std::vector<DocumentTest> tests(queries.size());
  std::ranges::transform(queries, tests.begin(), test_for);
  return [tests](const Document& document) {
    return std::ranges::count_if(tests, [&](const DocumentTest& test) { return test(document); });
  };
}

DocumentTest test_for_node(MatchAll /*node*/) {
  return [](const Document& /*document*/) { return true; };
}

DocumentTest test_for_node(MatchNone /*node*/) {
  return [](const Document& /*document*/) { return false; };
}

DocumentTest test_for_node(const Boolean& node) {
  return [&node, must = tally(node.must), filter = tally(node.filter), must_not = tally(node.must_not),
          should = tally(node.should)](const Document& document) {
    return must(document) == node.must.size() && filter(document) == node.filter.size() && must_not(document) == 0 &&
           should(document) >= node.minimum_should_match;
  };
}

DocumentTest test_for_node(const Exists& node) {
  return [&node, parent = node.field + "."](const Document& document) {
    return std::ranges::any_of(document.fields, [&](const Field& field) {
      return names(node.field, field.path) || field.path.starts_with(parent);
    });
  };
}

DocumentTest test_for_node(const BooleanEquals& node) {
  return any_scalar(node.field, [&](const Scalar& scalar) { return scalar.value == Value(node.value); });
}

DocumentTest test_for_node(const NumberRange& node) {
  return any_scalar(node.field, [&](const Scalar& scalar) {
    if (const auto* number = std::get_if<Number>(&scalar.value)) {
      return lies_in(node.interval, *number);
    }
    const auto spelled = node.include_strings ? spelled_number(scalar.text) : std::nullopt;
    return spelled && lies_in(node.interval, *spelled);
  });
}

DocumentTest test_for_node(const DateRange& node) {
  return any_scalar(node.field, [&](const Scalar& scalar) {
    const auto* instant = std::get_if<Instant>(&scalar.value);
    return instant != nullptr && lies_in(node.interval, *instant);
  });
}

DocumentTest test_for_node(const TextEquals& node) {
  return any_text(node.field, [&](const std::string& text) { return text == node.text; });
}

DocumentTest test_for_node(const TextRange& node) {
  return any_text(node.field, [&](const std::string& text) { return lies_in(node.interval, text); });
}

DocumentTest any_text_or_word(const std::string& field, TextPattern::Scope scope, const StringTest& test) {
  if (scope == TextPattern::Scope::whole_value) {
    return any_text(field, test);
  }
  return any_scalar(field, [=](const Scalar& scalar) { return std::ranges::any_of(scalar.words, test); });
}

DocumentTest test_for_node(const TextPattern& node) {
  return any_text_or_word(node.field, node.scope, pattern_test(node));
}

/// Tries every way to give the rest of the phrase's words places of their own in the text.
bool can_place(const Phrase& phrase, const std::vector<std::string>& text, std::vector<std::int64_t>& places) {
  std::vector<std::int64_t> shifts = places;
  for (std::size_t word = 0; word < shifts.size(); ++word) {
    shifts[word] -= std::int64_t(word);
  }
  if (!shifts.empty() && std::ranges::max(shifts) - std::ranges::min(shifts) > phrase.slop) {
    return false;
  }
  if (places.size() == phrase.words.size()) {
    return !places.empty();
  }
  const std::string& wanted = phrase.words[places.size()];
  const bool is_prefix = phrase.last_is_prefix && &wanted == &phrase.words.back();
  for (std::int64_t place = 0; place < std::ssize(text); ++place) {
    if ((is_prefix ? text[place].starts_with(wanted) : text[place] == wanted) &&
        !std::ranges::contains(places, place)) {
      places.push_back(place);
      if (can_place(phrase, text, places)) {
        return true;
      }
      places.pop_back();
    }
  }
  return false;
}

DocumentTest test_for_node(const Phrase& node) {
  return any_scalar(node.field, [&](const Scalar& scalar) {
    std::vector<std::int64_t> places;
    return can_place(node, scalar.words, places);
  });
}

DocumentTest test_for_node(const Fuzzy& node) {
  const StringTest test = [&node, wanted = to_characters(node.text)](const std::string& text) {
    const std::u32string found = to_characters(text);
    const std::size_t fixed = std::min<std::size_t>(node.prefix_length, wanted.size());
    return found.starts_with(wanted.substr(0, fixed)) &&
           std::abs(std::ssize(found) - std::ssize(wanted)) <= node.max_edits &&
           edit_distance(found.substr(fixed), wanted.substr(fixed), node.transpositions) <= node.max_edits;
  };
  return any_text_or_word(node.field, node.scope, test);
}

DocumentTest test_for_node(const TextIn& node) {
  return any_text(node.field, [&](const std::string& text) { return std::ranges::contains(node.texts, text); });
}

DocumentTest test_for_node(const TextTest& node) {
  return any_scalar(node.field, [&](const Scalar& scalar) {
    return std::holds_alternative<std::string>(scalar.value) && node.passes(scalar.text);
  });
}

DocumentTest test_for_node(const NumberIn& node) {
  return any_scalar(node.field, [&](const Scalar& scalar) {
    return std::ranges::any_of(node.numbers, [&](Number number) { return scalar.value == Value(number); });
  });
}

DocumentTest test_for_node(const Ids& node) {
  return [&](const Document& document) {
    return std::ranges::contains(node.ids, document.own_id.empty() ? to_string(document.id) : document.own_id);
  };
}

DocumentTest test_for_node(const IdRange& node) {
  return [&](const Document& document) { return node.first <= document.id && document.id < node.end; };
}

/// The test refers to the query.
DocumentTest test_for(const Query& query) {
  return std::visit([](const auto& node) { return test_for_node(node); }, query.node);
}

bool sorts_before(const std::vector<SortKey>& keys, const SortedDocument& left, const SortedDocument& right) {
  for (std::size_t place = 0; place < keys.size(); ++place) {
    const std::optional<Value>& ours = left.sort_values[place];
    const std::optional<Value>& theirs = right.sort_values[place];
    if (ours != theirs) {
      return ours && theirs ? (*ours < *theirs) != keys[place].descending : !ours == keys[place].missing_first;
    }
  }
  return std::tie(left.document->index, left.document->id) < std::tie(right.document->index, right.document->id);
}

}  // namespace

std::vector<Value> values_of(const Document& document, std::string_view field) {
  std::vector<Value> values;
  for (const auto& [path, scalar] : document.fields) {
    if (names(field, path)) {
      values.push_back(scalar.value);
    }
  }
  return values;
}

Selection matching(const Query& query, std::span<const Document> documents) {
  Selection all(documents.size());
  std::iota(all.begin(), all.end(), documents.data());
  return matching(query, all);
}

Selection matching(const Query& query, const Selection& documents) {
  Selection matches;
  std::ranges::copy_if(documents, std::back_inserter(matches),
                       [test = test_for(query)](const Document* document) { return test(*document); });
  return matches;
}

std::vector<SortedDocument> first_hits(const std::vector<SortKey>& sort, std::size_t count, const Selection& matches,
                                       const std::optional<HitPosition>& after) {
  std::vector<SortedDocument> hits;
  for (const Document* document : matches) {
    auto& sort_values = hits.emplace_back(SortedDocument{document, {}}).sort_values;
    for (const SortKey& key : sort) {
      std::vector<Value> values = values_of(*document, key.field);
      std::sort(values.begin(), values.end());
      sort_values.push_back(values.empty() ? std::nullopt
                                           : std::optional(key.descending ? values.back() : values.front()));
    }
  }
  std::erase_if(hits, [&](const SortedDocument& hit) {
    if (after && hit.sort_values == after->sort_values) {
      return !after->first_tied_id || hit.document->id < *after->first_tied_id;
    }
    return after && sorts_before(sort, hit, {nullptr, after->sort_values});
  });
  const auto last = hits.begin() + std::min(hits.size(), count);
  std::partial_sort(hits.begin(), last, hits.end(), std::bind_front(sorts_before, std::cref(sort)));
  hits.erase(last, hits.end());
  return hits;
}

}  // namespace millrace::model
