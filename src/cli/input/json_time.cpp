#include "cli/input/json_time.hpp"

#include <simdjson.h>

#include <algorithm>
#include <cstring>

#include "cli/output/figures.hpp"
#include "query/json.hpp"

namespace millrace::cli {
namespace {

constexpr std::string_view time_key = "@timestamp";

bool is_string(std::string_view token) {
  return token.starts_with('"');
}

}  // namespace

/// Finds scalars in a document without reading the rest of it.
class JsonTime::Finder {
 public:
  struct Scalar {
    std::string_view token;  ///< Within the document.
    std::string text;
  };

  /// `path` is a key of the document, or keys joined by dots.
  std::optional<Scalar> find(std::string_view json, std::string_view path) {
    std::string pointer = fmt::format("/{}", path);
    std::optional<Scalar> found = at_pointer(json, pointer);
    if (!found && path.contains('.')) {
      std::ranges::replace(pointer, '.', '/');
      found = at_pointer(json, pointer);
    }
    return found;
  }

 private:
  std::optional<Scalar> at_pointer(std::string_view json, const std::string& pointer) {
    simdjson::ondemand::document document;
    simdjson::ondemand::value value;
    if (parser_.iterate(json.data(), json.size(), json.size() + simdjson::SIMDJSON_PADDING).get(document) != 0 ||
        document.at_pointer(pointer).get(value) != 0) {
      return std::nullopt;
    }
    std::string_view token = value.raw_json_token();
    token = token.substr(0, token.find_last_not_of(" \t\r\n") + 1);
    std::string_view text = token;
    if (token.starts_with('{') || token.starts_with('[') || (is_string(token) && value.get_string().get(text) != 0)) {
      return std::nullopt;
    }
    return Scalar{token, std::string(text)};
  }

  simdjson::ondemand::parser parser_;
};

JsonTime::JsonTime(Reading& reading) : reading_(reading), finder_(std::make_unique<Finder>()) {}

JsonTime::~JsonTime() = default;

Result<std::string_view> JsonTime::mend(std::string_view padded_json) {
  const std::string_view json = padded_json;
  const TimeSettings& settings = reading_.times.settings();
  if (!settings.leaves_alone && !settings.field && std::exchange(is_first_, false)) {
    suggest_time_field(json);
  }
  if (settings.leaves_alone || !json.starts_with('{') || (!settings.field && !has_odd_time(json))) {
    return json;
  }
  std::optional<Finder::Scalar> target = finder_->find(json, time_key);
  if (!target && !settings.field) {
    target = finder_->find(json, time_key.substr(1));
  }
  const std::optional<Finder::Scalar> source = settings.field ? finder_->find(json, *settings.field) : target;
  if (!source && settings.field && !std::exchange(reading_.has_noted_time, true)) {
    reading_.note(fmt::format("the document has no [{}]; such documents are stored as they are", *settings.field));
  }
  // A number is searched well as it is, so it is taken for a time only when the user says that it is one.
  if (!source || (!settings.field && (!is_string(source->token) || reading_.times.is_standard(source->text)))) {
    return json;
  }
  const std::optional<Time> time = TRY(reading_.time_of(source->text));
  if (!time) {
    return json;
  }
  const std::string spelled = fmt::format(R"("{}")", spell_time(*time));
  if (target) {
    return mended_.assign(json).replace(target->token.data() - json.data(), target->token.size(), spelled);
  }
  return mended_.assign(R"({"@timestamp":)").append(spelled).append(",").append(json.substr(1));
}

/// Whether some key that ends as those of times do has a string that is no standard time. It errs towards yes.
bool JsonTime::has_odd_time(std::string_view json) const {
  constexpr std::string_view key_end = R"(timestamp")";
  const bool time_is_first = json.starts_with(R"({"@timestamp")");
  for (std::string_view rest = json;;) {
    const void* found = memmem(rest.data(), rest.size(), key_end.data(), key_end.size());
    if (found == nullptr) {
      return false;
    }
    rest = {static_cast<const char*>(found) + key_end.size(), rest.end()};
    rest.remove_prefix(std::min(rest.find_first_not_of(": \t"), rest.size()));
    if (is_string(rest) && !reading_.times.is_standard(rest.substr(1, rest.find('"', 1) - 1))) {
      return true;
    }
    if (time_is_first) {
      return false;
    }
  }
}

void JsonTime::suggest_time_field(std::string_view json) {
  const query::Json document = query::parse_json(json, "").value_or(query::Json());
  const auto has_date = [](const query::Json& field) {
    return (field.key == time_key || field.key == time_key.substr(1)) && field.kind == query::Json::Kind::string;
  };
  const auto may_have_time = [&](const query::Json& field) {
    return is_usual_time_name(field.key) && Times(reading_.times).of_value(field.text).value_or(Time()).has_value();
  };
  const auto found = std::ranges::find_if(document.children, may_have_time);
  if (found != document.children.end() && std::ranges::none_of(document.children, has_date)) {
    reading_.note(fmt::format("to search these by time, give --time-field {}", found->key));
  }
}

}  // namespace millrace::cli
