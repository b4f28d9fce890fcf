#include "actors/indexing/publisher.hpp"

#include "actors/runtime/spawn.hpp"

namespace millrace::actors {
namespace {

using metastore::MetadataPointer;

class PublisherState {
 public:
  PublisherState(Self self, PublisherConfig config) : self_(self), context_(std::move(config.context)) {}

  void handle(AddSplits add, const Promise<>& promise) {
    metastore::PublishSplits publish{.source_id = context_.source_id,
                                     .epoch = context_.metadata->sources.at(context_.source_id).epoch,
                                     .token = context_.holder.token,
                                     .split_ids = std::move(add.split_ids),
                                     .deltas = std::move(add.deltas)};
    self_.ask(context_.metastore, context_.commit(std::move(publish)),
              self_.or_quit([promise](const MetadataPointer& /*published*/) { promise.deliver({}); }));
  }

  void handle(ReplaceSplits replace, const Promise<>& promise) {
    metastore::PublishMerge publish{std::move(replace.split_id), std::move(replace.parents)};
    self_.ask(context_.metastore, context_.commit(std::move(publish)),
              [promise](const Result<MetadataPointer>& published) {
                promise.deliver(published ? Result<>() : fail(published.error()));
              });
  }

 private:
  Self self_;
  PipelineContext context_;
};

}  // namespace

Publisher spawn_publisher(caf::actor_system& system, std::string path, PublisherConfig config) {
  return spawn<Publisher, PublisherState>(system, std::move(path), std::move(config));
}

}  // namespace millrace::actors
