#include "api/elastic/index_options.hpp"

#include <algorithm>
#include <set>

#include "api/refusal.hpp"

namespace millrace::api::elastic {

Result<std::vector<search::Target>> take_targets(const Call& call, std::string_view expression,
                                                 query::Options& options) {
  search::Leniency leniency;
  leniency.missing_names = TRY(options.flag("ignore_unavailable", false));
  leniency.empty_patterns = TRY(options.flag("allow_no_indices", true));
  // No index is closed or hidden, so every choice that takes in the open ones means the same.
  if (const query::Json* states = options.take("expand_wildcards")) {
    if (std::ranges::none_of(query::as_list(*states), [](const query::Json& state) {
          return state.text.contains("open") || state.text.contains("all");
        })) {
      return fail(ErrorKind::unsupported, "[expand_wildcards] must include [open] or [all]");
    }
  }
  options.ignore({"ignore_throttled"});
  return search::select_targets(call.services.catalog, call.caller(), expression, leniency);
}

void write_shards(JsonWriter& json, const std::vector<search::Target>& targets,
                  const std::vector<search::SplitFailure>& failures) {
  std::set<std::size_t> failed;
  for (const search::SplitFailure& failure : failures) {
    failed.insert(failure.target);
  }
  json.key("_shards").object([&] {
    json.member("total", targets.size());
    json.member("successful", targets.size() - failed.size());
    json.member("skipped", 0);
    json.member("failed", failed.size());
    if (failures.empty()) {
      return;
    }
    json.key("failures").array([&] {
      for (const search::SplitFailure& failure : failures) {
        json.object([&] {
          json.member("shard", 0);
          json.member("index", targets[failure.target].name);
          json.key("reason").object([&] { Refusal(failure.error).write_cause(json); });
        });
      }
    });
  });
}

}  // namespace millrace::api::elastic
