#include "api/otlp_route.hpp"

#include <algorithm>
#include <memory>

#include "api/intake.hpp"
#include "api/utf8.hpp"
#include "metastore/layout.hpp"
#include "otlp/logs.hpp"

namespace millrace::api {
namespace {

using Document = Intake::Document;

constexpr std::string_view default_index = "otel-logs";

Result<Intake> read_logs(std::string_view body, bool is_protobuf, std::string_view index, otlp::Documents& documents) {
  TRY(is_protobuf ? otlp::read_protobuf_logs(body, documents) : otlp::read_json_logs(body, documents));
  Intake intake;
  intake.indexes.emplace_back(index);
  for (const std::string_view json : documents.finish()) {
    TRY(intake.add({.json = json}));
  }
  return intake;
}

/// An exporter sends records again only after a 503, so that is the reply if storage may have lost any.
void reply_to_export(Call& call, const Intake& intake, bool is_protobuf) {
  const std::vector<Document>& documents = intake.documents;
  if (const auto lost = std::ranges::find_if(documents, &Document::is_lost); lost != documents.end()) {
    const Refusal refusal(*lost->failure);
    call.refuse(refusal.status < 500 ? refusal : Error{ErrorKind::unavailable, refusal.reason});
    return;
  }
  const auto rejected = std::ranges::count_if(documents, &Document::is_rejected);
  const auto first = std::ranges::find_if(documents, &Document::is_rejected);
  const std::string reason =
      rejected == 0 ? "" : fmt::format("record {}: {}", first - documents.begin() + 1, first->failure->message);
  if (is_protobuf) {
    call.reply_as(std::string(otlp::protobuf_media_type), otlp::protobuf_response(rejected, as_utf8(reason)));
  } else {
    call.reply(otlp::json_response(rejected, as_utf8(reason)));
  }
}

Result<> export_logs(Call& call) {
  const std::string_view named =
      call.path("index").empty() ? call.request.header("qw-otel-logs-index") : call.path("index");
  const std::string index(named.empty() ? default_index : named);
  TRY(call.caller().check_name(index));
  TRY(metastore::check_index_name(index));
  TRY(call.url().finish());
  const bool is_protobuf = otlp::is_protobuf(call.request.header("content-type"));
  const auto documents = std::make_shared<otlp::Documents>(call.services.clock.now().time_since_epoch().count(),
                                                           otlp::Limits{max_intake_bytes, max_intake_documents});
  const auto read = [=](std::string_view body) -> std::expected<Intake, Refusal> {
    return TRY(read_logs(body, is_protobuf, index, *documents));
  };
  take_in(call, {.read = read,
                 .may_expand = true,  // Each record repeats its resource and its scope.
                 .reply = [=](Call& done, const Intake& intake) { reply_to_export(done, intake, is_protobuf); }});
  return {};
}

}  // namespace

void add_otlp_routes(Router& router) {
  constexpr std::string_view summary = "Ingest OpenTelemetry logs, as protobuf or JSON";
  router.root("POST", "v1/logs", Need::write, summary, export_logs);
  router.quickwit("POST", "otlp/v1/logs", Need::write, summary, export_logs);
  router.quickwit("POST", "{index}/otlp/v1/logs", Need::write, summary, export_logs);
}

}  // namespace millrace::api
