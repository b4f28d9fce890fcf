#pragma once

#include <absl/time/time.h>

#include <cstddef>
#include <map>
#include <set>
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

/// A field to sort or aggregate by. What is said of its contents holds for all the indexes of the search.
struct Column {
  std::string path;
  bool by_address = false;  ///< Whether some index maps it as `ip`.
  bool has_only_strings = false;
  bool is_impossible = false;  ///< Whether no mapping declares it or lets a document add it.
};

/// The schemas of all the indexes of one search.
class AllSchemas {
 public:
  using Contents = std::set<Field::Contents>;

  /// The schema must outlive this.
  void add(const Schema& schema) { schemas_.insert(&schema); }

  /// What they allow in a field. Each name is looked up once, however many indexes ask.
  Result<Contents> contents_of(std::string_view name);

 private:
  std::set<const Schema*> schemas_;
  std::map<std::string, Contents, std::less<>> known_;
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

  Result<Column> column(std::string_view name);

  /// Fails once the request has more than `max_clauses`.
  Result<> spend(std::size_t clauses);

  /// The name of the index.
  std::string_view index();

  /// Gives the result of an inquiry if `findings` has it. Otherwise gives null, and once the inquiries have been run,
  /// the request has to be read again with their results.
  const splitindex::AggregationResult* inquire(Inquiry inquiry);

  AllSchemas* all_schemas = nullptr;  ///< Null if the search has no other index.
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
