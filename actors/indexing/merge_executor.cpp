#include "actors/indexing/merge_executor.hpp"

#include "actors/runtime/spawn.hpp"

namespace millrace::actors {
namespace {

class MergeExecutorState {
 public:
  MergeExecutorState(Self self, MergeExecutorConfig config) : self_(self), config_(std::move(config)) {}

  void handle(MergeSplits merge, const Promise<>& promise) {
    self_.offload(
        config_.context.services.pools.merge,
        [factory = config_.context.split_factory(), parents = std::move(merge.parents)] {
          return factory.merge(parents);
        },
        [this, promise](Result<indexing::Package> package) {
          if (package) {
            promise.delegate(config_.uploader, UploadPackage{std::move(*package)});
          } else {
            promise.deliver(fail(package.error()));
          }
        });
  }

 private:
  Self self_;
  MergeExecutorConfig config_;
};

}  // namespace

MergeExecutor spawn_merge_executor(caf::actor_system& system, std::string path, MergeExecutorConfig config) {
  return spawn<MergeExecutor, MergeExecutorState>(system, std::move(path), std::move(config));
}

}  // namespace millrace::actors
