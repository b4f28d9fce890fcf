#include "api/search_order.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <utility>

#include "mapping/schema.hpp"

namespace millrace::api {
namespace {

using SchemaPointer = std::shared_ptr<const query::Schema>;
using TimeSpans = decltype(query::Context::time_spans);

/// The one place that says which schema an index has.
SchemaPointer schema_of(const metastore::Catalog& catalog, std::string_view index) {
  static const SchemaPointer plain = query::unmapped_schema(metastore::IndexSettings().time_fields());
  const auto metadata = catalog.metadata(index);
  if (!metadata || ((*metadata)->settings.mapping.is_empty() && !(*metadata)->settings.timestamp_field)) {
    return plain;
  }
  return std::make_shared<mapping::MappedSchema>((*metadata)->settings.mapping, (*metadata)->settings.time_fields());
}

struct Plan {
  search::Search search;
  std::shared_ptr<const query::elastic::SearchView> view;
  TimeSpans time_spans;
};

Result<Plan> make_plan(const Call& call, const SearchOrder& order, absl::Time now, TimeSpans time_spans) {
  Plan plan{{}, nullptr, std::move(time_spans)};
  std::map<SchemaPointer, search::SpecPointer> shared_specs;
  const auto spec_for = [&](std::string_view index) -> Result<search::SpecPointer> {
    const SchemaPointer schema = schema_of(call.services.catalog, index);
    search::SpecPointer& shared = shared_specs[schema];
    if (shared) {
      return shared;
    }
    query::Context context(*schema, index, now);
    context.time_spans = std::move(plan.time_spans);
    query::elastic::SearchRequest request = TRY(order.read(context));
    plan.time_spans = std::move(context.time_spans);
    auto spec = std::make_shared<const splitindex::SearchSpec>(std::move(request.spec));
    if (!plan.view) {
      plan.search = {.targets = {}, .spec = spec, .from = request.from, .timeout = request.timeout};
      plan.view = std::make_shared<const query::elastic::SearchView>(std::move(request.view));
    }
    shared = context.depends_on_index() ? nullptr : spec;
    return spec;
  };

  std::vector<search::Target> targets = order.targets;
  for (search::Target& target : targets) {
    target.spec = TRY(spec_for(target.name));
  }
  if (targets.empty()) {
    TRY(spec_for(""));
  }
  plan.search.targets = std::move(targets);
  plan.search.position_is_untyped = true;
  plan.search.allow_partial_results = order.allow_partial_results;
  plan.search.abandoned = call.request.abandoned;
  return plan;
}

void run(const Call& call, Plan plan, Callback<Answer> done) {
  if (plan.search.timeout) {
    *plan.search.timeout -= call.elapsed();
  }
  auto reply = [view = plan.view, spec = plan.search.spec,
                done = std::move(done)](Result<search::SearchResult> result) {
    if (!result && result.error().kind == ErrorKind::too_large) {
      result.error().kind = ErrorKind::invalid_argument;  // It is not the body that is too large.
    }
    done(std::move(result).map([&](search::SearchResult&& found) { return Answer{view, spec, std::move(found)}; }));
  };
  call.services.search.search(std::move(plan.search), std::move(reply));
}

/// Turns a plan into one that finds its time spans.
void ask_for_spans(Plan& plan) {
  const auto of_spans = [&plan](const search::SpecPointer& real) {
    auto spec = std::make_shared<splitindex::SearchSpec>();
    spec->query = real->query;
    for (const auto& entry : plan.time_spans) {
      spec->aggregations.push_back({entry.first, splitindex::StatsAggregation{}, {}});
    }
    return spec;
  };
  plan.search.spec = of_spans(plan.search.spec);
  for (search::Target& target : plan.search.targets) {
    target.spec = of_spans(target.spec);
  }
}

TimeSpans spans_found(TimeSpans spans, const search::SearchResult& result) {
  const auto time_of = [](double millis) {
    return query::to_time(query::to_instant(absl::UnixEpoch() + absl::Milliseconds(std::floor(millis))));
  };
  auto next = result.aggregations.begin();
  for (auto& entry : spans) {
    const auto& stats = std::get<splitindex::Stats>(next++->value);
    entry.second = stats.count == 0 ? query::DateSpan{} : query::DateSpan{time_of(stats.min), time_of(stats.max)};
  }
  return spans;
}

}  // namespace

void answer(Call& call, SearchOrder order, Callback<Answer> done) {
  const absl::Time now = absl::FromChrono(call.services.clock.now());
  Result<Plan> plan = catching([&] { return make_plan(call, order, now, {}); });
  if (!plan || plan->time_spans.empty()) {
    plan ? run(call, std::move(*plan), std::move(done)) : done(fail(std::move(plan.error())));
    return;
  }
  ask_for_spans(*plan);
  auto go_on = [call = call.shared_from_this(), order = std::move(order), now, spans = plan->time_spans,
                done = std::move(done)](Result<Answer> first) mutable {
    Result<Plan> real = catching([&]() -> Result<Plan> {
      const search::SearchResult result = TRY(std::move(first)).result;
      order.targets = result.targets;
      return make_plan(*call, order, now, spans_found(std::move(spans), result));
    });
    real ? run(*call, std::move(*real), done) : done(fail(std::move(real.error())));
  };
  run(call, std::move(*plan), std::move(go_on));
}

}  // namespace millrace::api
