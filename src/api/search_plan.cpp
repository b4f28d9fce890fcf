#include "api/search_plan.hpp"

#include <map>
#include <utility>

namespace millrace::api {
namespace {

/// The one place that says which schema an index has.
const query::Schema& schema_of(const Services& /*services*/, const search::Target& /*target*/) {
  return query::unmapped_schema();
}

}  // namespace

Result<SearchPlan> plan_search(const Call& call, std::vector<search::Target> targets, const ReadRequest& read) {
  const absl::Time now = absl::FromChrono(call.services.clock.now());
  SearchPlan plan;
  const auto read_spec = [&](query::Context& context) -> Result<search::SpecPointer> {
    query::elastic::SearchRequest request = TRY(read(context));
    auto spec = std::make_shared<const splitindex::SearchSpec>(std::move(request.spec));
    if (!plan.view) {
      plan.search = {.targets = {}, .spec = spec, .from = request.from, .timeout = request.timeout};
      plan.view = std::make_shared<const query::elastic::SearchView>(std::move(request.view));
    }
    return spec;
  };

  std::map<const query::Schema*, search::SpecPointer> shared_specs;
  for (search::Target& target : targets) {
    const query::Schema& schema = schema_of(call.services, target);
    search::SpecPointer& shared = shared_specs[&schema];
    query::Context context(schema, target.name, now);
    target.spec = shared ? shared : TRY(read_spec(context));
    shared = context.depends_on_index() ? nullptr : target.spec;
  }
  if (targets.empty()) {
    query::Context context(query::unmapped_schema(), "", now);
    TRY(read_spec(context));
  }
  plan.search.targets = std::move(targets);
  plan.search.abandoned = call.request.abandoned;
  return plan;
}

void run_search(const Services& services, search::Search search, Callback<search::SearchResult> done) {
  services.search.search(std::move(search), [done = std::move(done)](Result<search::SearchResult> result) {
    if (!result && result.error().kind == ErrorKind::too_large) {
      result.error().kind = ErrorKind::invalid_argument;
    }
    done(std::move(result));
  });
}

}  // namespace millrace::api
