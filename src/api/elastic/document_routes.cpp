#include <utility>

#include "api/administration.hpp"
#include "api/elastic/bulk_body.hpp"
#include "api/elastic/write_options.hpp"
#include "api/routes.hpp"

namespace millrace::api::elastic {
namespace {

/// No document is ever changed, so each is in its first version.
void write_identity(JsonWriter& json, const std::string& index, const std::string& id) {
  json.member("_index", index);
  json.member("_id", id);
  json.member("_version", 1);
}

void reply_to_write(Call& call, const Intake& intake) {
  const Intake::Document& document = intake.documents.front();
  if (document.failure) {
    call.refuse(refusal_of(*document.failure, intake.indexes.front()));
    return;
  }
  const auto write = [&](JsonWriter& json) {
    write_identity(json, intake.indexes.front(), document.id.empty() ? to_string(document.stored_as) : document.id);
    json.member("result", "created");
    json.key("_shards").raw(R"({"total":1,"successful":1,"failed":0})");
  };
  call.reply(json_object(write), 201);
}

Result<> write_document(Call& call) {
  query::Options& url = call.url();
  const Visibility wait_until = TRY(take_refresh(url));
  TRY(url.choice("op_type", {"index", "create"}));
  TRY(take_write_options(url));
  ignore_timeouts(url);
  TRY(url.finish());
  if (!call.path("id").empty()) {
    TRY(check_id(call.path("id")));
  }
  const auto read = [index = call.path("index"), id = call.path("id")](std::string_view body) {
    return Intake{{std::string(index)}, {{.json = body, .id = std::string(id)}}};
  };
  take_in(call, {.read = read, .wait_until = wait_until, .reply = reply_to_write});
  return {};
}

void reply_to_read(Call& call, const std::string& index, const search::SearchResult& result, bool only_source) {
  const std::string id(call.path("id"));
  if (only_source) {
    result.hits.empty() ? call.refuse({404, "resource_not_found_exception", fmt::format("no such document [{}]", id)})
                        : call.reply(result.hits.front().document.source);
    return;
  }
  const auto write = [&](JsonWriter& json) {
    write_identity(json, index, id);
    json.member("found", !result.hits.empty());
    if (!result.hits.empty()) {
      json.key("_source").raw(result.hits.front().document.source);
    }
  };
  call.reply(json_object(write), result.hits.empty() ? 404 : 200);
}

/// It finds a document as soon as that is acknowledged.
Result<> read_document(bool only_source, Call& call) {
  call.url().ignore({"routing", "preference", "realtime", "refresh"});
  TRY(call.url().choice("_source", {"true"}));
  const std::vector<NamedIndex> indexes = TRY(take_indexes(call, call.path("index")));
  if (indexes.size() != 1) {
    return fail(ErrorKind::invalid_argument, "[{}] must name exactly one index", call.path("index"));
  }
  const std::string& index = indexes.front().name;
  call.services.ingest.refresh(index, call.then([&call, index, only_source]() -> Result<> {
    const auto spec = std::make_shared<splitindex::SearchSpec>();
    spec->query = {splitindex::Ids{{std::string(call.path("id"))}}};
    spec->hit_count = 1;
    call.services.search.search({{{index}}, spec},
                                call.then<search::SearchResult>([&call, index, only_source](const auto& result) {
                                  reply_to_read(call, index, result, only_source);
                                  return Result<>();
                                }));
    return {};
  }));
  return {};
}

Result<> refuse_change(Call& /*call*/) {
  return fail(
      ErrorKind::unsupported,
      "updating or deleting one document is not supported: documents are append-only, but for [_delete_by_query]");
}

}  // namespace

void add_document_routes(Router& router) {
  router.elastic("POST", "{index}/_doc", Need::write, "Write a document", write_document);
  router.elastic("PUT POST", "{index}/_doc/{id}", Need::write, "Write a document", write_document);
  router.elastic("PUT POST", "{index}/_create/{id}", Need::write, "Write a document", write_document);
  router.elastic("GET", "{index}/_doc/{id}", Need::read, "Get a document", std::bind_front(read_document, false));
  router.elastic("GET", "{index}/_source/{id}", Need::read, "Get a document's source",
                 std::bind_front(read_document, true));
  router.elastic("DELETE", "{index}/_doc/{id}", Need::write, "Always refused: documents are append-only",
                 refuse_change);
  router.elastic("POST", "{index}/_update/{id}", Need::write, "Always refused: documents are append-only",
                 refuse_change);
}

}  // namespace millrace::api::elastic
