#include "storage/aws/reply.hpp"

#include <absl/time/time.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <pugixml.hpp>

namespace millrace::storage::aws {
namespace {

constexpr std::size_t longest_message = 300;

struct JsonTexts : rapidjson::BaseReaderHandler<rapidjson::UTF8<>, JsonTexts> {
  bool Key(const char* text, std::size_t size, bool /*copy*/) {
    name.assign(text, size);
    return true;
  }

  bool String(const char* text, std::size_t size, bool /*copy*/) {
    fields.values.try_emplace(name, text, size);
    return true;
  }

  std::string name;
  Variables fields;
};

struct XmlTexts : pugi::xml_tree_walker {
  bool for_each(pugi::xml_node& node) override {
    if (node.type() == pugi::node_pcdata) {
      fields.values.try_emplace(node.parent().name(), node.value());
    }
    return true;
  }

  Variables fields;
};

}  // namespace

Variables read_fields(const std::string& body) {
  JsonTexts json;
  rapidjson::StringStream stream(body.c_str());
  if (!rapidjson::Reader().Parse<rapidjson::kParseIterativeFlag>(stream, json).IsError()) {
    return json.fields;
  }
  XmlTexts xml;
  if (pugi::xml_document document; document.load_string(body.c_str() + std::min(body.find('<'), body.size()))) {
    document.traverse(xml);
  }
  return xml.fields;
}

Refusal::Refusal(const HttpResponse& response) : status(response.status), description(std::to_string(status)) {
  const Variables fields = read_fields(response.body);
  const std::string type = fields["__type"];
  code = fields.has("Code") ? fields["Code"] : type.substr(type.find('#') + 1);
  if (!code.empty()) {
    description += ' ' + code;
  }
  // The message of a signature that does not match can quote the request, session token and all.
  const std::string message = fields.has("Message") ? fields["Message"] : fields["message"];
  if (!message.empty()) {
    description += ": " + message.substr(0, std::min(message.find('\n'), longest_message));
  }
}

bool Refusal::is_transient() const {
  return (status >= 500 && status != 501) || status == 408 || is_throttling() || is_expired_token() ||
         code == "RequestTimeout" || code == "ConditionalRequestConflict" || code == "IDPCommunicationError";
}

bool Refusal::is_throttling() const {
  return status == 429 || code.starts_with("SlowDown") || code.contains("Throttl");
}

bool Refusal::is_expired_token() const {
  return code.starts_with("ExpiredToken") || code == "TokenRefreshRequired";
}

Result<Time> parse_time(const std::string& text) {
  absl::Time time;
  if (!absl::ParseTime(absl::RFC3339_full, text, &time, nullptr)) {
    return fail(ErrorKind::io, "'{}' is not a time", text);
  }
  return absl::ToChronoTime(time);
}

}  // namespace millrace::storage::aws
