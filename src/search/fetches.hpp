#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <stop_token>
#include <vector>

#include "search/index_search.hpp"

namespace millrace::search {

/// The documents of some hits, with one fetch for each split or other node that has any. The many hits of one split
/// are shared among several, which run side by side.
class Fetches {
 public:
  /// `destination` must last until the fetches are done.
  void want(const IndexFindings& findings, std::size_t leaf, std::uint32_t row, splitindex::Document& destination);

  /// Call it once. This object need not last.
  void start(Executor& pool, const std::stop_token& stop, const ReadMeter& reads, Callback<> done);

 private:
  struct Wanted {
    std::uint32_t row = 0;
    splitindex::Document* destination = nullptr;
  };

  struct Fetch {
    OpenSplit split;
    std::shared_ptr<Part> part;  ///< In place of the split.
    std::vector<Wanted> wanted;
  };

  std::vector<Fetch> take_shares();

  /// The split's name comes first, so that fetches start in the same order in every run.
  std::map<std::pair<std::string_view, const void*>, Fetch> fetches_;
};

}  // namespace millrace::search
