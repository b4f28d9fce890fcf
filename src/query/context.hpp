#pragma once

#include <absl/time/time.h>

#include <cstddef>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/result.hpp"
#include "query/schema.hpp"
#include "splitindex/query/aggregation.hpp"

namespace millrace::query {

/// Each query counts, and so does each word of a text, for each field that it is put to.
inline constexpr std::size_t max_clauses = 4'096;

/// What has to be known of the documents before a request can be put to them, such as the times that they span.
struct Inquiry {
  splitindex::Aggregation aggregation;
  bool of_all_documents = false;  ///< And not only of the matches.
};

/// What one reading of a request goes by: the index that it is for, and the time.
class Context {
 public:
  Context(const Schema& schema, std::string_view index, absl::Time now) : schema(schema), now(now), index_(index) {}

  const Schema& schema;
  const absl::Time now;

  /// A field to ask about. Elasticsearch's metadata fields other than `_id` and `_index` are refused, since they would
  /// find nothing and seem right.
  Result<Field> field(std::string_view name);

  /// The same for a name that may be a pattern.
  Result<std::vector<Field>> fields(std::string_view pattern);

  /// The path of a field to sort or aggregate by.
  Result<std::string> column(std::string_view name);

  /// Fails once the request has more than `max_clauses`.
  Result<> spend(std::size_t clauses);

  /// The name of the index.
  std::string_view index();

  /// Gives the result of an inquiry if `findings` has it. Otherwise gives null, and once the inquiries have been run,
  /// the request has to be read again with their results.
  const splitindex::AggregationResult* inquire(Inquiry inquiry);

  std::vector<Inquiry> inquiries;
  std::span<const splitindex::AggregationResult> findings;  ///< One for each inquiry of an earlier reading.

  /// Whether another index with the same schema would read the request differently.
  [[nodiscard]] bool depends_on_index() const { return depends_on_index_; }

 private:
  std::string_view index_;
  std::size_t clauses_ = 0;
  bool depends_on_index_ = false;
};

}  // namespace millrace::query
