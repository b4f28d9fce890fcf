#pragma once

#include <cstddef>
#include <optional>
#include <vector>

#include "search/index_search.hpp"

namespace millrace::search {

/// A search that must run on an index before the real one can: for the figures that BM25 takes from all of it, and for
/// the types that the numbers of an untyped position stand for.
class Survey {
 public:
  Survey(SpecPointer spec, bool position_is_untyped, const metastore::IndexSnapshot& snapshot);

  /// Null if there is nothing to find out.
  [[nodiscard]] const SpecPointer& spec() const { return survey_; }

  /// The real search, given what `spec` has found.
  [[nodiscard]] Result<SpecPointer> conclude(IndexFindings findings) const;

  /// The real search, where `spec` is null.
  [[nodiscard]] const SpecPointer& settled() const { return real_; }

 private:
  SpecPointer real_;
  SpecPointer survey_;
  std::vector<std::size_t> untyped_keys_;
};

}  // namespace millrace::search
