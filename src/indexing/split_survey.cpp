#include "indexing/split_survey.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <set>

#include "metastore/tags.hpp"
#include "splitindex/search/reduce.hpp"

namespace millrace::indexing {
namespace {

using splitindex::SearchOutcome;
using splitindex::SearchSpec;
using splitindex::Split;

Result<SearchOutcome> search(const std::shared_ptr<const Split>& split, SearchSpec spec) {
  const auto shared = std::make_shared<const SearchSpec>(std::move(spec));
  splitindex::LeafSearch leaf(split, shared, {});
  if (!TRY(leaf.advance({})).empty()) {
    return fail(ErrorKind::internal, "{} is not in memory", split->name());
  }
  std::array<std::vector<splitindex::LeafResult>, 1> leaves;
  leaves.front().push_back(leaf.take_result());
  return splitindex::reduce(*shared, leaves);
}

Result<Time> newest_time(const std::shared_ptr<const Split>& split, const metastore::SplitMetadata& metadata) {
  Time newest = Time::min();
  splitindex::Boolean undated;
  for (const splitindex::TimeBounds& bounds : metadata.time_bounds) {
    newest = std::max(newest, Time(Duration(bounds.max.nanoseconds)));
    undated.must_not.push_back({splitindex::DateRange{bounds.field, {}}});
  }
  const bool has_undated = TRY(count_matches(split, {std::move(undated)})) > 0;
  return has_undated ? std::max(newest, metadata.provenance.last_arrival) : newest;
}

std::optional<std::string> as_tag(const splitindex::Value& value) {
  if (const auto* text = std::get_if<std::string>(&value)) {
    return text->size() <= metastore::max_tag_bytes ? std::optional(*text) : std::nullopt;
  }
  const auto* number = std::get_if<splitindex::Number>(&value);
  const bool is_integer =
      number != nullptr && *number == std::trunc(*number) && *number >= -0x1p63L && *number < 0x1p64L;
  return is_integer ? std::optional(fmt::format("{:.0f}", *number)) : std::nullopt;
}

/// Gives nothing if the field has too many values, or one that cannot be a tag.
Result<std::optional<std::vector<std::string>>> tags_of(const std::shared_ptr<const Split>& split,
                                                        const std::string& field, const splitindex::Query& left_out) {
  SearchSpec spec;
  spec.query = {splitindex::Boolean{.must = {}, .must_not = {left_out}, .should = {}}};
  for (const std::string& name : {field, field + std::string(metastore::keyword_suffix)}) {
    spec.aggregations.push_back({name, splitindex::TermsAggregation{.size = metastore::max_tags + 1}, {}});
  }
  std::set<std::string> tags;
  const SearchOutcome outcome = TRY(search(split, std::move(spec)));
  for (const splitindex::AggregationResult& terms : outcome.aggregations) {
    const auto& found = std::get<splitindex::Buckets>(terms.value);
    for (const splitindex::Bucket& bucket : found.buckets) {
      std::optional<std::string> tag = as_tag(bucket.key);
      if (!tag || found.other_document_count > 0) {
        return std::nullopt;
      }
      tags.insert(std::move(*tag));
    }
  }
  return tags.size() <= metastore::max_tags ? std::optional(std::vector(tags.begin(), tags.end())) : std::nullopt;
}

}  // namespace

Result<std::uint64_t> count_matches(const std::shared_ptr<const Split>& split, splitindex::Query query) {
  SearchSpec spec;
  spec.query = std::move(query);
  return TRY(search(split, std::move(spec))).match_count;
}

Result<> survey(const std::shared_ptr<const Split>& split, const metastore::IndexSettings& settings,
                metastore::SplitMetadata& metadata) {
  metadata.newest_time = TRY(newest_time(split, metadata));
  metadata.tags = TRY(find_tags(split, settings, {splitindex::MatchNone{}}));
  return {};
}

Result<metastore::Tags> find_tags(const std::shared_ptr<const Split>& split, const metastore::IndexSettings& settings,
                                  const splitindex::Query& left_out) {
  metastore::Tags tags;
  for (const std::string& field : settings.tag_fields) {
    if (std::optional<std::vector<std::string>> values = TRY(tags_of(split, field, left_out))) {
      tags[field] = std::move(*values);
    }
  }
  return tags;
}

}  // namespace millrace::indexing
