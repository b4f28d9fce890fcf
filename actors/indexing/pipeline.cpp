#include "actors/indexing/pipeline.hpp"

namespace millrace::actors {

Pipeline::Pipeline(Self self, Config config)
    : self_(self),
      config_(std::move(config)),
      supervisor_(self, {.log = config_.services.log,
                         .metrics = config_.services.metrics,
                         .index = config_.index,
                         .source = config_.source_id,
                         .start = [this](Supervisor& generation) { start(generation); },
                         .on_failure = [this](const Error& cause) { on_failure(cause); }}) {}

bool Pipeline::suits(const metastore::IndexMetadata& metadata) const {
  const metastore::IndexMetadata& last = *config_.metadata;
  if (metadata.settings != last.settings) {
    return false;
  }
  const metastore::Source* source = metadata.find_source(config_.source_id);
  return config_.source_id == metastore::compacted_source_id ||
         (source != nullptr && source->epoch == last.sources.at(config_.source_id).epoch);
}

void Pipeline::update(const metastore::MetadataPointer& metadata) {
  config_.metadata = metadata;
  tell(planner_, MetadataChanged{metadata});
  if (source_) {
    tell(source_, MetadataChanged{metadata});
  }
}

void Pipeline::drain(Completion<> done) const {
  source_ ? tell(source_, Drain{std::move(done)}) : done({});
}

PushSource Pipeline::push_source() const {
  return is_push() && supervisor_.is_running() ? caf::actor_cast<PushSource>(source_) : PushSource();
}

void Pipeline::start(Supervisor& generation) {
  const Services& services = config_.services;
  const bool is_restart = planner_ != nullptr;
  const PipelineContext context{.services = services,
                                .metastore = config_.metastore,
                                .location = {config_.index, config_.metadata->incarnation},
                                .source_id = config_.source_id,
                                .metadata = config_.metadata,
                                .holder = {services.node_id, services.randomness.unique_id()},
                                .stop = generation.stop_token()};
  const Publisher publisher = generation.spawn("publisher", spawn_publisher, PublisherConfig{context});
  const Uploader uploader = generation.spawn("uploader", spawn_uploader, UploaderConfig{context, publisher});
  const MergeExecutor executor =
      generation.spawn("merge_executor", spawn_merge_executor, MergeExecutorConfig{context, uploader});
  planner_ = generation.spawn("merge_planner", spawn_merge_planner, MergePlannerConfig{context, executor});
  if (config_.source_id == metastore::compacted_source_id) {
    return;
  }
  const Packager packager = generation.spawn("packager", spawn_packager, PackagerConfig{context, uploader});
  const Indexer indexer = generation.spawn("indexer", spawn_indexer, IndexerConfig{context, packager});
  if (is_push()) {
    services.catalog.begin_replay(config_.index);
    services.catalog.set_runs(config_.index, {});
    source_ = generation.spawn("source", spawn_push_source, PushSourceConfig{context, indexer, planner_, is_restart});
  } else {
    source_ = generation.spawn("source", config_.spawn_source, SourceConfig{context, indexer});
  }
  if (is_restart) {
    config_.on_restart();
  }
}

void Pipeline::on_failure(const Error& cause) {
  if (is_push()) {
    Error failure{ErrorKind::unavailable,
                  fmt::format("index [{}] cannot replay its log: {}", config_.index, cause.message)};
    if (cause.kind == ErrorKind::damaged) {
      failure = {cause.kind, fmt::format("{}; see `millrace verify {}`", failure.message, config_.index)};
    }
    config_.services.catalog.fail_replay(config_.index, std::move(failure));
  }
  // The cause may be another node's change, which the next generation must start from.
  self_.ask(config_.metastore, Commit{{metastore::Read{}}}, [](const Result<metastore::MetadataPointer>& /*read*/) {});
}

}  // namespace millrace::actors
