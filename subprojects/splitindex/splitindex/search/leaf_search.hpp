#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

#include "splitindex/query/hit.hpp"
#include "splitindex/query/search_spec.hpp"
#include "splitindex/search/split_task.hpp"

namespace millrace::splitindex {

struct Partial;

/// What one slice of one split gives. Cheap to move; only `reduce` reads it.
struct LeafResult {
  std::uint64_t match_count = 0;
  std::vector<Hit> hits;                                 ///< In order.
  std::vector<std::shared_ptr<const Partial>> partials;  ///< One for each aggregation, or none if nothing can match.
};

/// One of `count` parts of a split, which can be searched side by side.
struct Slice {
  std::uint32_t index = 0;
  std::uint32_t count = 1;
  /// If the first slice has this, it calls it once the others turn out to be worth starting. If it never does, it
  /// searches the whole split itself.
  std::function<void()> call_for_others = {};
};

/// Into how many slices it may pay to cut this search of this split: from one to `threads`.
std::uint32_t slice_count(const Split& split, const SearchSpec& spec, std::uint32_t threads);

class LeafSearch final : public SplitTask {
 public:
  LeafSearch(std::shared_ptr<const Split> split, std::shared_ptr<const SearchSpec> spec, Slice slice);

  /// Call it once, when `advance` has asked for nothing more.
  LeafResult take_result() { return std::move(result_); }

 private:
  void attempt(PageLoader& pages, const std::stop_token& stop) override;

  std::shared_ptr<const SearchSpec> spec_;
  Slice slice_;
  LeafResult result_;
};

}  // namespace millrace::splitindex
