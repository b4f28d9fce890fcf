#pragma once

#include <caf/fwd.hpp>
#include <cstddef>
#include <cstdint>
#include <memory>

#include "base/executor.hpp"
#include "metastore/catalog.hpp"
#include "search/search_service.hpp"
#include "storage/storage.hpp"

namespace millrace::search {
struct LeafResources;
}

namespace millrace::actors {

struct SearchConfig {
  metastore::Catalog& catalog;
  storage::Storage& storage;
  std::shared_ptr<splitindex::PageCache> pages;
  Executor& pool;
  std::uint32_t threads = 1;  ///< Of the pool.
  std::size_t max_concurrent_searches = 64;
  std::size_t open_split_bytes = 64 << 20;  ///< How much memory the footers of open splits may take.
};

class LocalSearch : public search::SearchService {
 public:
  /// For the parts of other nodes' searches to share.
  virtual search::LeafResources& resources() = 0;
};

/// Searches by scatter-gather actors, of which none runs between searches. Stop the pool and let the actors end before
/// destroying it.
std::unique_ptr<LocalSearch> make_search_service(caf::actor_system& system, const SearchConfig& config);

}  // namespace millrace::actors
