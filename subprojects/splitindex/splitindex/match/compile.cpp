#include "splitindex/match/compile.hpp"

#include <utility>

#include "splitindex/failure.hpp"
#include "splitindex/match/boolean_matchers.hpp"
#include "splitindex/match/column_matcher.hpp"
#include "splitindex/match/id_matcher.hpp"
#include "splitindex/match/text_condition.hpp"

namespace millrace::splitindex {
namespace {

template <class T>
std::optional<KeyRange> keys_in(const ColumnReader& column, const Interval<T>& interval) {
  const ColumnHead& head = column.head();
  const auto value_of = [&](Key key) { return std::get<T>(value_of_key(column.type(), key)); };
  const auto first =
      first_where(head.least, head.greatest, [&](Key key) { return !interval.starts_after(value_of(key)); });
  const auto end = first_where(head.least, head.greatest, [&](Key key) { return interval.ends_before(value_of(key)); });
  if (!first || (end && *end <= *first)) {
    return std::nullopt;
  }
  return KeyRange{*first, end ? *end - 1 : head.greatest};
}

template <class T>
MatcherPointer match_interval(ColumnReader& column, const Interval<T>& interval) {
  const std::optional<KeyRange> keys = keys_in(column, interval);
  return keys ? match_keys(column, *keys) : nullptr;
}

class Compiler {
 public:
  explicit Compiler(SplitReader& split) : split_(split), loader_(split.loader()) {}

  MatcherPointer operator()(const Query& query) { return std::visit(*this, query.node); }
  MatcherPointer operator()(const MatchAll& /*query*/) { return all_of({}, loader_); }
  MatcherPointer operator()(const MatchNone& /*query*/) { return nullptr; }

  MatcherPointer operator()(const Boolean& query) {
    Matchers parts = each_of(query.filter);
    std::ranges::move(each_of(query.must), std::back_inserter(parts));
    if (query.minimum_should_match > 0) {
      parts.push_back(at_least(query.minimum_should_match, each_of(query.should), loader_));
    }
    if (!query.must_not.empty()) {
      parts.push_back(none_of(each_of(query.must_not), loader_));
    }
    return all_of(std::move(parts), loader_);
  }

  MatcherPointer operator()(const Exists& query) {
    Columns columns = split_.columns_of(query.field);
    std::ranges::copy(split_.columns_inside(query.field), std::back_inserter(columns));
    return any_column(columns, match_present);
  }

  MatcherPointer operator()(const BooleanEquals& query) {
    return any_column(split_.columns_of(query.field), [&](ColumnReader& column) {
      const Key key = query.value ? 1 : 0;
      return column.type() == ColumnType::boolean ? match_keys(column, {key, key}) : nullptr;
    });
  }

  MatcherPointer operator()(const NumberRange& query) {
    return any_column(split_.columns_of(query.field), [&](ColumnReader& column) {
      if (is_numeric(column.type())) {
        return match_interval(column, query.interval);
      }
      return query.include_strings ? match_text(column, spells_number_in(query.interval)) : nullptr;
    });
  }

  MatcherPointer operator()(const NumberIn& query) {
    return any_column(split_.columns_of(query.field), [&](ColumnReader& column) {
      std::vector<Key> keys;
      for (const Number number : is_numeric(column.type()) ? std::span(query.numbers) : std::span<const Number>()) {
        if (const std::optional<KeyRange> found = keys_in(column, Interval<Number>::only(number))) {
          keys.push_back(found->least);
        }
      }
      std::ranges::sort(keys);
      return match_any_key(column, std::move(keys));
    });
  }

  MatcherPointer operator()(const IdRange& query) { return match_ids(split_.layout(), {&query, 1}); }

  MatcherPointer operator()(const Ids& query) {
    std::vector<IdRange> generated;
    for (const std::string& text : query.ids) {
      if (const std::optional<DocumentId> id = parse_document_id(text)) {
        generated.push_back({*id, {id->origin, id->sequence + 1}});
      }
    }
    Matchers unnamed;
    unnamed.push_back(match_ids(split_.layout(), generated));
    unnamed.push_back((*this)(Boolean{{}, {{Exists{std::string(own_id_column.path)}}}, {}}));
    Matchers either;
    either.push_back(all_of(std::move(unnamed), loader_));
    either.push_back(any_text(own_id_column.path, equals_any(query.ids)));
    return at_least(1, std::move(either), loader_);
  }

  MatcherPointer operator()(const DateRange& query) {
    return any_column(split_.columns_of(query.field), [&](ColumnReader& column) {
      return column.type() == ColumnType::date ? match_interval(column, query.interval) : nullptr;
    });
  }

  MatcherPointer operator()(const TextEquals& query) { return any_text(query.field, equals_any({&query.text, 1})); }
  MatcherPointer operator()(const TextIn& query) { return any_text(query.field, equals_any(query.texts)); }
  MatcherPointer operator()(const TextTest& query) { return any_text(query.field, passes_test(query)); }
  MatcherPointer operator()(const Fuzzy& query) { return any_text(query.field, is_near(query)); }
  MatcherPointer operator()(const TextRange& query) { return any_text(query.field, in_range(query.interval)); }
  MatcherPointer operator()(const TextPattern& query) { return any_text(query.field, fits_pattern(query)); }

  MatcherPointer operator()(const Phrase& query) {
    return query.words.empty() ? nullptr : any_text(query.field, has_phrase(query));
  }

 private:
  Matchers each_of(std::span<const Query> queries) {
    Matchers matchers;
    for (const Query& query : queries) {
      matchers.push_back((*this)(query));
    }
    return matchers;
  }

  template <class Match>
  MatcherPointer any_column(const Columns& columns, Match match) {
    Matchers matchers;
    for (ColumnReader* column : columns) {
      stop_if_asked(split_.stop());
      loader_.carry_on([&] { matchers.push_back(match(*column)); });
    }
    return at_least(1, std::move(matchers), loader_);
  }

  MatcherPointer any_text(std::string_view field, const ConditionPointer& condition) {
    return any_column(split_.columns_of(field), [&](ColumnReader& column) { return match_text(column, condition); });
  }

  SplitReader& split_;
  PageLoader& loader_;
};

}  // namespace

MatcherPointer compile(const Query& query, SplitReader& split) {
  return Compiler(split)(query);
}

}  // namespace millrace::splitindex
