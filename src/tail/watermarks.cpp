#include "tail/watermarks.hpp"

#include <algorithm>
#include <utility>

namespace millrace::tail {

void Watermarks::pass(splitindex::DocumentId id) {
  std::uint64_t& first_unread = first_unread_[id.origin];
  first_unread = std::max(first_unread, id.sequence + 1);
}

splitindex::Query Watermarks::unread(splitindex::Query query) const {
  splitindex::Boolean clauses;
  clauses.filter.push_back(std::move(query));
  for (const auto& [origin, first_unread] : first_unread_) {
    clauses.must_not.push_back({splitindex::IdRange{{origin, 0}, {origin, first_unread}}});
  }
  return {std::move(clauses)};
}

}  // namespace millrace::tail
