#include "tail/watermarks.hpp"

#include <algorithm>
#include <utility>

#include "ingest/id_series.hpp"

namespace millrace::tail {

void Watermarks::pass(splitindex::DocumentId id) {
  std::uint64_t& first_unread = first_unread_[ingest::series_of(id)];
  first_unread = std::max(first_unread, id.sequence + 1);
}

splitindex::Query Watermarks::unread(splitindex::Query query) const {
  splitindex::Boolean clauses;
  clauses.filter.push_back(std::move(query));
  for (const auto& [first, first_unread] : first_unread_) {
    clauses.must_not.push_back({splitindex::IdRange{first, {first.origin, first_unread}}});
  }
  return {std::move(clauses)};
}

}  // namespace millrace::tail
