#include "api/json_writer.hpp"

#include <fmt/format.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/prettywriter.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <utility>

#include "api/utf8.hpp"
#include "splitindex/text/json_string.hpp"
#include "splitindex/text/words.hpp"

namespace millrace::api {
namespace {

struct StringStream {
  using Ch = char;

  void Put(char byte) { text.push_back(byte); }
  void Flush() {}

  std::string text;
};

/// RapidJSON's own puts quotes around a number that it is given as text.
struct Indenter : rapidjson::PrettyWriter<StringStream> {
  using PrettyWriter::PrettyWriter;

  bool RawNumber(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    return RawValue(text, size, rapidjson::kNumberType);
  }
};

}  // namespace

struct JsonWriter::Output {
  /// The writer places the comma or colon before a value, but would copy the value itself a byte at a time.
  std::string& start(rapidjson::Type type) {
    writer.RawValue("", 0, type);
    return stream.text;
  }

  StringStream stream;
  rapidjson::Writer<StringStream> writer{stream};
};

JsonWriter::JsonWriter() : output_(std::make_unique<Output>()) {}

JsonWriter::~JsonWriter() = default;

JsonWriter& JsonWriter::key(std::string_view name) {
  value(name);
  return *this;
}

void JsonWriter::null() {
  output_->writer.Null();
}

void JsonWriter::value(std::string_view text) {
  std::string& out = output_->start(rapidjson::kStringType);
  splitindex::is_all_ascii(text) ? splitindex::append_json_string(out, text)
                                 : splitindex::append_json_string(out, as_utf8(text));
}

void JsonWriter::value(bool flag) {
  output_->writer.Bool(flag);
}

void JsonWriter::value(float number) {
  // As a double it would show digits that it does not have.
  const std::string digits = fmt::to_string(number);
  value(std::strtod(digits.c_str(), nullptr));
}

void JsonWriter::value(double number) {
  std::isfinite(number) ? output_->writer.Double(number) : output_->writer.Null();
}

void JsonWriter::value(const query::Json& json) {
  if (json.is_object()) {
    object(
        [&] { std::ranges::for_each(json.children, [this](const query::Json& child) { member(child.key, child); }); });
  } else if (json.is_array()) {
    array([&] { std::ranges::for_each(json.children, [this](const query::Json& child) { value(child); }); });
  } else if (json.kind == query::Json::Kind::string) {
    value(json.text);
  } else {
    json.is_scalar() ? raw(json.text) : null();
  }
}

void JsonWriter::raw(std::string_view json) {
  output_->start(rapidjson::kObjectType).append(json);
}

void JsonWriter::make_room(std::size_t bytes) {
  std::string& text = output_->stream.text;
  text.reserve(text.size() + bytes);
}

void JsonWriter::open(char bracket) {
  bracket == '{' ? output_->writer.StartObject() : output_->writer.StartArray();
}

void JsonWriter::close(char bracket) {
  bracket == '}' ? output_->writer.EndObject() : output_->writer.EndArray();
}

std::string JsonWriter::take() {
  return std::move(output_->stream.text);
}

std::string indented(std::string_view json) {
  StringStream stream;
  Indenter writer(stream);
  writer.SetIndent(' ', 2);
  rapidjson::MemoryStream input(json.data(), json.size());
  if (!rapidjson::Reader().Parse<rapidjson::kParseNumbersAsStringsFlag>(input, writer)) {
    return std::string(json);  // RapidJSON refuses an exponent past what a double holds, which a document may have.
  }
  return stream.text + '\n';
}

}  // namespace millrace::api
