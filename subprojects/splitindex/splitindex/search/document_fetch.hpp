#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "splitindex/search/split_task.hpp"

namespace millrace::splitindex {

struct Document {
  std::string id;      ///< The sender's own, or else the generated one.
  std::string source;  ///< The JSON object that was sent, without white space.
};

/// Rebuilds documents from their columns.
class DocumentFetch final : public SplitTask {
 public:
  DocumentFetch(std::shared_ptr<const Split> split, std::vector<std::uint32_t> rows);

  /// One for each row, in the order given. Call it once, when `advance` has asked for nothing more.
  std::vector<Document> take_documents() { return std::move(documents_); }

 private:
  void attempt(PageLoader& pages, const std::stop_token& stop) override;

  std::vector<std::uint32_t> rows_;
  std::vector<Document> documents_;
};

}  // namespace millrace::splitindex
