#include "query/yaml.hpp"

#include <re2/re2.h>
#include <yaml-cpp/yaml.h>

#include <utility>
#include <vector>

#include "config/read_yaml.hpp"

namespace millrace::query {
namespace {

/// Aliases can make a small document stand for a huge or an endless one.
constexpr std::size_t max_expanded_bytes = 16 << 20;

Json::Kind kind_of(const YAML::Node& node) {
  static const RE2 boolean("true|True|TRUE|false|False|FALSE");
  static const RE2 number(R"(-?(0|[1-9]\d*)(\.\d+)?([eE][-+]?\d+)?)");
  if (!node.IsScalar()) {
    return node.IsMap() ? Json::Kind::object : node.IsSequence() ? Json::Kind::array : Json::Kind::null;
  }
  if (const bool is_quoted = node.Tag() != "?"; is_quoted) {
    return Json::Kind::string;
  }
  if (RE2::FullMatch(node.Scalar(), boolean)) {
    return Json::Kind::boolean;
  }
  return RE2::FullMatch(node.Scalar(), number) ? Json::Kind::number : Json::Kind::string;
}

class Converter {
 public:
  Result<Json> convert(const YAML::Node& node, std::string key, std::size_t depth) {
    static const RE2 utf8("(?s).*");
    Json json{kind_of(node), std::move(key), node.IsScalar() ? node.Scalar() : ""};
    if (json.kind == Json::Kind::boolean) {
      json.text = node.as<bool>() ? "true" : "false";
    }
    expanded_bytes_ += sizeof json + json.key.size() + json.text.size();
    if (depth > max_json_depth || expanded_bytes_ > max_expanded_bytes) {
      return fail(ErrorKind::invalid_argument, "it is too deep or too large once its aliases are followed");
    }
    if (!RE2::FullMatch(json.key, utf8) || !RE2::FullMatch(json.text, utf8)) {
      return fail(ErrorKind::invalid_argument, "line {} is not UTF-8", node.Mark().line + 1);
    }
    for (const auto& child : node) {
      json.children.push_back(TRY(json.is_array() ? convert(child, json.key, depth + 1)
                                                  : convert(child.second, child.first.as<std::string>(), depth + 1)));
    }
    return json;
  }

 private:
  std::size_t expanded_bytes_ = 0;
};

}  // namespace

Result<Json> parse_yaml(const std::string& text, const std::string& name) {
  const auto convert = [&](const YAML::Node& root) { return Converter().convert(root, name, 0); };
  return config::read_yaml(text, convert).transform_error([&](const Error& error) {
    return Error{error.kind, fmt::format("[{}] cannot be read as YAML: {}", name, error.message)};
  });
}

}  // namespace millrace::query
