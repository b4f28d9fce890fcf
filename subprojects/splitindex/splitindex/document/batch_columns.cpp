#include "splitindex/document/batch_columns.hpp"

#include "base/bytes.hpp"
#include "splitindex/document/batch_contents.hpp"
#include "splitindex/document/shape.hpp"
#include "splitindex/text/json_string.hpp"

namespace millrace::splitindex {

BatchColumns::BatchColumns(DocumentRules* rules)
    : rules_(rules), fields_(1), shapes_column_(column(shape_column)), own_ids_column_(column(own_id_column)) {}

Field& BatchColumns::child(Field& parent, std::string_view key) {
  if (const auto known = children_.find(std::pair(parent.number, key)); known != children_.end()) {
    return *known->second;
  }
  Field& field = fields_.emplace_back();
  field.number = static_cast<std::uint32_t>(fields_.size() - 1);
  field.path = parent.number == 0 ? names_.keep(key) : names_.keep(fmt::format("{}.{}", parent.path, key));
  field.key = field.path.substr(field.path.size() - key.size());
  append_json_string(field.quoted_key, key);
  field.quoted_key.erase(0, 1);
  field.rule = rules_ != nullptr ? rules_->rule_of(field.path) : nullptr;
  children_.emplace(std::pair(parent.number, field.key), &field);
  return field;
}

GrowingColumn& BatchColumns::column(ColumnName name) {
  if (const auto known = columns_by_name_.find(std::pair(name.path, name.type)); known != columns_by_name_.end()) {
    return *known->second;
  }
  name.path = names_.keep(name.path);
  GrowingColumn& column = columns_.emplace_back(name, GrowingColumn{}).second;
  columns_by_name_.emplace(std::pair(name.path, name.type), &column);
  return column;
}

void BatchColumns::note_aside(const Field& field, Scalar value) {
  note_token(aside_token);
  note_token(static_cast<char>(value.type));
  values_.emplace_back(&column({aside_path_.assign(aside_prefix).append(field.path), value.type}), value.text);
}

void BatchColumns::add(std::string_view path, Scalar value) {
  derived_values_.emplace_back(&column({path, value.type}), value.text);
}

void BatchColumns::begin_document() {
  tokens_.clear();
  values_.clear();
  derived_values_.clear();
}

inline void BatchColumns::append(GrowingColumn& column, std::string_view text) const {
  const std::uint32_t gap = document_count_ - std::exchange(column.last_row, document_count_);
  if ((gap | text.size()) < 0x80) {
    char* out = column.values.extend(2 + text.size());
    out[0] = static_cast<char>(gap);
    out[1] = static_cast<char>(text.size());
    copy_bytes(out + 2, text.data(), text.size());
    return;
  }
  column.values.append_varint(gap);
  column.values.append_varint(text.size());
  column.values.append(text);
}

void BatchColumns::commit_document(std::string_view own_id) {
  for (const auto& [column, text] : values_) {
    append(*column, text);
  }
  for (const auto& [column, text] : derived_values_) {
    append(*column, text);
  }
  const std::uint32_t shape =
      token_lists_.intern({reinterpret_cast<const char*>(tokens_.data()), tokens_.size() * sizeof tokens_[0]});
  append(shapes_column_, {reinterpret_cast<const char*>(&shape), sizeof shape});
  if (!own_id.empty()) {
    append(own_ids_column_, own_id);
  }
  ++document_count_;
}

std::string BatchColumns::shape_of(std::string_view tokens) const {
  std::string shape;
  for (ByteReader reader(tokens); !reader.at_end();) {
    if (const auto token = reader.fixed<std::uint32_t>(); token < first_key_token) {
      shape.push_back(static_cast<char>(token));
    } else {
      shape.push_back(key_token);
      put_sized(shape, fields_[token - first_key_token].key);
    }
  }
  return shape;
}

DocumentBatch BatchColumns::encode() const {
  std::string bytes;
  put_varint(bytes, batch_format_version);
  put_varint(bytes, document_count_);
  put_varint(bytes, token_lists_.texts().size());
  for (const std::string_view tokens : token_lists_.texts()) {
    put_sized(bytes, shape_of(tokens));
  }

  constexpr std::size_t framing = 16;
  std::size_t size = bytes.size() + framing;
  std::size_t used_columns = 0;
  for (const auto& [name, column] : columns_) {
    size += name.path.size() + column.values.size() + framing;
    used_columns += column.values.size() > 0 ? 1 : 0;
  }
  bytes.reserve(size);
  put_varint(bytes, used_columns);
  for (const auto& [name, column] : columns_) {
    if (column.values.size() > 0) {
      put_sized(bytes, name.path);
      put_fixed(bytes, static_cast<std::uint8_t>(name.type));
      put_sized(bytes, column.values.view());
    }
  }
  return DocumentBatch::decode(std::move(bytes)).value();
}

}  // namespace millrace::splitindex
