#include <utility>

#include "api/elastic/index_options.hpp"
#include "api/routes.hpp"
#include "base/join.hpp"

namespace millrace::api::elastic {
namespace {

using Wait = void (ingest::IngestService::*)(const std::string&, Callback<>);

template <Wait wait>
Result<> wait_for_indexes(Call& call) {
  const auto targets = TRY(take_targets(call, call.path("index"), call.url()));
  call.url().ignore({"force", "wait_if_ongoing"});
  TRY(call.url().finish());
  const Callback<> done = call.then([&call, targets]() -> Result<> {
    call.reply(json_object([&](JsonWriter& json) { write_shards(json, targets); }));
    return {};
  });
  const Join<> all(targets.size(), [done](const std::vector<Result<>>& outcomes) { done(all_values(outcomes)); });
  for (std::size_t place = 0; place < targets.size(); ++place) {
    (call.services.ingest.*wait)(targets[place].name, all.place(place));
  }
  return {};
}

}  // namespace

void add_refresh_routes(Router& router) {
  for (const std::string prefix : {"", "{index}/"}) {
    router.elastic("GET POST", prefix + "_refresh", Need::credential, "Wait until what was written is searchable",
                   wait_for_indexes<&ingest::IngestService::refresh>);
    router.elastic("GET POST", prefix + "_flush", Need::write, "Publish what was written",
                   wait_for_indexes<&ingest::IngestService::flush>);
  }
}

}  // namespace millrace::api::elastic
