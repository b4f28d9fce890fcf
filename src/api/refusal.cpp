#include "api/refusal.hpp"

#include <tuple>
#include <utility>

#include "access/caller.hpp"

namespace millrace::api {
namespace {

std::pair<std::uint16_t, std::string_view> classify(ErrorKind kind) {
  if (kind == access::forbidden) {
    return {403, "security_exception"};
  }
  switch (kind) {
    case ErrorKind::invalid_argument:
    case ErrorKind::unsupported:
      return {400, "illegal_argument_exception"};
    case ErrorKind::not_found:
      return {404, "index_not_found_exception"};
    case ErrorKind::conflict:
      return {409, "version_conflict_engine_exception"};
    case ErrorKind::too_large:
      return {413, "content_too_long_exception"};
    case ErrorKind::unavailable:
      return {503, "es_rejected_execution_exception"};
    case ErrorKind::cancelled:
      return {503, "task_cancelled_exception"};
    case ErrorKind::timed_out:
      return {504, "timeout_exception"};
    case ErrorKind::unknown_outcome:
      return {500, "unknown_outcome_exception"};
    case ErrorKind::damaged:
      return {500, "corrupt_index_exception"};
    case ErrorKind::io:
      return {500, "i_o_exception"};
    case ErrorKind::internal:
      break;
  }
  return {500, "exception"};
}

}  // namespace

Refusal::Refusal(Error error) : reason(std::move(error.message)) {
  std::tie(status, type) = classify(error.kind);
}

Refusal::Refusal(std::uint16_t status, std::string_view type, std::string reason)
    : status(status), type(type), reason(std::move(reason)) {}

void Refusal::write_cause(JsonWriter& json) const {
  json.member("type", type);
  json.member("reason", reason);
}

void Refusal::write_members(Dialect dialect, JsonWriter& json) const {
  if (dialect == Dialect::quickwit) {
    json.member("message", reason);
    return;
  }
  json.key("error").object([&] {
    json.key("root_cause").array([&] { json.object([&] { write_cause(json); }); });
    write_cause(json);
  });
  json.member("status", status);
}

}  // namespace millrace::api
