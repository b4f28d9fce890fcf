#pragma once

#include <absl/container/flat_hash_map.h>

#include <array>
#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/document/batch.hpp"
#include "splitindex/document/byte_buffer.hpp"
#include "splitindex/document/column_type.hpp"
#include "splitindex/document/document_rules.hpp"
#include "splitindex/document/interner.hpp"

namespace millrace::splitindex {

struct GrowingColumn {
  ByteBuffer values;
  std::uint32_t last_row = 0;
};

/// A key in the tree of all keys seen. Documents tend to repeat their neighbours' keys, so it remembers what came next.
struct Field {
  std::uint32_t number = 0;
  std::uint32_t last_document = 0;  ///< To have it, counting from 1 and with those that were refused.
  std::string_view key;
  std::string_view path;
  std::string quoted_key;  ///< As JSON, without the opening quote.
  FieldRule* rule = nullptr;
  Field* likely_first_child = nullptr;
  Field* likely_next = nullptr;
  std::array<GrowingColumn*, column_type_count> columns{};
};

/// The columns of a batch while it grows. A document's tokens are noted one by one, and count only once committed.
class BatchColumns final : public DerivedValues {
 public:
  /// `rules` may be null, and otherwise outlives this.
  explicit BatchColumns(DocumentRules* rules);

  Field& root() { return fields_.front(); }
  Field& child(Field& parent, std::string_view key);

  void begin_document();
  void note_token(char token) { tokens_.push_back(static_cast<std::uint8_t>(token)); }
  void note_key(const Field& field) { tokens_.push_back(first_key_token + field.number); }

  /// `text` must stay valid until the commit.
  void note_value(Field& field, ColumnType type, std::string_view text) {
    GrowingColumn*& known = field.columns[static_cast<std::size_t>(type)];
    if (known == nullptr) [[unlikely]] {
      known = &column({field.path, type});
    }
    note_token(static_cast<char>(type));
    values_.emplace_back(known, text);
  }

  /// Like `note_value`, for a value that no question is to see.
  void note_aside(const Field& field, Scalar value);

  void add(std::string_view path, Scalar value) override;

  void commit_document(std::string_view own_id);

  [[nodiscard]] std::uint32_t document_count() const { return document_count_; }
  [[nodiscard]] DocumentBatch encode() const;

 private:
  static constexpr std::uint32_t first_key_token = 256;

  GrowingColumn& column(ColumnName name);
  void append(GrowingColumn& column, std::string_view text) const;
  [[nodiscard]] std::string shape_of(std::string_view tokens) const;

  DocumentRules* rules_;
  TextArena names_;
  std::deque<Field> fields_;
  absl::flat_hash_map<std::pair<std::uint32_t, std::string_view>, Field*> children_;
  std::deque<std::pair<ColumnName, GrowingColumn>> columns_;
  absl::flat_hash_map<std::pair<std::string_view, ColumnType>, GrowingColumn*> columns_by_name_;
  GrowingColumn& shapes_column_;
  GrowingColumn& own_ids_column_;
  Interner token_lists_;
  std::uint32_t document_count_ = 0;

  std::vector<std::uint32_t> tokens_;
  std::vector<std::pair<GrowingColumn*, std::string_view>> values_;
  std::vector<std::pair<GrowingColumn*, std::string>> derived_values_;
  std::string aside_path_;
};

}  // namespace millrace::splitindex
