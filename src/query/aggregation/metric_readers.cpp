#include <algorithm>
#include <utility>

#include "query/aggregation/readers.hpp"

namespace millrace::query {

Result<> read_stats(Draft& draft) {
  TRY(take_values(draft));
  draft.spec.kind = splitindex::StatsAggregation{};
  return {};
}

Result<> read_extended_stats(Draft& draft) {
  draft.view.sigma = TRY(draft.options.number("sigma", draft.view.sigma));
  if (draft.view.sigma < 0) {
    return fail(ErrorKind::invalid_argument, "[sigma] must be 0 or more");
  }
  return read_stats(draft);
}

Result<> read_value_count(Draft& draft) {
  TRY(take_values(draft));
  draft.spec.kind = splitindex::ValueCountAggregation{};
  return {};
}

Result<> read_cardinality(Draft& draft) {
  Options& options = draft.options;
  TRY(take_values(draft));
  options.ignore({"precision_threshold", "execution_hint"});  // The error is stated, and the same for every request.
  draft.spec.kind = splitindex::CardinalityAggregation{};
  return {};
}

Result<> read_percentiles(Draft& draft) {
  Options& options = draft.options;
  TRY(take_values(draft));
  draft.view.keyed = TRY(options.flag("keyed", true));
  draft.view.percents = {1, 5, 25, 50, 75, 95, 99};
  if (const Json* percents = options.take("percents")) {
    draft.view.percents.clear();
    for (const Json& percent : as_list(*percents)) {
      const std::optional<splitindex::Number> number = splitindex::parse_number(percent.text);
      if (!number || *number < 0 || *number > 100) {
        return fail(ErrorKind::invalid_argument, "[percents] must be from 0 to 100, not [{}]", percent.text);
      }
      draft.view.percents.push_back(static_cast<double>(*number));
    }
  }
  std::ranges::sort(draft.view.percents);
  draft.view.percents.erase(std::unique(draft.view.percents.begin(), draft.view.percents.end()),
                            draft.view.percents.end());
  constexpr std::size_t max_percents = 256;
  if (draft.view.percents.empty() || draft.view.percents.size() > max_percents) {
    return fail(ErrorKind::invalid_argument, "[percents] must hold from 1 to {} numbers", max_percents);
  }
  options.ignore({"tdigest", "hdr"});  // As for cardinality.
  draft.spec.kind = splitindex::PercentilesAggregation{draft.view.percents};
  return {};
}

Result<> read_top_hits(Draft& draft) {
  constexpr std::uint64_t max_hits = 100;
  const std::uint64_t size = TRY(draft.options.count("size", 3));
  draft.view.from = TRY(draft.options.count("from", 0));
  if (size == 0 || size > max_hits || draft.view.from > max_hits - size) {
    return fail(ErrorKind::invalid_argument, "[from] plus [size] of [top_hits] must be from 1 to {}", max_hits);
  }
  elastic::Sort sort = TRY(elastic::read_sort(draft.options.take("sort"), draft.context));
  if (std::optional<splitindex::HitPosition> none; TRY(draft.options.flag("track_scores", false))) {
    TRY(elastic::track_scores(sort, none));
  }
  draft.spec.kind = splitindex::TopHitsAggregation{draft.view.from + size, std::move(sort.keys)};
  draft.view.hits.sort = std::move(sort.view);
  return elastic::take_hit_view(draft.options, draft.context, draft.view.hits);
}

}  // namespace millrace::query
