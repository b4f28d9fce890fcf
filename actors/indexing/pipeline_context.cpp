#include "actors/indexing/pipeline_context.hpp"

namespace millrace::actors {

config::IndexingConfig PipelineContext::config() const {
  const metastore::IndexSettings& settings = metadata->settings;
  config::IndexingConfig config = services.config;
  config.publish_interval = settings.publish_interval.value_or(config.publish_interval);
  config.split_documents = settings.split_documents.value_or(config.split_documents);
  config.maturation_period = settings.maturation_period.value_or(config.maturation_period);
  return config;
}

void PipelineContext::end_replay() const {
  if (!stop.stop_requested()) {
    services.catalog.end_replay(location.index);
  }
}

void PipelineContext::set_taking_over(bool is_taking_over) const {
  if (!stop.stop_requested()) {
    services.catalog.set_taking_over(location.index, is_taking_over);
  }
}

indexing::SplitFactory PipelineContext::split_factory() const {
  return {.location = location,
          .source_id = source_id,
          .node_id = services.node_id,
          .settings = metadata->settings,
          .storage = services.storage,
          .randomness = services.randomness,
          .page_cache = services.page_cache,
          .scratch_folder = services.scratch_folder,
          .stop = stop};
}

}  // namespace millrace::actors
