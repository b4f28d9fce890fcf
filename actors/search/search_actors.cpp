#include "actors/search/search_actors.hpp"

#include <atomic>
#include <caf/actor_clock.hpp>
#include <caf/actor_system.hpp>
#include <mutex>
#include <unordered_map>
#include <utility>

#include "actors/runtime/in_place.hpp"
#include "actors/search/scatter_gather.hpp"

namespace millrace::actors {
namespace {

class SearchActors final : public LocalSearch {
 public:
  SearchActors(caf::actor_system& system, const SearchConfig& config)
      : system_(system),
        catalog_(config.catalog),
        resources_{config.pool,
                   config.threads,
                   {config.storage, config.pages, config.open_split_bytes},
                   std::make_shared<search::Permits>(config.max_concurrent_searches)} {
    catalog_.watch_splits(close_retired_);
  }

  void search(search::Search search, Callback<search::SearchResult> done) override {
    const auto deadline = search.timeout ? system_.clock().now() + *search.timeout : search::Deadline::max();
    const auto on_scatter = [this](std::span<const search::Target> targets) { count(targets); };
    const Error cut_short{ErrorKind::unavailable, "the search was cut short"};
    const Completion<search::SearchResult> finished(std::move(done), cut_short);
    const auto has_returned = std::make_shared<std::atomic<bool>>(false);
    auto after_return = [this, finished, has_returned](Result<search::SearchResult> result) {
      if (*has_returned) {
        finished(std::move(result));
      } else {
        resources_.pool.post([finished, result = std::move(result)]() mutable { finished(std::move(result)); });
      }
    };
    run_in_place([&] {
      spawn_scatter_gather(
          system_, {&catalog_, &resources_, on_scatter, std::move(search), deadline, {after_return, cut_short}});
    });
    *has_returned = true;
  }

  void open(const metastore::PublishedSplit& split, Callback<std::shared_ptr<const splitindex::Split>> done) override {
    resources_.splits.open(split, resources_.pool, [done = std::move(done)](const Result<search::OpenSplit>& opened) {
      done(opened.transform([](const search::OpenSplit& open) { return open.split; }));
    });
  }

  [[nodiscard]] std::map<std::string, std::uint64_t> search_counts() const override {
    const std::scoped_lock lock(mutex_);
    return {counts_.begin(), counts_.end()};
  }

  [[nodiscard]] CacheUsage footer_usage() const override { return resources_.splits.usage(); }
  search::LeafResources& resources() override { return resources_; }

 private:
  void count(std::span<const search::Target> targets) {
    const std::scoped_lock lock(mutex_);
    for (const search::Target& target : targets) {
      ++counts_[target.name];
    }
  }

  caf::actor_system& system_;
  metastore::Catalog& catalog_;
  search::LeafResources resources_;
  std::shared_ptr<const metastore::Catalog::Retired> close_retired_ =
      std::make_shared<metastore::Catalog::Retired>([this](const std::string& key) { resources_.splits.forget(key); });
  mutable std::mutex mutex_;
  std::unordered_map<std::string, std::uint64_t> counts_;
};

}  // namespace

std::unique_ptr<LocalSearch> make_search_service(caf::actor_system& system, const SearchConfig& config) {
  return std::make_unique<SearchActors>(system, config);
}

}  // namespace millrace::actors
