#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

#include "base/result.hpp"

namespace millrace::splitindex {

struct BatchContents;

/// Parsed documents, column by column, ready for `write_split`. Immutable, thread-safe and cheap to copy.
class DocumentBatch {
 public:
  explicit DocumentBatch(std::shared_ptr<const BatchContents> contents) : contents_(std::move(contents)) {}

  /// Reads what `encoded` gave.
  static Result<DocumentBatch> decode(std::string bytes);

  /// The batch as bytes, neither compressed nor checksummed. It is held in this form, so this costs nothing.
  [[nodiscard]] std::string_view encoded() const;
  [[nodiscard]] std::size_t document_count() const;
  [[nodiscard]] const BatchContents& contents() const { return *contents_; }

 private:
  std::shared_ptr<const BatchContents> contents_;
};

}  // namespace millrace::splitindex
