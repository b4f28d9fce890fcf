#include "api/search_order.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "mapping/schema.hpp"

namespace millrace::api {
namespace {

using SchemaPointer = std::shared_ptr<const query::Schema>;
using Findings = std::vector<splitindex::AggregationResult>;

struct Plan {
  search::Search search;
  std::optional<search::Search> aggregating;  ///< Runs first, where aggregations have a query of their own.
  std::shared_ptr<const query::elastic::SearchView> view;
  bool only_inquires = false;
  search::ReadTally earlier_reads;
};

/// The request as one schema reads it.
struct Specs {
  search::SpecPointer main;
  search::SpecPointer aggregating;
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

Specs specs_of(query::elastic::SearchRequest& request) {
  Specs specs;
  if (request.aggregated) {
    specs.aggregating = std::make_shared<const splitindex::SearchSpec>(
        splitindex::SearchSpec{.query = std::move(*request.aggregated),
                               .sort = {},
                               .aggregations = std::exchange(request.spec.aggregations, {})});
  }
  specs.main = std::make_shared<const splitindex::SearchSpec>(std::move(request.spec));
  return specs;
}

/// For a search that the one in hand had to wait for.
search::ReadTally as_survey(const search::ReadTally& reads) {
  return {reads.reads, reads.bytes, reads.cache_hits, reads.rounds()};
}

Result<Plan> make_plan(const Call& call, const SearchOrder& order, absl::Time now, const Findings& findings) {
  std::vector<SchemaPointer> schemas;
  query::AllSchemas all_schemas;
  for (const search::Target& target : order.targets) {
    all_schemas.add(*schemas.emplace_back(schema_of(call.services.catalog, target.name)));
  }

  Plan plan;
  std::map<SchemaPointer, Specs> shared_specs;
  const auto specs_for = [&](std::string_view index, const SchemaPointer& schema) -> Result<Specs> {
    Specs& shared = shared_specs[schema];
    if (shared.main) {
      return shared;
    }
    query::Context context(*schema, index, now);
    context.all_schemas = &all_schemas;
    context.findings = findings;
    query::elastic::SearchRequest request = TRY(order.read(context));
    plan.only_inquires = findings.empty() && !context.inquiries.empty();
    if (plan.only_inquires) {
      request.spec = spec_of(context.inquiries, request.aggregated.value_or(request.spec.query));
      request.aggregated.reset();
    }
    Specs specs = specs_of(request);
    if (!plan.view) {
      plan.search = {.targets = order.targets,
                     .spec = specs.main,
                     .from = request.from,
                     .timeout = request.timeout,
                     .allow_partial_results = order.allow_partial_results,
                     .position_is_untyped = true,
                     .abandoned = call.request.abandoned,
                     .freshness = order.freshness,
                     .holding = order.holding};
      if (specs.aggregating) {
        plan.aggregating = plan.search;
        plan.aggregating->spec = specs.aggregating;
      }
      plan.view = std::make_shared<const query::elastic::SearchView>(std::move(request.view));
    }
    shared = context.depends_on_index() ? Specs() : specs;
    return specs;
  };

  for (std::size_t place = 0; place < schemas.size(); ++place) {
    const Specs specs = TRY(specs_for(order.targets[place].name, schemas[place]));
    plan.search.targets[place].spec = specs.main;
    if (plan.aggregating) {
      plan.aggregating->targets[place].spec = specs.aggregating;
    }
  }
  if (schemas.empty()) {
    TRY(specs_for("", schema_of(call.services.catalog, "")));
  }
  return plan;
}

void run(const Call& call, search::Search search, Callback<search::SearchResult> done) {
  if (search.timeout) {
    *search.timeout -= call.elapsed();
  }
  call.services.search.search(std::move(search), [done = std::move(done)](Result<search::SearchResult> result) {
    if (!result && result.error().kind == ErrorKind::too_large) {
      result.error().kind = ErrorKind::invalid_argument;  // It is not the body that is too large.
    }
    done(std::move(result));
  });
}

/// Aggregates, and then finds the hits in the same snapshots.
void run_in_turn(Call& call, search::Search aggregating, search::Search main, Callback<search::SearchResult> done) {
  auto go_on = [call = call.shared_from_this(), main = std::move(main),
                done = std::move(done)](Result<search::SearchResult> first) mutable {
    if (!first) {
      done(std::move(first));
      return;
    }
    std::vector<search::Target> pinned = first->targets;
    for (search::Target& target : pinned) {
      target.spec = std::ranges::lower_bound(main.targets, target.name, {}, &search::Target::name)->spec;
    }
    main.targets = std::move(pinned);
    run(*call, std::move(main), [first = std::move(*first), done](Result<search::SearchResult> result) mutable {
      if (result) {
        result->aggregations = std::move(first.aggregations);
        result->top_documents = std::move(first.top_documents);
        result->timed_out = result->timed_out || first.timed_out;
        std::ranges::move(first.failures, std::back_inserter(result->failures));
        result->reads += as_survey(first.reads);
      }
      done(std::move(result));
    });
  };
  run(call, std::move(aggregating), std::move(go_on));
}

void run(Call& call, Plan plan, Callback<Answer> done) {
  auto reply = [view = plan.view, spec = plan.search.spec, earlier = plan.earlier_reads,
                done = std::move(done)](Result<search::SearchResult> result) {
    done(std::move(result).transform([&](search::SearchResult&& found) {
      found.reads += earlier;
      return Answer{view, spec, std::move(found)};
    }));
  };
  plan.aggregating ? run_in_turn(call, std::move(*plan.aggregating), std::move(plan.search), std::move(reply))
                   : run(call, std::move(plan.search), std::move(reply));
}

}  // namespace

SchemaPointer schema_of(const metastore::Catalog& catalog, std::string_view index) {
  static const SchemaPointer plain = query::unmapped_schema(metastore::IndexSettings().time_fields());
  const auto metadata = catalog.metadata(index);
  if (!metadata || ((*metadata)->settings.mapping.is_empty() && !(*metadata)->settings.timestamp_field)) {
    return plain;
  }
  return std::make_shared<mapping::MappedSchema>((*metadata)->settings.mapping, (*metadata)->settings.time_fields());
}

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
      next.earlier_reads = as_survey(result.reads);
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
