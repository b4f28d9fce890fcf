#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "query/context.hpp"
#include "query/options.hpp"
#include "query/time/date_math.hpp"
#include "splitindex/query/hit.hpp"

namespace millrace::query::elastic {

inline constexpr std::size_t max_sort_keys = 16;

/// How the values of one sort key are spelled, in a reply and in `search_after`.
struct SortSpelling {
  std::optional<DateDialect> dates{};
  bool nanoseconds = false;
};

/// What a hit shows of its place in the order.
struct SortView {
  std::vector<SortSpelling> spellings;  ///< One for each key, or none if the values are not shown.
  bool shows_tie_break = false;         ///< Whether they end with the hit's `tie_break`.
  std::optional<std::size_t> score_key;
};

struct Sort {
  std::vector<splitindex::SortKey> keys;
  SortView view;
};

/// Reads `sort`, which may be null. With no key, hits go by score.
Result<Sort> read_sort(const Json* json, Context& context);

/// Has hits scored although they go by other keys. Call it once `search_after` is read into `after`.
Result<> track_scores(Sort& sort, std::optional<splitindex::HitPosition>& after);

/// Reads `search_after`. Its numbers may stand for dates or booleans, which only the index can tell.
Result<splitindex::HitPosition> read_position(const Json& json, const Sort& sort, Context& context);

/// The value of `_shard_doc`, which settles every tie.
std::string tie_break(std::string_view index, splitindex::DocumentId id);

/// Which documents of `index` come after a hit that they tie with.
std::optional<splitindex::DocumentId> first_tied_id(std::string_view index, std::string_view hit_index,
                                                    splitindex::DocumentId hit_id);

}  // namespace millrace::query::elastic
