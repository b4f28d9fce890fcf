#include <algorithm>
#include <utility>

#include "api/intake.hpp"
#include "api/lines.hpp"
#include "api/routes.hpp"
#include "mapping/parsing.hpp"
#include "metastore/layout.hpp"

namespace millrace::api::quickwit {
namespace {

using Document = Intake::Document;

std::expected<Intake, Refusal> read_lines(std::string_view body, std::string_view index) {
  Intake intake;
  intake.indexes.emplace_back(index);
  while (!body.empty()) {
    if (const std::string_view line = take_line(body); !is_blank(line)) {
      TRY(intake.add({.json = line}));
    }
  }
  return intake;
}

void write_parse_failure(JsonWriter& json, const Document& document, std::ptrdiff_t position) {
  json.member("position", position);
  json.member("message", document.failure->message);
  json.member("reason", mapping::is_mapping_failure(*document.failure) ? "invalid_schema" : "invalid_json");
  json.member("document", document.json);
}

/// This API has no verdict for a document that storage did not take, so that fails the request.
void reply_to_ingest(Call& call, const Intake& intake, bool detailed) {
  const std::vector<Document>& documents = intake.documents;
  const auto stored = std::ranges::count(documents, nullptr, &Document::failure);
  if (const auto lost = std::ranges::find_if(documents, &Document::is_lost); lost != documents.end()) {
    const auto may_be_stored = [](const Document& one) {
      return !one.failure || one.failure->kind == ErrorKind::unknown_outcome;
    };
    call.refuse(
        std::ranges::none_of(documents, may_be_stored)
            ? *lost->failure
            : Error{ErrorKind::unknown_outcome, fmt::format("only {} of {} documents are known to be stored: {}",
                                                            stored, documents.size(), lost->failure->message)});
    return;
  }
  call.reply(json_object([&](JsonWriter& json) {
    json.member("num_docs_for_processing", documents.size());
    json.member("num_ingested_docs", stored);
    json.member("num_rejected_docs", std::ssize(documents) - stored);
    if (detailed) {
      json.key("parse_failures").array([&] {
        for (const Document& document : documents) {
          if (document.failure) {
            json.object([&] { write_parse_failure(json, document, &document - documents.data()); });
          }
        }
      });
    }
  }));
}

Result<> ingest(Call& call) {
  const std::string_view index = call.path("index");
  TRY(metastore::check_index_name(index));
  const std::string_view commit = TRY(call.url().choice("commit", {"auto", "wait_for", "force"}));
  const bool detailed = TRY(call.url().flag("detailed_response", false));
  call.url().ignore({"use_legacy_ingest"});
  TRY(call.url().finish());
  take_in(call, {.read = [index](std::string_view body) { return read_lines(body, index); },
                 .wait_until = commit == "force"      ? Visibility::published
                               : commit == "wait_for" ? Visibility::searchable
                                                      : Visibility::durable,
                 .quotes_documents = detailed,
                 .reply = [detailed](Call& done, const Intake& intake) { reply_to_ingest(done, intake, detailed); }});
  return {};
}

}  // namespace

void add_ingest_routes(Router& router) {
  router.quickwit("POST", "{index}/ingest", Need::write, "Ingest JSON lines", ingest);
}

}  // namespace millrace::api::quickwit
