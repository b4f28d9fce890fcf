#include "api/search_order.hpp"

#include <algorithm>

#include <map>
#include <utility>

#include "mapping/schema.hpp"

namespace millrace::api {
namespace {

using SchemaPointer = std::shared_ptr<const query::Schema>;
using Findings = std::vector<splitindex::AggregationResult>;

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
  bool only_inquires = false;
  search::ReadTally earlier_reads;
};

/// Each inquiry goes inside a filter for the documents that it is about.
splitindex::SearchSpec spec_of(const std::vector<query::Inquiry>& inquiries, const splitindex::Query& query) {
  const splitindex::Query everything;
  splitindex::SearchSpec spec;
  spec.query = std::ranges::any_of(inquiries, &query::Inquiry::of_all_documents) ? everything : query;
  for (const query::Inquiry& inquiry : inquiries) {
    const splitindex::FiltersAggregation filter{{inquiry.of_all_documents ? everything : query}};
    spec.aggregations.push_back({{}, filter, {inquiry.aggregation}});
  }
  return spec;
}

Findings findings_of(const search::SearchResult& result) {
  Findings findings;
  findings.reserve(result.aggregations.size());
  for (const splitindex::AggregationResult& filter : result.aggregations) {
    findings.push_back(std::get<splitindex::Buckets>(filter.value).buckets.at(0).children.at(0));
  }
  return findings;
}

Result<Plan> make_plan(const Call& call, const SearchOrder& order, absl::Time now, const Findings& findings) {
  Plan plan;
  std::map<SchemaPointer, search::SpecPointer> shared_specs;
  const auto spec_for = [&](std::string_view index) -> Result<search::SpecPointer> {
    const SchemaPointer schema = schema_of(call.services.catalog, index);
    search::SpecPointer& shared = shared_specs[schema];
    if (shared) {
      return shared;
    }
    query::Context context(*schema, index, now);
    context.findings = findings;
    query::elastic::SearchRequest request = TRY(order.read(context));
    plan.only_inquires = findings.empty() && !context.inquiries.empty();
    if (plan.only_inquires) {
      request.spec = spec_of(context.inquiries, request.spec.query);
    }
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
  plan.search.holding = order.holding;
  plan.search.abandoned = call.request.abandoned;
  return plan;
}

void run(const Call& call, Plan plan, Callback<Answer> done) {
  if (plan.search.timeout) {
    *plan.search.timeout -= call.elapsed();
  }
  auto reply = [view = plan.view, spec = plan.search.spec, earlier = plan.earlier_reads,
                done = std::move(done)](Result<search::SearchResult> result) {
    if (!result && result.error().kind == ErrorKind::too_large) {
      result.error().kind = ErrorKind::invalid_argument;  // It is not the body that is too large.
    }
    if (result) {
      result->reads += earlier;
    }
    done(std::move(result).map([&](search::SearchResult&& found) { return Answer{view, spec, std::move(found)}; }));
  };
  call.services.search.search(std::move(plan.search), std::move(reply));
}

}  // namespace

void answer(Call& call, SearchOrder order, Callback<Answer> done) {
  const absl::Time now = absl::FromChrono(call.services.clock.now());
  Result<Plan> plan = catching([&] { return make_plan(call, order, now, {}); });
  if (!plan || !plan->only_inquires) {
    plan ? run(call, std::move(*plan), std::move(done)) : done(fail(std::move(plan.error())));
    return;
  }
  auto go_on = [call = call.shared_from_this(), order = std::move(order), now,
                done = std::move(done)](Result<Answer> first) mutable {
    Result<Plan> real = catching([&]() -> Result<Plan> {
      const search::SearchResult result = TRY(std::move(first)).result;
      order.targets = result.targets;
      Plan next = TRY(make_plan(*call, order, now, findings_of(result)));
      next.earlier_reads = {result.reads.reads, result.reads.bytes, result.reads.cache_hits, result.reads.rounds()};
      return next;
    });
    real ? run(*call, std::move(*real), done) : done(fail(std::move(real.error())));
  };
  run(call, std::move(*plan), std::move(go_on));
}

void write_profile(JsonWriter& json, const query::elastic::SearchView& view, const search::ReadTally& reads) {
  if (!view.shows_reads) {
    return;
  }
  json.key("profile").object([&] {
    json.key("shards").array([] {});  // Typed clients require it.
    json.key("storage").object([&] {
      json.member("reads", reads.reads);
      json.member("bytes", reads.bytes);
      json.member("cache_hits", reads.cache_hits);
      json.member("rounds", reads.rounds());
      json.member("survey_rounds", reads.survey_rounds);
      json.member("search_rounds", reads.search_rounds);
      json.member("fetch_rounds", reads.fetch_rounds);
    });
  });
}

}  // namespace millrace::api
