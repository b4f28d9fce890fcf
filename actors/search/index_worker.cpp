#include "actors/search/index_worker.hpp"

#include <utility>

#include "actors/runtime/spawn.hpp"

namespace millrace::actors {
namespace {

class Worker {
 public:
  Worker(Self self, IndexWorkerConfig config) : self_(self), config_(std::move(config)) {
    config_.search->start(self_.callback([this](Result<> outcome) { reply(std::move(outcome)); }));
  }

  void handle(ReplyNow /*message*/) { reply({}); }

 private:
  void reply(Result<> outcome) {
    config_.reply(std::move(outcome).map([this] { return config_.search->take_findings(); }));
    self_.quit();
  }

  Self self_;
  IndexWorkerConfig config_;
};

}  // namespace

IndexWorker spawn_index_worker(caf::actor_system& system, const std::string& index, IndexWorkerConfig config) {
  return spawn<IndexWorker, Worker>(system, "search/" + index, std::move(config));
}

}  // namespace millrace::actors
