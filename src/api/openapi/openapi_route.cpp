// Writes the OpenAPI description from the router's own routes, so that it can neither lack one nor invent one.

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "api/openapi/description.hpp"
#include "api/routes.hpp"
#include "query/yaml.hpp"

namespace millrace::api {
namespace {

using query::Json;
using Route = Router::Route;

constexpr std::string_view elastic_prefix = "/api/v1/_elastic";

/// Null, with no children, if there is no such member.
const Json& member_of(const Json& object, std::string_view key) {
  static const Json none;
  const auto found = std::ranges::find(object.children, key, &Json::key);
  return found == object.children.end() ? none : *found;
}

std::string_view name_of(Dialect dialect) {
  return dialect == Dialect::elastic ? "elastic" : "quickwit";
}

std::string_view name_of(Need need) {
  switch (need) {
    case Need::nothing:
      return "nothing";
    case Need::credential:
      return "credential";
    case Need::read:
      return "read";
    case Need::write:
      return "write";
    case Need::admin:
      return "admin";
    case Need::read_all:
      return "read_all";
    case Need::admin_all:
      break;
  }
  return "admin_all";
}

void write_reference(JsonWriter& json, std::string_view kind, std::string_view name) {
  json.object([&] { json.member("$ref", fmt::format("#/components/{}/{}", kind, name)); });
}

void write_parameter(JsonWriter& json, const Json& parameter) {
  json.member("name", parameter.key);
  json.member("in", "query");
  for (const Json& member : parameter.children) {
    json.member(member.key, member);
  }
}

/// Of a request body or a response.
void write_content(JsonWriter& json, const Json& message) {
  if (const Json& description = member_of(message, "description"); description.is_scalar()) {
    json.member("description", description);
  }
  if (!member_of(message, "schema").is_object()) {
    return;
  }
  const Json usual_type{Json::Kind::string, "", "application/json"};
  const Json& types = member_of(message, "types");
  json.key("content").object([&] {
    for (const Json& type : query::as_list(types.is_array() ? types : usual_type)) {
      json.key(type.text).object([&] {
        for (const Json& member : message.children) {
          if (member.key == "schema" || member.key == "example") {
            json.member(member.key, member);
          }
        }
      });
    }
  });
}

void write_components(JsonWriter& json, const Json& components) {
  json.member("securitySchemes", member_of(components, "securitySchemes"));
  for (const std::string_view kind : {"parameters", "requestBodies", "responses"}) {
    json.key(kind).object([&] {
      for (const Json& one : member_of(components, kind).children) {
        json.key(one.key).object([&] { kind == "parameters" ? write_parameter(json, one) : write_content(json, one); });
      }
    });
  }
}

void write_parameters(JsonWriter& json, const Route& route, const Json& details) {
  for (const std::string& segment : route.segments) {
    if (segment.starts_with('{')) {
      json.object([&] {
        json.member("name", segment.substr(1, segment.size() - 2));
        json.member("in", "path");
        json.member("required", true);
        json.key("schema").raw(R"({"type":"string"})");
      });
    }
  }
  for (const Json& name : member_of(details, "parameters").children) {
    write_reference(json, "parameters", name.text);
  }
}

void write_operation(JsonWriter& json, std::string_view method, const Route& route, const Json& details) {
  json.member("summary", route.summary);
  json.key("tags").array([&] { json.value(name_of(route.dialect)); });
  json.member("x-need", name_of(route.need));
  if (route.need == Need::nothing) {
    json.key("security").raw("[]");
  }
  json.key("parameters").array([&] { write_parameters(json, route, details); });
  const bool may_have_body = method != "get" || member_of(details, "body_on_get").is_scalar();
  if (const Json& body = member_of(details, "body"); body.is_scalar() && may_have_body) {
    write_reference(json.key("requestBody"), "requestBodies", body.text);
  }
  json.key("responses").object([&] {
    if (const Json& reply = member_of(details, "reply"); reply.is_scalar()) {
      write_reference(json.key("2XX"), "responses", reply.text);
    }
    write_reference(json.key("default"), "responses", fmt::format("{}Error", name_of(route.dialect)));
  });
}

/// By path and method. Elasticsearch's routes are given once, with their prefix as a second server.
std::map<std::string, std::map<std::string, const Route*>> operations_of(const Router& router) {
  std::map<std::string, std::map<std::string, const Route*>> paths;
  for (const Route& route : router.routes()) {
    const std::string path = fmt::format("/{}", fmt::join(route.segments, "/"));
    const bool is_read = std::ranges::contains(route.methods, "GET");
    for (const std::string& method : route.methods) {
      if (!path.starts_with(elastic_prefix) && !(is_read && method == "HEAD")) {
        paths[path].emplace(absl::AsciiStrToLower(method), &route);
      }
    }
  }
  return paths;
}

void write_path(JsonWriter& json, const std::map<std::string, const Route*>& operations, const Json& description) {
  if (operations.begin()->second->dialect == Dialect::elastic) {
    json.key("servers").raw(fmt::format(R"([{{"url":"/"}},{{"url":"{}"}}])", elastic_prefix));
  }
  for (const auto& operation : operations) {
    const Route& route = *operation.second;
    const Json& details = member_of(member_of(description, name_of(route.dialect)), route.summary);
    json.key(operation.first).object([&] { write_operation(json, operation.first, route, details); });
  }
}

Result<> describe(const Router& router, Call& call) {
  const Json description = TRY(query::parse_yaml(std::string(openapi::description_text()), "description.yaml"));
  return call.reply_with([&](JsonWriter& json) {
    json.member("openapi", "3.0.3");
    json.key("info").object([&] {
      json.member("title", "Millrace");
      json.member("version", call.services.version);
      json.member("description", member_of(description, "about"));
    });
    json.key("security").raw(R"([{"bearer":[]},{"apiKey":[]},{"basic":[]}])");
    json.key("paths").object([&] {
      for (const auto& path : operations_of(router)) {
        json.key(path.first).object([&] { write_path(json, path.second, description); });
      }
    });
    json.key("components").object([&] { write_components(json, member_of(description, "components")); });
  });
}

}  // namespace

void add_openapi_route(Router& router) {
  router.root("GET", "openapi.json", Need::credential, "Get this description", [&router](Call& call) -> Result<> {
    TRY(call.url().finish());
    call.services.parsing.post(
        [&router, call = call.shared_from_this()] { call->attempt([&] { return describe(router, *call); }); });
    return {};
  });
}

}  // namespace millrace::api
