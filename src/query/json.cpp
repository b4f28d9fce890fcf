#include "query/json.hpp"

#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <utility>

namespace millrace::query {
namespace {

class TreeBuilder : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, TreeBuilder> {
 public:
  using Size = rapidjson::SizeType;

  TreeBuilder(std::string name, std::size_t max_depth) : max_depth_(max_depth) {
    open_.push_back({.kind = Json::Kind::array, .key = std::move(name)});
  }

  bool Null() { return add(Json::Kind::null, {}); }
  bool Bool(bool value) { return add(Json::Kind::boolean, value ? "true" : "false"); }
  bool RawNumber(const char* text, Size size, bool /*copy*/) { return add(Json::Kind::number, {text, size}); }
  bool String(const char* text, Size size, bool /*copy*/) { return add(Json::Kind::string, {text, size}); }
  bool StartArray() { return open(Json::Kind::array); }
  bool EndArray(Size /*count*/) { return close(); }
  bool StartObject() { return open(Json::Kind::object); }
  bool EndObject(Size /*count*/) { return close(); }

  bool Key(const char* text, Size size, bool /*copy*/) {
    key_.assign(text, size);
    return true;
  }

  Json take_root() { return std::move(open_.front().children.front()); }

 private:
  /// An element of an array repeats its key, so a long one must not be paid for again and again.
  static constexpr std::size_t max_inherited_key = 64;

  std::string next_key() {
    return open_.back().is_array() ? open_.back().key.substr(0, max_inherited_key) : std::move(key_);
  }

  bool add(Json::Kind kind, std::string_view text) {
    open_.back().children.push_back({kind, next_key(), std::string(text)});
    return true;
  }

  bool open(Json::Kind kind) {
    open_.push_back({kind, next_key()});
    return open_.size() <= max_depth_ + 1;
  }

  bool close() {
    Json finished = std::move(open_.back());
    open_.pop_back();
    open_.back().children.push_back(std::move(finished));
    return true;
  }

  std::size_t max_depth_;
  std::vector<Json> open_;
  std::string key_;
};

}  // namespace

Result<Json> parse_body(std::string_view text) {
  const bool blank = text.find_first_not_of(" \t\r\n") == std::string_view::npos;
  return parse_json(blank ? "{}" : text, "the request body");
}

Result<Json> parse_json(std::string_view text, std::string name, std::size_t max_depth) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) {
    text.remove_prefix(byte_order_mark.size());
  }
  constexpr unsigned flags = rapidjson::kParseNumbersAsStringsFlag | rapidjson::kParseValidateEncodingFlag;
  rapidjson::MemoryStream stream(text.data(), text.size());
  TreeBuilder builder(name, max_depth);
  rapidjson::ParseResult parsed = rapidjson::Reader().Parse<flags>(stream, builder);
  if (parsed && stream.Tell() != text.size()) {
    parsed.Set(rapidjson::kParseErrorDocumentRootNotSingular, stream.Tell());  // RapidJSON stops at a zero byte.
  }
  if (parsed.Code() == rapidjson::kParseErrorTermination) {
    return fail(ErrorKind::invalid_argument, "[{}] is nested deeper than the limit of {}", name, max_depth);
  }
  if (!parsed) {
    return fail(ErrorKind::invalid_argument, "[{}] is not valid JSON at byte {}: {}", name, parsed.Offset(),
                rapidjson::GetParseError_En(parsed.Code()));
  }
  return builder.take_root();
}

}  // namespace millrace::query
