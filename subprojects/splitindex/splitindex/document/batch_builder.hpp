#pragma once

#include <cstddef>
#include <memory>
#include <string_view>

#include "base/result.hpp"
#include "splitindex/document/batch.hpp"

namespace millrace::splitindex {

/// How many readable bytes, of any value, must follow the text given to `BatchBuilder::add`.
inline constexpr std::size_t json_padding = 64;

inline constexpr std::size_t max_document_depth = 128;

/// Each field repeats the keys above it in its path, so this bounds the memory that a document can take.
inline constexpr std::size_t max_path_bytes = 4096;

class DocumentRules;

/// Parses JSON documents into a batch. Not thread-safe. A batch holds at most 2 GiB of JSON.
class BatchBuilder {
 public:
  BatchBuilder();
  /// With null, every value means what it says.
  explicit BatchBuilder(std::unique_ptr<DocumentRules> rules);
  BatchBuilder(BatchBuilder&&) noexcept;
  BatchBuilder& operator=(BatchBuilder&&) noexcept;
  ~BatchBuilder();

  /// Adds one JSON object, with the sender's own id if it has one. A failure leaves the batch as it was.
  Result<> add(std::string_view padded_json, std::string_view id = {});

  [[nodiscard]] std::size_t document_count() const;

  DocumentBatch finish() &&;

 private:
  class Parser;
  std::unique_ptr<Parser> parser_;
};

}  // namespace millrace::splitindex
