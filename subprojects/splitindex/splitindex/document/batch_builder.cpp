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

// The parser itself never gives these codes.
constexpr error_code refused_by_rule = simdjson::NO_SUCH_FIELD;
constexpr error_code too_many_fields = simdjson::INDEX_OUT_OF_BOUNDS;

constexpr std::size_t max_document_fields = 100'000;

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
    case too_many_fields:
      return {ErrorKind::too_large, fmt::format("the document has more than {} fields", max_document_fields)};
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
  explicit Parser(std::unique_ptr<DocumentRules> given) : rules(std::move(given)), columns(rules.get()) {}

  std::unique_ptr<DocumentRules> rules;
  BatchColumns columns;
  Error objection;  ///< Of the rule that gave `refused_by_rule`.

  error_code read_document(std::string_view json) {
    json_end_ = json.end();
    ++documents_read_;
    field_count_ = 0;
    has_escapes_ = json.contains('\\');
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
        if ((parent.number == 0 ? 0 : parent.path.size() + 1) + key.size() > max_path_bytes) {
          return simdjson::CAPACITY;
        }
        *likely = &columns.child(parent, key);
      }
      Field& field = **likely;
      field_count_ += std::exchange(field.last_document, documents_read_) != documents_read_ ? 1 : 0;
      if (field_count_ > max_document_fields) {
        return too_many_fields;
      }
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
    SIMDJSON_TRY(consult(field, is_object ? FieldRule::Other::object : FieldRule::Other::array));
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
    if (has_escapes_ && text.contains('\\')) {
      SIMDJSON_TRY(value.get_string().get(text));
    } else {
      SIMDJSON_TRY(value.get_raw_json_string().error());
    }
    const bool is_date = text.size() >= 10 && text[4] == '-' && read_date(text);
    return note_value(field, {is_date ? ColumnType::date : ColumnType::string, text});
  }

  error_code read_literal(std::string_view token, Field& field) {
    if (const std::optional<ColumnType> type = classify_number(token)) {
      return note_value(field, {*type, token});
    }
    if (token == "true" || token == "false") {
      return note_value(field, {ColumnType::boolean, token});
    }
    columns.note_token(null_token);
    return token == "null" ? consult(field, FieldRule::Other::null) : simdjson::NUMBER_ERROR;
  }

  [[gnu::always_inline]] error_code note_value(Field& field, Scalar value) {
    if (field.rule != nullptr) [[unlikely]] {
      return note_by_rule(field, value);
    }
    columns.note_value(field, value.type, value.text);
    return simdjson::SUCCESS;
  }

  [[gnu::noinline]] error_code note_by_rule(Field& field, Scalar value) {
    const Result<std::optional<ColumnType>> type = field.rule->on_value(value, columns);
    if (!type) {
      return refuse(type.error());
    }
    *type ? columns.note_value(field, **type, value.text) : columns.note_aside(field, value);
    return simdjson::SUCCESS;
  }

  error_code consult(const Field& field, FieldRule::Other sent) {
    if (field.rule == nullptr) [[likely]] {
      return simdjson::SUCCESS;
    }
    const Result<> allowed = field.rule->on_other(sent, columns);
    return allowed ? simdjson::SUCCESS : refuse(allowed.error());
  }

  error_code refuse(const Error& cause) {
    objection = cause;
    return refused_by_rule;
  }

  [[nodiscard]] bool is_key(const char* raw_key, const Field& field) const {
    return std::string_view(raw_key, json_end_).starts_with(field.quoted_key);
  }

  ondemand::parser parser_;
  const char* json_end_ = nullptr;
  bool has_escapes_ = false;
  std::uint32_t documents_read_ = 0;
  std::uint32_t field_count_ = 0;
};
// NOLINTEND(misc-no-recursion)

BatchBuilder::BatchBuilder() : BatchBuilder(nullptr) {}
BatchBuilder::BatchBuilder(std::unique_ptr<DocumentRules> rules)
    : parser_(std::make_unique<Parser>(std::move(rules))) {}
BatchBuilder::BatchBuilder(BatchBuilder&&) noexcept = default;
BatchBuilder& BatchBuilder::operator=(BatchBuilder&&) noexcept = default;
BatchBuilder::~BatchBuilder() = default;

Result<> BatchBuilder::add(std::string_view padded_json, std::string_view id) {
  if (!id.empty() && !simdjson::validate_utf8(id)) {
    return fail(ErrorKind::invalid_argument, "the document's id is not valid UTF-8");
  }
  parser_->columns.begin_document();
  if (parser_->rules) {
    parser_->rules->begin_document();
  }
  if (const error_code code = parser_->read_document(padded_json); code != simdjson::SUCCESS) {
    return fail(code == refused_by_rule ? parser_->objection : explain(code));
  }
  if (parser_->rules) {
    TRY(parser_->rules->end_document(padded_json, parser_->columns));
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
