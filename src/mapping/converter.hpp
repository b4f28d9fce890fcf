#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "mapping/date_reader.hpp"
#include "mapping/mapping.hpp"
#include "splitindex/document/document_rules.hpp"

namespace millrace::mapping {

/// Says what values mean in one field. Not thread-safe.
class Converter {
 public:
  /// Fails if the field names a tokenizer or a date format that there is not. The field outlives the converter.
  static Result<Converter> of(const Mapping& mapping, const Field& field);

  /// Gives nothing for a value that is only kept. A failure says what the value should have been. The meaning's text
  /// is the one that was sent, or else lasts until the next call.
  Result<std::optional<splitindex::Scalar>> convert(splitindex::Scalar sent);

 private:
  using Scalar = splitindex::Scalar;

  explicit Converter(const Field& field) : field_(&field) {}

  std::optional<Scalar> read(Scalar sent);
  std::optional<Scalar> read_number(Scalar sent);
  std::optional<Scalar> read_date(Scalar sent);
  Scalar respelled(splitindex::ColumnType type, std::string text);

  const Field* field_;
  std::optional<Analyzer> normalizer_;
  DateReader dates_;
  std::string spelling_;
};

}  // namespace millrace::mapping
