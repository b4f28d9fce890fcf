#include "actors/indexing/janitor.hpp"

#include <algorithm>

#include "actors/runtime/spawn.hpp"
#include "indexing/garbage.hpp"
#include "indexing/retention.hpp"

namespace millrace::actors {
namespace {

using namespace std::chrono_literals;
using metastore::MetadataPointer;

/// How often it looks for what crashes have left, and how long it lets an upload take.
constexpr Duration search_interval = 1h;

constexpr Metric collected_bytes{"millrace_collected_bytes_total", "Size of the files that the janitor has deleted."};

class JanitorState {
 public:
  JanitorState(Self self, JanitorConfig config) : self_(self), config_(std::move(config)) { rest(); }

  void handle(MetadataChanged changed) { config_.metadata = std::move(changed.metadata); }

 private:
  [[nodiscard]] const Services& services() const { return config_.services; }

  [[nodiscard]] Time collection_time() const {
    return services().catalog.holds.collection_time(config_.index, services().clock.now());
  }

  void rest() {
    self_.after(std::clamp<Duration>(services().config.grace, 1s, 1min), [this] { apply_retention(); });
  }

  /// The commit names the settings, so that a limit which has just been lifted deletes nothing.
  void apply_retention() {
    const std::vector<std::string> expired = indexing::expired_splits(*config_.metadata, services().clock.now());
    if (expired.empty()) {
      collect_if_due();
      return;
    }
    const metastore::MarkSplits mark{expired, config_.metadata->settings};
    self_.ask(config_.metastore, Commit{{mark}}, [this, count = expired.size()](const Result<MetadataPointer>& marked) {
      if (marked) {
        services().log.info("splits expired", {{"index", config_.index}, {"splits", count}});
      }
      collect_if_due();
    });
  }

  void collect_if_due() {
    const Time now = services().clock.now();
    const Time expiry = indexing::next_expiry(*config_.metadata, services().config.grace).value_or(Time::max());
    if (config_.metadata->revision == 0 || (collection_time() < expiry && now < next_search_)) {
      rest();
      return;
    }
    next_search_ = now + search_interval;
    self_.offload(
        services().pools.io,
        [&storage = services().storage, index = config_.index] { return indexing::list_index_files(storage, index); },
        self_.or_quit([this, now](std::vector<storage::ListedObject> files) {
          const Time staged_by = now - std::max(services().config.grace, search_interval);
          self_.ask(config_.metastore, Commit{{metastore::AbandonSplits{staged_by}}},
                    self_.or_quit(std::bind_front(&JanitorState::sweep, this, std::move(files))));
        }));
  }

  void sweep(const std::vector<storage::ListedObject>& files, const MetadataPointer& metadata) {
    self_.offload(
        services().pools.io,
        [&services = services(), index = config_.index, files, metadata, now = collection_time()] {
          return indexing::sweep(services.storage, index, files, *metadata, now, services.config.grace);
        },
        self_.or_quit([this](const indexing::Swept& swept) {
          services().metrics.count(collected_bytes, {{"index", config_.index}}, static_cast<double>(swept.bytes));
          self_.ask(config_.metastore, Commit{{swept.forget}},
                    self_.or_quit([this](const MetadataPointer& /*forgotten*/) { rest(); }));
        }));
  }

  Self self_;
  JanitorConfig config_;
  Time next_search_ = Time::min();
};

}  // namespace

Janitor spawn_janitor(caf::actor_system& system, std::string path, JanitorConfig config) {
  return spawn<Janitor, JanitorState>(system, std::move(path), std::move(config));
}

}  // namespace millrace::actors
