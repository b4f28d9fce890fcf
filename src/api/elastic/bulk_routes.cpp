#include <algorithm>
#include <utility>

#include "api/elastic/bulk_body.hpp"
#include "api/elastic/write_options.hpp"
#include "api/routes.hpp"

namespace millrace::api::elastic {
namespace {

std::string failed_item(const Intake::Document& document, const std::string& index) {
  const Refusal refusal = refusal_of(*document.failure, index);
  return json_object([&](JsonWriter& json) {
    json.key(bulk_actions[document.action]).object([&] {
      json.member("_index", index);
      document.id.empty() ? json.key("_id").null() : json.member("_id", document.id);
      json.member("status", refusal.status);
      json.key("error").object([&] { refusal.write_cause(json); });
    });
  });
}

/// The reply has an item for every document, so those that were stored are pasted together from ready parts. Neither
/// the name of an index that exists nor a generated id needs an escape.
void reply_to_bulk(Call& call, const Intake& intake) {
  constexpr std::size_t usual_item_bytes = 112;
  const bool errors = std::ranges::any_of(intake.documents, [](const auto& document) { return !!document.failure; });
  std::string json = fmt::format(R"({{"errors":{},"took":{},"items":[)", errors, call.took());
  json.reserve(usual_item_bytes * intake.documents.size());
  for (const Intake::Document& document : intake.documents) {
    const std::string& index = intake.indexes[document.index];
    if (document.failure) {
      json.append(failed_item(document, index)).push_back(',');
      continue;
    }
    json.append(R"({")").append(bulk_actions[document.action]).append(R"(":{"_index":")").append(index);
    if (document.id.empty()) {
      json.append(R"(","_id":")").append(to_string(document.stored_as)).push_back('"');
    } else {
      json.append(R"(","_id":)").append(to_json(document.id));
    }
    json.append(R"(,"result":"created","status":201}},)");
  }
  json.back() = ']';
  json.push_back('}');
  call.reply(std::move(json));
}

Result<> bulk(Call& call) {
  query::Options& url = call.url();
  const Visibility wait_until = TRY(take_refresh(url));
  TRY(take_write_options(url));
  // A document is in storage before it is acknowledged, which is all that these could ask for.
  url.ignore({"timeout", "wait_for_active_shards", "type", "include_source_on_error"});
  url.ignore_if_off({"_source", "list_executed_pipelines"});
  TRY(url.finish());
  take_in(call, {.read = [index = call.path("index")](std::string_view body) { return read_bulk_body(body, index); },
                 .wait_until = wait_until,
                 .reply = reply_to_bulk});
  return {};
}

}  // namespace

void add_bulk_routes(Router& router) {
  router.elastic("POST PUT", "_bulk", Need::write, "Write many documents", bulk);
  router.elastic("POST PUT", "{index}/_bulk", Need::write, "Write many documents", bulk);
}

}  // namespace millrace::api::elastic
