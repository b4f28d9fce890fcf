#include "cli/client/replies.hpp"

#include <algorithm>

#include "cli/command.hpp"
#include "query/options.hpp"

namespace millrace::cli {

using query::Json;

const Json& member(const Json& json, std::initializer_list<std::string_view> path) {
  static const Json none;
  const Json* at = &json;
  for (const std::string_view key : path) {
    const auto found = std::ranges::find(at->children, key, &Json::key);
    if (!at->is_object() || found == at->children.end()) {
      return none;
    }
    at = &*found;
  }
  return *at;
}

std::uint64_t count_in(const Json& json) {
  return query::as_count(json).value_or(0);
}

std::string reason_in(const Json& reply) {
  const Json& error = member(reply, {"error"});
  const std::vector<Json>& causes = member(error, {"root_cause"}).children;
  for (const Json* reason : {&member(causes.empty() ? error : causes.front(), {"reason"}), &member(error, {"reason"}),
                             &error, &member(reply, {"message"})}) {
    if (!reason->text.empty()) {
      return reason->text;
    }
  }
  return {};
}

Result<Json> parse_reply(std::string_view body) {
  return query::parse_json(body, "the server's reply", query::max_reply_depth).transform_error(as_failure);
}

}  // namespace millrace::cli
