#include "support/model/naive_search.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <tuple>

#include "support/model/random_scalars.hpp"
#include "support/model/text.hpp"

namespace millrace::model {
namespace {

using namespace splitindex;

using DocumentTest = std::function<bool(const Document&)>;
using TextTest = std::function<bool(const std::string&)>;

bool names(std::string_view field, std::string_view path) {
  return field == every_field || field == path || (field.starts_with(path) && field.substr(path.size()) == ".keyword");
}

DocumentTest any_scalar(const std::string& name, const std::function<bool(const Scalar&)>& test) {
  return [=](const Document& document) {
    return std::ranges::any_of(document.fields,
                               [&](const Field& field) { return names(name, field.path) && test(field.scalar); });
  };
}

DocumentTest any_text(const std::string& field, const TextTest& test) {
  return any_scalar(field, [=](const Scalar& scalar) { return scalar.is_text() && test(scalar.text); });
}

template <class T>
bool lies_in(const Interval<T>& interval, const T& value) {
  const auto& [lower, upper] = interval;
  return (!lower || lower->value < value || (lower->inclusive && lower->value == value)) &&
         (!upper || value < upper->value || (upper->inclusive && upper->value == value));
}

TextTest pattern_test(const TextPattern& leaf) {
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
  return [&node, must = tally(node.must), must_not = tally(node.must_not),
          should = tally(node.should)](const Document& document) {
    return must(document) == node.must.size() && must_not(document) == 0 &&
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

DocumentTest test_for_node(const TextPattern& node) {
  const TextTest test = pattern_test(node);
  if (node.scope == TextPattern::Scope::whole_value) {
    return any_text(node.field, test);
  }
  return any_scalar(node.field, [=](const Scalar& scalar) { return std::ranges::any_of(scalar.words, test); });
}

DocumentTest test_for_node(const Phrase& node) {
  return any_scalar(node.field,
                    [&](const Scalar& scalar) { return !std::ranges::search(scalar.words, node.words).empty(); });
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

void add_once(Selection& bucket, const Document* document) {
  if (bucket.empty() || bucket.back() != document) {
    bucket.push_back(document);
  }
}

NaiveBuckets term_buckets(const TermsAggregation& terms, const std::string& field, const Selection& documents) {
  std::map<Value, Selection> groups;
  for (const Document* document : documents) {
    for (const Value& value : values_of(*document, field)) {
      add_once(groups[value], document);
    }
  }
  std::vector<NaiveBucket> ranked;
  ranked.reserve(groups.size());
  for (auto& [key, members] : groups) {
    ranked.push_back({key, std::move(members)});
  }
  if (terms.order_by == TermsAggregation::OrderBy::count) {
    std::ranges::stable_sort(ranked, {}, [&](const NaiveBucket& bucket) {
      return terms.descending ? -std::ssize(bucket.documents) : std::ssize(bucket.documents);
    });
  } else if (terms.descending) {
    std::ranges::reverse(ranked);
  }
  NaiveBuckets result;
  for (NaiveBucket& bucket : ranked) {
    if (result.buckets.size() < terms.size && bucket.documents.size() >= terms.min_document_count) {
      result.buckets.push_back(std::move(bucket));
    } else {
      result.other_document_count += bucket.documents.size();
    }
  }
  return result;
}

DateHistogramAggregation::Calendar calendar_of(const DateHistogramAggregation& histogram) {
  const auto* fixed = std::get_if<DateHistogramAggregation::Fixed>(&histogram.interval);
  if (fixed == nullptr) {
    return std::get<DateHistogramAggregation::Calendar>(histogram.interval);
  }
  const std::int64_t width = fixed->nanoseconds;
  return {[=](Instant instant) {
            const std::int64_t distance = instant.nanoseconds - fixed->origin.nanoseconds;
            return Instant{instant.nanoseconds - (distance % width + width) % width};
          },
          [=](Instant start) { return Instant{start.nanoseconds + width}; }};
}

NaiveBuckets time_buckets(const DateHistogramAggregation& histogram, const std::string& field,
                          const Selection& documents) {
  const auto calendar = calendar_of(histogram);
  std::map<Instant, Selection> groups;
  for (const Document* document : documents) {
    for (const Value& value : values_of(*document, field)) {
      if (const auto* instant = std::get_if<Instant>(&value)) {
        add_once(groups[calendar.start_of(*instant)], document);
      } else if (const auto* milliseconds = std::get_if<Number>(&value)) {
        add_once(groups[calendar.start_of(Instant{std::llround(*milliseconds * 1e6L)})], document);
      }
    }
  }
  if (histogram.min_document_count == 0) {
    for (const auto& reach : {histogram.extend_from, histogram.extend_to}) {
      if (reach) {
        groups.try_emplace(calendar.start_of(*reach));
      }
    }
    for (auto group = groups.begin(); group != groups.end() && std::next(group) != groups.end(); ++group) {
      groups.try_emplace(calendar.next(group->first));
    }
  }
  NaiveBuckets result;
  for (auto& [start, members] : groups) {
    if (members.size() >= histogram.min_document_count) {
      result.buckets.push_back({start, std::move(members)});
    }
  }
  return result;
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
  const DocumentTest test = test_for(query);
  Selection matches;
  for (const Document& document : documents) {
    if (test(document)) {
      matches.push_back(&document);
    }
  }
  return matches;
}

std::vector<SortedDocument> first_hits(const SearchSpec& spec, const Selection& matches) {
  std::vector<SortedDocument> hits;
  for (const Document* document : matches) {
    auto& sort_values = hits.emplace_back(SortedDocument{document, {}}).sort_values;
    for (const SortKey& key : spec.sort) {
      std::vector<Value> values = values_of(*document, key.field);
      std::sort(values.begin(), values.end());
      sort_values.push_back(values.empty() ? std::nullopt
                                           : std::optional(key.descending ? values.back() : values.front()));
    }
  }
  const auto last = hits.begin() + std::min(hits.size(), spec.hit_count);
  std::partial_sort(hits.begin(), last, hits.end(), std::bind_front(sorts_before, std::cref(spec.sort)));
  hits.erase(last, hits.end());
  return hits;
}

NaiveBuckets buckets_of(const Aggregation& aggregation, const Selection& documents) {
  if (const auto* terms = std::get_if<TermsAggregation>(&aggregation.kind)) {
    return term_buckets(*terms, aggregation.field, documents);
  }
  if (const auto* histogram = std::get_if<DateHistogramAggregation>(&aggregation.kind)) {
    return time_buckets(*histogram, aggregation.field, documents);
  }
  return {};
}

}  // namespace millrace::model
