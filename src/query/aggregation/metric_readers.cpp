#include <algorithm>
#include <utility>

#include "query/aggregation/readers.hpp"
#include "query/elastic/field_options.hpp"

namespace millrace::query {

Result<> read_stats(Draft& draft) {
  Options& options = draft.options;
  draft.spec.field = TRY(elastic::take_column(options, draft.context));
  draft.spec.kind = splitindex::StatsAggregation{};
  return {};
}

Result<> read_value_count(Draft& draft) {
  Options& options = draft.options;
  draft.spec.field = TRY(elastic::take_column(options, draft.context));
  draft.spec.kind = splitindex::ValueCountAggregation{};
  return {};
}

Result<> read_cardinality(Draft& draft) {
  Options& options = draft.options;
  draft.spec.field = TRY(elastic::take_column(options, draft.context));
  options.ignore({"precision_threshold", "execution_hint"});  // The error is stated, and the same for every request.
  draft.spec.kind = splitindex::CardinalityAggregation{};
  return {};
}

Result<> read_percentiles(Draft& draft) {
  Options& options = draft.options;
  draft.spec.field = TRY(elastic::take_column(options, draft.context));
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
  options.ignore({"tdigest"});  // As for cardinality.
  draft.spec.kind = splitindex::PercentilesAggregation{draft.view.percents};
  return {};
}

}  // namespace millrace::query
