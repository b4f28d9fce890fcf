#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "search/index_search.hpp"
#include "search/part.hpp"

namespace millrace::search {

/// The far side of a `Part`: what this node searches for another. Make it with `std::make_shared`.
class LocalPart : public std::enable_shared_from_this<LocalPart> {
 public:
  /// The order's `runs` are places in `pinned`.
  LocalPart(LeafResources& resources, std::vector<metastore::FreshRun> pinned)
      : resources_(resources), pinned_(std::move(pinned)) {}

  void search(PartOrder order, std::stop_token stop, Callback<PartReport> done);
  void refine(splitindex::TermsDemand demand, Callback<splitindex::Excerpt> done);
  void fetch(std::vector<std::uint32_t> rows, Callback<PartDocuments> done);

  /// Whether its report leaves anything to ask.
  [[nodiscard]] bool has_more() const { return has_more_; }

 private:
  Result<PartReport> report(const std::vector<splitindex::TermsDemand>& demands, const ReadMeter& reads);

  LeafResources& resources_;
  std::vector<metastore::FreshRun> pinned_;
  SpecPointer spec_;
  std::stop_token stop_;
  IndexFindings findings_;
  bool has_more_ = false;

  std::mutex mutex_;
  splitindex::RowTable rows_;
};

}  // namespace millrace::search
