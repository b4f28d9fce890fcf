#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "splitindex/document/value.hpp"

namespace millrace::splitindex {

/// Stands for the score in a sort key, whose values are then numbers.
inline constexpr std::string_view score_field = "\xFFscore";

/// Stands for the `DocumentId` in a sort key, whose values are then strings that sort as the ids do.
inline constexpr std::string_view id_field = "\xFFid";

/// A document with several values sorts by the one that puts it first.
struct SortKey {
  std::string field;
  bool descending = false;
  bool missing_first = false;
  bool by_address = false;     ///< Whether strings that spell IP addresses go in their order, and before other strings.
  bool is_only_shown = false;  ///< If so, hits get its values and their order does not heed it. Never the first key.
};

/// A place in the order of hits.
struct HitPosition {
  std::vector<std::optional<Value>> sort_values;  ///< One for each sort key.
  /// Of the documents with just these values, those from this id on come after the place; without it, none does.
  std::optional<DocumentId> first_tied_id;
};

struct Hit {
  std::uint32_t row = 0;  ///< What `DocumentFetch` takes.
  DocumentId id;
  std::vector<std::optional<Value>> sort_values;
};

struct RankedHit {
  std::size_t index = 0;  ///< Which list of leaves it came from,
  std::size_t leaf = 0;   ///< and which leaf of that list.
  Hit hit;
};

}  // namespace millrace::splitindex
