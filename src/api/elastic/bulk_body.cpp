#include "api/elastic/bulk_body.hpp"

#include <algorithm>
#include <string>
#include <unordered_map>
#include <utility>

#include "api/elastic/write_options.hpp"
#include "api/lines.hpp"
#include "metastore/layout.hpp"
#include "query/options.hpp"

namespace millrace::api::elastic {
namespace {

using query::Json;

constexpr std::size_t max_action_bytes = 4'096;

bool has_document(const Intake::Document& action) {
  return bulk_actions[action.action] != "delete";
}

/// What makes an action that is well formed impossible to do.
Result<> check_action(std::string_view action, const Json* id, query::Options& options) {
  if (action == "update" || action == "delete") {
    return fail(ErrorKind::unsupported, "the action [{}] is not supported: documents are append-only", action);
  }
  if (id != nullptr) {
    TRY(check_id(id->text));
  }
  TRY(take_write_options(options));
  // Every search covers a whole index, and nothing is ever updated.
  options.ignore({"_type", "_routing", "retry_on_conflict"});
  options.ignore_if_off({"dynamic_templates", "list_executed_pipelines"});
  return options.finish();
}

class BulkReader {
 public:
  explicit BulkReader(std::string_view default_index) : default_index_(default_index) {}

  Result<Intake> read(std::string_view body) && {
    for (std::size_t number = 1; !body.empty(); ++number) {
      const std::string_view line = take_line(body);
      if (is_blank(line)) {
        continue;
      }
      Result<Intake::Document> document = recall_or_parse(line);
      if (document && has_document(*document) && body.empty()) {
        document = fail(ErrorKind::invalid_argument, "the action has no document after it");
      }
      if (!document) {
        return fail(ErrorKind::invalid_argument, "Malformed action/metadata line [{}], {}", number,
                    document.error().message);
      }
      if (has_document(*document)) {
        document->json = take_line(body);
        ++number;
      }
      TRY(intake_.add(std::move(*document)));
    }
    return std::move(intake_);
  }

 private:
  using KnownLines = std::unordered_map<std::string_view, Intake::Document>;

  /// Shippers repeat a few action lines over and over.
  Result<Intake::Document> recall_or_parse(std::string_view line) {
    if (last_ != nullptr && last_->first == line) {
      return last_->second;
    }
    if (const auto found = known_.find(line); found != known_.end()) {
      last_ = &*found;
      return found->second;
    }
    Intake::Document action = TRY(parse(line));
    if (action.id.empty()) {
      last_ = &*known_.emplace(line, action).first;
    }
    return action;
  }

  Result<Intake::Document> parse(std::string_view line) {
    if (line.size() > max_action_bytes) {
      return fail(ErrorKind::invalid_argument, "the action is longer than the limit of {} bytes", max_action_bytes);
    }
    const Json json = TRY(query::parse_json(line, "the action"));
    const Json& body = *TRY(query::only_member(json));
    const auto* name = std::ranges::find(bulk_actions, body.key);
    if (name == bulk_actions.end()) {
      return fail(ErrorKind::invalid_argument, "expected [create], [delete], [index] or [update], not [{}]", body.key);
    }
    query::Options options = TRY(query::Options::of(body));
    std::string index = TRY(options.text("_index", default_index_));
    const auto [place, is_new] = places_.try_emplace(index, intake_.indexes.size());
    if (is_new) {
      intake_.indexes.push_back(std::move(index));
    }
    Intake::Document action{place->second, static_cast<std::uint8_t>(name - bulk_actions.begin()), {}};
    const Json* id = options.take("_id");
    action.id = id != nullptr ? TRY(query::as_text(*id)) : "";
    if (const Result<> possible = check_action(*name, id, options); !possible) {
      action.failure = std::make_shared<const Error>(Error{ErrorKind::unsupported, possible.error().message});
    }
    return action;
  }

  std::string_view default_index_;
  Intake intake_;
  std::unordered_map<std::string, std::uint32_t> places_;
  KnownLines known_;
  const KnownLines::value_type* last_ = nullptr;
};

}  // namespace

std::expected<Intake, Refusal> read_bulk_body(std::string_view body, std::string_view default_index) {
  Intake intake = TRY(BulkReader(default_index).read(body));
  if (intake.documents.empty() || std::ranges::contains(intake.indexes, "")) {
    const std::string_view fault = intake.documents.empty() ? "no requests added" : "index is missing";
    return std::unexpected(
        Refusal(400, "action_request_validation_exception", fmt::format("Validation Failed: 1: {};", fault)));
  }
  return intake;
}

Refusal refusal_of(const Error& failure, const std::string& index) {
  if (!metastore::check_index_name(index)) {
    return {400, "invalid_index_name_exception", failure.message};
  }
  if (failure.kind == ErrorKind::invalid_argument || failure.kind == ErrorKind::too_large) {
    return {400, "document_parsing_exception", failure.message};
  }
  return failure;
}

}  // namespace millrace::api::elastic
