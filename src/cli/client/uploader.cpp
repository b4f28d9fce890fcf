#include "cli/client/uploader.hpp"

#include <algorithm>
#include <utility>

#include "base/randomness.hpp"
#include "cli/client/session.hpp"
#include "config/units.hpp"
#include "ingest/recent_ids.hpp"
#include "metastore/layout.hpp"
#include "splitindex/text/json_string.hpp"

namespace millrace::cli {
namespace {

using query::Json;
using Steady = std::chrono::steady_clock;
using namespace std::chrono_literals;

constexpr std::size_t most_batch_documents = 100'000;
constexpr std::size_t most_batch_bytes = 64 << 20;
constexpr std::size_t most_connections = 64;
constexpr Duration longest_hold = 200ms;

}  // namespace

Parameters UploadSettings::parameters() {
  return {
      {"--batch-size", "SIZE", "How much one request carries [4MiB]"},
      {"--connections", "N", "How many requests are under way at once; 1 keeps the documents' order [4]"},
  };
}

Result<UploadSettings> UploadSettings::read(const Arguments& arguments, std::string index, bool with_ids) {
  TRY(metastore::check_index_name(index).transform_error(as_misuse));
  const std::uint64_t bytes = TRY(about("--batch-size", config::parse_size(arguments.get("--batch-size", "4MiB"))));
  const std::uint64_t connections =
      TRY(about("--connections", config::parse_count(arguments.get("--connections", "4"))));
  if (bytes > most_batch_bytes || connections > most_connections) {
    return fail(ErrorKind::invalid_argument, "--batch-size may be at most {}MiB, and --connections {}",
                most_batch_bytes >> 20, most_connections);
  }
  return UploadSettings{std::move(index), bytes, connections, with_ids};
}

Uploader::Uploader(Client& client, Report& report, UploadSettings settings)
    : client_(client), report_(report), settings_(std::move(settings)), id_prefix_(SystemRandomness().unique_id()) {}

Result<> Uploader::add(Place place, std::string_view json, std::string_view id) {
  if (open_.request && (open_.request->body.size() + json.size() >= settings_.batch_bytes ||
                        open_.places.size() == most_batch_documents)) {
    TRY(send_open_batch());
  }
  if (!open_.request) {
    begin_batch();
  }
  std::string& body = open_.request->body;
  if (settings_.with_ids) {
    body.append(R"({"create":{"_id":)");
    splitindex::append_json_string(body, id.empty() ? fmt::format("{}-{}", id_prefix_, made_ids_++) : id);
    body.append("}}\n");
  }
  body.append(json).push_back('\n');
  open_.places.push_back(place);
  return {};
}

Result<> Uploader::tend() {
  if (open_.request && Steady::now() - open_.begun >= longest_hold) {
    TRY(send_open_batch());
  }
  while (!sent_.empty() && sent_.front().reply.wait_for(0s) == std::future_status::ready) {
    TRY(settle_oldest());
  }
  report_.show_progress();
  return {};
}

Result<> Uploader::finish() {
  if (failure_) {
    return fail(*failure_);
  }
  TRY(send_open_batch());
  while (!sent_.empty()) {
    TRY(settle_oldest());
  }
  return {};
}

void Uploader::begin_batch() {
  open_.request = std::make_shared<Request>(
      settings_.with_ids ? Request{"POST", {settings_.index, "_bulk"}}
                         : native("POST", {settings_.index, "ingest"}, {{"detailed_response", "true"}}));
  open_.request->media_type = "application/x-ndjson";
  open_.request->body.reserve(settings_.batch_bytes);
  open_.begun = Steady::now();
}

Result<> Uploader::send_open_batch() {
  if (!open_.request) {
    return {};
  }
  while (sent_.size() >= settings_.connections) {
    TRY(settle_oldest());
  }
  open_.reply = client_.start(open_.request);
  sent_.push_back(std::exchange(open_, {}));
  return {};
}

/// Takes one reply. The batch stays the oldest if it is sent again.
Result<> Uploader::settle_oldest() {
  Batch& batch = sent_.front();
  while (batch.reply.wait_for(100ms) != std::future_status::ready) {
    report_.show_progress();
  }
  Reply reply = batch.reply.get();
  const Result<> settled = client_.body_of(reply).and_then([&](const std::string& body) {
    return settings_.with_ids ? take_bulk_verdicts(batch, body) : take_verdicts(batch, body);
  });
  if (!settled && send_again(batch, reply, settled.error())) {
    return {};
  }
  const bool is_first_failure = !settled && !failure_;
  if (!settled) {
    give_up(batch, settled.error());
  }
  is_retrying_ = is_retrying_ && batch.backoff;
  sent_.pop_front();
  return is_first_failure ? wind_down() : Result<>();
}

Result<> Uploader::take_verdicts(Batch& batch, const std::string& reply) {
  const Json verdicts = parse_reply(reply).value_or(Json());
  const std::vector<Json>& failures = member(verdicts, {"parse_failures"}).children;
  const std::uint64_t stored = count_in(member(verdicts, {"num_ingested_docs"}));
  if (stored + failures.size() != batch.places.size()) {
    return fail(ErrorKind::unknown_outcome, "the server's reply does not account for every document");
  }
  for (const Json& failure : failures) {
    const std::size_t position = std::min(count_in(member(failure, {"position"})), batch.places.size() - 1);
    report_.reject(batch.places[position], member(failure, {"message"}).text);
  }
  report_.count_stored(stored);
  return {};
}

Result<> Uploader::take_bulk_verdicts(Batch& batch, const std::string& reply) {
  if (reply.starts_with(R"({"errors":false,)")) {
    report_.count_stored(batch.places.size());
    return {};
  }
  const Json verdicts = parse_reply(reply).value_or(Json());
  const std::vector<Json>& items = member(verdicts, {"items"}).children;
  if (items.size() != batch.places.size()) {
    return fail(ErrorKind::unknown_outcome, "the server's reply does not account for every document");
  }
  const auto status_of = [](const Json& item) { return count_in(member(item, {"create", "status"})); };
  for (const Json& item : items) {
    if (const std::uint64_t status = status_of(item); status == 403 || status == 429 || status >= 500) {
      return fail({status == 403 ? ErrorKind::io : ErrorKind::unknown_outcome, reason_in(member(item, {"create"}))});
    }
  }
  for (std::size_t position = 0; const Json& item : items) {
    const Place place = batch.places[position++];
    if (status_of(item) / 100 == 2 || (status_of(item) == 409 && batch.in_doubt)) {
      report_.count_stored(1);
    } else {
      report_.reject(place, reason_in(member(item, {"create"})));
    }
  }
  return {};
}

bool Uploader::send_again(Batch& batch, const Reply& reply, const Error& cause) {
  const bool is_unknown = cause.kind == ErrorKind::unknown_outcome;
  if (!batch.backoff || (is_unknown && !batch.in_doubt)) {
    // The node must still remember the ids when they come again.
    const Duration limit = client_.retry_limit();
    batch.backoff.emplace(is_unknown ? std::min<Duration>(limit, ingest::id_window / 2) : limit);
  }
  batch.in_doubt = batch.in_doubt || is_unknown;
  const bool is_safe = cause.kind == ErrorKind::unavailable || (is_unknown && settings_.with_ids);
  const std::optional<Duration> wait = is_safe && !failure_ ? batch.backoff->after(reply) : std::nullopt;
  if (!wait) {
    return false;
  }
  if (!std::exchange(is_retrying_, true)) {
    report_.note(fmt::format("trying again: {}", cause.message));
  }
  batch.reply = client_.start(batch.request, *wait);
  return true;
}

void Uploader::give_up(const Batch& batch, const Error& cause) {
  report_.note(fmt::format("{} to {}: {}", batch.places.front().text(), batch.places.back().text(),
                           batch.in_doubt ? "may or may not be stored" : "not stored"));
  if (!failure_) {
    const bool ids_would_help = batch.in_doubt && !settings_.with_ids;
    failure_ = {ErrorKind::io, cause.message + (ids_would_help ? " (with --ids, such a batch is sent again)" : "")};
  }
}

/// Learns what became of the batches that are under way, so that the user can tell where to go on from.
Result<> Uploader::wind_down() {
  while (!sent_.empty()) {
    TRY(settle_oldest());
  }
  if (open_.request) {
    report_.note(fmt::format("{} and all after it: not sent", open_.places.front().text()));
  }
  return fail(*failure_);
}

void await_index(Client& client, Report& report, const std::string& index, bool publish) {
  const auto done = client.fetch({"POST", {index, publish ? "_flush" : "_refresh"}, {{"ignore_unavailable", "true"}}});
  if (!done) {
    report.note(fmt::format("what was stored may not be searchable yet: {}", done.error().message));
  }
}

}  // namespace millrace::cli
