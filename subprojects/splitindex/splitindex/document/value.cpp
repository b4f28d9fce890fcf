#include "splitindex/document/value.hpp"

#include <absl/strings/str_cat.h>

#include <charconv>

#include "splitindex/document/date_text.hpp"
#include "splitindex/document/number_text.hpp"

namespace millrace::splitindex {

std::optional<Number> parse_number(std::string_view text) {
  const std::optional<ColumnType> type = classify_number(text);
  if (!type) {
    return std::nullopt;
  }
  return number_of_key(*type, number_key(*type, text));
}

std::optional<Instant> parse_instant(std::string_view text) {
  const std::optional<SpelledDate> date = read_date(text);
  if (!date) {
    return std::nullopt;
  }
  return date->instant;
}

std::string to_string(DocumentId id) {
  return absl::StrCat(absl::Hex(id.origin, absl::kZeroPad16), "-", absl::Hex(id.sequence));
}

std::optional<DocumentId> parse_document_id(std::string_view text) {
  const std::size_t dash = text.find('-');
  if (dash == std::string_view::npos) {
    return std::nullopt;
  }
  DocumentId id;
  std::from_chars(text.data(), text.data() + dash, id.origin, 16);
  std::from_chars(text.data() + dash + 1, text.data() + text.size(), id.sequence, 16);
  return to_string(id) == text ? std::optional(id) : std::nullopt;
}

}  // namespace millrace::splitindex
