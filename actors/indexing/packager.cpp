#include "actors/indexing/packager.hpp"

#include "actors/runtime/spawn.hpp"

namespace millrace::actors {
namespace {

class PackagerState {
 public:
  PackagerState(Self self, PackagerConfig config) : self_(self), config_(std::move(config)) {}

  void handle(PackageRuns message, const Promise<>& promise) {
    self_.offload(
        config_.context.services.pools.heavy,
        [factory = config_.context.split_factory(), runs = std::move(message.runs)] { return factory.package(runs); },
        self_.or_quit([this, promise](indexing::Package package) {
          promise.delegate(config_.uploader, UploadPackage{std::move(package)});
        }));
  }

 private:
  Self self_;
  PackagerConfig config_;
};

}  // namespace

Packager spawn_packager(caf::actor_system& system, std::string path, PackagerConfig config) {
  return spawn<Packager, PackagerState>(system, std::move(path), std::move(config));
}

}  // namespace millrace::actors
