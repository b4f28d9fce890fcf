#include "actors/indexing/uploader.hpp"

#include "actors/runtime/spawn.hpp"

namespace millrace::actors {
namespace {

constexpr Metric uploaded_bytes{"millrace_uploaded_bytes_total", "Size of the splits put in storage, by their kind."};

class UploaderState {
 public:
  UploaderState(Self self, UploaderConfig config)
      : self_(self), context_(std::move(config.context)), publisher_(std::move(config.publisher)) {}

  void handle(UploadPackage message, const Promise<>& promise) {
    if (message.package.files.empty()) {
      hand_on(message.package, promise);
      return;
    }
    metastore::StageSplits stage;
    for (const indexing::PackagedSplit& file : message.package.files) {
      stage.splits.push_back(file.metadata);
    }
    self_.ask(context_.metastore, context_.commit(std::move(stage)),
              [this, package = std::move(message.package), promise](const Result<metastore::MetadataPointer>& staged) {
                staged ? upload(package, promise) : give_up(package, promise, staged.error());
              });
  }

 private:
  void upload(const indexing::Package& package, const Promise<>& promise) {
    self_.offload(
        context_.services.pools.io, [factory = context_.split_factory(), package] { return factory.upload(package); },
        [this, package, promise](const Result<>& uploaded) {
          uploaded ? hand_on(package, promise) : give_up(package, promise, uploaded.error());
        });
  }

  void hand_on(const indexing::Package& package, const Promise<>& promise) {
    Metrics::Labels labels = context_.labels();
    labels["kind"] = package.is_merge() ? "merged" : "new";
    std::vector<std::string> split_ids;
    for (const indexing::PackagedSplit& file : package.files) {
      split_ids.push_back(file.metadata.id);
      context_.services.metrics.count(uploaded_bytes, labels, static_cast<double>(file.metadata.size()));
    }
    if (package.is_merge()) {
      promise.delegate(publisher_, ReplaceSplits{split_ids.front(), package.parents});
    } else {
      promise.delegate(publisher_, AddSplits{std::move(split_ids), package.deltas});
    }
  }

  void give_up(const indexing::Package& package, const Promise<>& promise, const Error& cause) {
    package.is_merge() ? promise.deliver(fail(cause)) : self_.quit(cause);
  }

  Self self_;
  PipelineContext context_;
  Publisher publisher_;
};

}  // namespace

Uploader spawn_uploader(caf::actor_system& system, std::string path, UploaderConfig config) {
  return spawn<Uploader, UploaderState>(system, std::move(path), std::move(config));
}

}  // namespace millrace::actors
