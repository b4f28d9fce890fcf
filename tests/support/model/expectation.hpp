#pragma once

#include <span>
#include <string>
#include <string_view>

#include "support/model/naive_search.hpp"
#include "support/stored_splits.hpp"

namespace millrace::model {

/// The JSON text without white space and with one spelling of each escape. All else is kept, valid or not.
std::string normal_form(std::string_view json);

/// What the naive scan makes of one search. It refers to the spec and the documents.
class Expectation {
 public:
  Expectation(const splitindex::SearchSpec& spec, std::span<const Document> documents);

  [[nodiscard]] std::size_t match_count() const { return matches_.size(); }

  /// Ends the test unless the engine's answer agrees: exactly, or within the stated error of an estimate.
  void require_met_by(const Result<testing::Answer>& answer) const;

 private:
  const splitindex::SearchSpec& spec_;
  Selection matches_;
  std::vector<SortedDocument> hits_;
  std::size_t bucket_count_;
};

}  // namespace millrace::model
