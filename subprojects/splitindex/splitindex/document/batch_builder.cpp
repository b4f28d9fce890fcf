#include "splitindex/document/batch_builder.hpp"

#include <simdjson.h>

#include "splitindex/document/batch_columns.hpp"
#include "splitindex/document/date_text.hpp"
#include "splitindex/document/number_text.hpp"
#include "splitindex/document/shape.hpp"

namespace millrace::splitindex {
namespace {

namespace ondemand = simdjson::ondemand;
using simdjson::error_code;

static_assert(json_padding >= simdjson::SIMDJSON_PADDING);

/// A token as the parser gives it runs up to the next one.
std::string_view trimmed(std::string_view token) {
  while (!token.empty() &&
         (token.back() == ' ' || token.back() == '\t' || token.back() == '\n' || token.back() == '\r')) {
    token.remove_suffix(1);
  }
  return token;
}

Error explain(error_code code) {
  switch (code) {
    case simdjson::DEPTH_ERROR:
      return {ErrorKind::too_large, fmt::format("the document is nested more than {} deep", max_document_depth)};
    case simdjson::CAPACITY:
      return {ErrorKind::too_large, fmt::format("a field's path is longer than {} bytes", max_path_bytes)};
    case simdjson::INCORRECT_TYPE:
      return {ErrorKind::invalid_argument, "the document is not a JSON object"};
    case simdjson::UTF8_ERROR:
      return {ErrorKind::invalid_argument, "the document is not valid UTF-8"};
    case simdjson::STRING_ERROR:
      return {ErrorKind::invalid_argument, "a string has an invalid escape, or half of a surrogate pair"};
    case simdjson::NUMBER_ERROR:
      return {ErrorKind::invalid_argument, "the document is not valid JSON: a value is malformed"};
    default:
      return {ErrorKind::invalid_argument,
              fmt::format("the document is not valid JSON: {}", simdjson::error_message(code))};
  }
}

}  // namespace

// NOLINTBEGIN(misc-no-recursion): the depth is bounded.
class BatchBuilder::Parser {
 public:
  BatchColumns columns;

  error_code read_document(std::string_view json) {
    json_end_ = json.end();
    has_escapes_ = json.find('\\') != std::string_view::npos;
    ondemand::document document;
    SIMDJSON_TRY(parser_.iterate(json.data(), json.size(), json.size() + json_padding).get(document));
    ondemand::object object;
    SIMDJSON_TRY(document.get_object().get(object));
    SIMDJSON_TRY(read_object(object, columns.root(), 1));
    return document.current_location().error() == simdjson::OUT_OF_BOUNDS ? simdjson::SUCCESS
                                                                          : simdjson::TRAILING_CONTENT;
  }

 private:
  error_code read_object(ondemand::object object, Field& parent, std::size_t depth) {
    columns.note_token('{');
    Field** likely = &parent.likely_first_child;
    for (auto member : object) {
      SIMDJSON_TRY(member.error());
      ondemand::field& entry = member.value_unsafe();
      if (*likely == nullptr || !is_key(entry.key().raw(), **likely)) {
        std::string_view key;
        SIMDJSON_TRY(entry.unescaped_key().get(key));
        if (parent.path.size() + key.size() >= max_path_bytes) {
          return simdjson::CAPACITY;
        }
        *likely = &columns.child(parent, key);
      }
      Field& field = **likely;
      columns.note_key(field);
      SIMDJSON_TRY(read_value(entry.value(), field, depth));
      likely = &field.likely_next;
    }
    columns.note_token('}');
    return simdjson::SUCCESS;
  }

  error_code read_array(ondemand::array array, Field& field, std::size_t depth) {
    columns.note_token('[');
    for (auto element : array) {
      SIMDJSON_TRY(element.error());
      SIMDJSON_TRY(read_value(element.value_unsafe(), field, depth));
    }
    columns.note_token(']');
    return simdjson::SUCCESS;
  }

  error_code read_container(ondemand::value& value, bool is_object, Field& field, std::size_t depth) {
    if (depth > max_document_depth) {
      return simdjson::DEPTH_ERROR;
    }
    if (is_object) {
      ondemand::object object;
      SIMDJSON_TRY(value.get_object().get(object));
      return read_object(object, field, depth);
    }
    ondemand::array array;
    SIMDJSON_TRY(value.get_array().get(array));
    return read_array(array, field, depth);
  }

  [[gnu::always_inline]] error_code read_value(ondemand::value& value, Field& field, std::size_t depth) {
    const char first = *value.current_location().value_unsafe();
    if (first == '{' || first == '[') {
      return read_container(value, first == '{', field, depth + 1);
    }
    if (first == '}' || first == ']' || first == ',' || first == ':') {
      return simdjson::TAPE_ERROR;
    }
    const std::string_view token = trimmed(value.raw_json_token());
    return first == '"' ? read_string(value, token, field) : read_literal(token, field);
  }

  [[gnu::always_inline]] error_code read_string(ondemand::value& value, std::string_view token, Field& field) {
    std::string_view text = token.substr(1, token.size() - 2);
    if (has_escapes_ && text.find('\\') != std::string_view::npos) {
      SIMDJSON_TRY(value.get_string().get(text));
    } else {
      SIMDJSON_TRY(value.get_raw_json_string().error());
    }
    const bool is_date = text.size() >= 10 && text[4] == '-' && read_date(text);
    columns.note_value(field, is_date ? ColumnType::date : ColumnType::string, text);
    return simdjson::SUCCESS;
  }

  error_code read_literal(std::string_view token, Field& field) {
    if (const std::optional<ColumnType> type = classify_number(token)) {
      columns.note_value(field, *type, token);
    } else if (token == "true" || token == "false") {
      columns.note_value(field, ColumnType::boolean, token);
    } else if (token == "null") {
      columns.note_token(null_token);
    } else {
      return simdjson::NUMBER_ERROR;
    }
    return simdjson::SUCCESS;
  }

  [[nodiscard]] bool is_key(const char* raw_key, const Field& field) const {
    return std::string_view(raw_key, json_end_).starts_with(field.quoted_key);
  }

  ondemand::parser parser_;
  const char* json_end_ = nullptr;
  bool has_escapes_ = false;
};
// NOLINTEND(misc-no-recursion)

BatchBuilder::BatchBuilder() : parser_(std::make_unique<Parser>()) {}
BatchBuilder::BatchBuilder(BatchBuilder&&) noexcept = default;
BatchBuilder& BatchBuilder::operator=(BatchBuilder&&) noexcept = default;
BatchBuilder::~BatchBuilder() = default;

Result<> BatchBuilder::add(std::string_view padded_json, std::string_view id) {
  if (!id.empty() && !simdjson::validate_utf8(id)) {
    return fail(ErrorKind::invalid_argument, "the document's id is not valid UTF-8");
  }
  parser_->columns.begin_document();
  if (const error_code code = parser_->read_document(padded_json); code != simdjson::SUCCESS) {
    return fail(explain(code));
  }
  parser_->columns.commit_document(id);
  return {};
}

std::size_t BatchBuilder::document_count() const {
  return parser_->columns.document_count();
}

DocumentBatch BatchBuilder::finish() && {
  return parser_->columns.encode();
}

}  // namespace millrace::splitindex
