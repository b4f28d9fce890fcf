#pragma once

#include <map>
#include <memory>
#include <string>

#include "cluster/cluster.hpp"
#include "cluster/pins.hpp"
#include "search/index_search.hpp"

namespace millrace::cluster {

/// A node's searches as part of a cluster: each is pinned across it, and spreads its splits over the searchers. If one
/// of those fails, the search runs again without it, and in the end on this node alone.
class ClusterSearch final : public search::SearchService {
 public:
  ClusterSearch(Cluster& cluster, Pins& pins, search::SearchService& local, search::LeafResources& resources,
                const Clock& clock, Metrics& metrics, std::uint64_t spread_documents);

  void search(search::Search search, Callback<search::SearchResult> done) override;
  void open(const metastore::PublishedSplit& split, Callback<std::shared_ptr<const splitindex::Split>> done) override;
  [[nodiscard]] std::map<std::string, std::uint64_t> search_counts() const override;
  [[nodiscard]] CacheUsage footer_usage() const override { return local_.footer_usage(); }

 private:
  class Attempt;

  Cluster& cluster_;
  Pins& pins_;
  search::SearchService& local_;
  Executor& pool_;
  const Clock& clock_;
  Metrics& metrics_;
  std::uint64_t spread_documents_;
};

}  // namespace millrace::cluster
