indexing_actors = declare_dependency(
  link_with: static_library(
    'indexing_actors',
    'index_supervisor.cpp',
    'indexer.cpp',
    'janitor.cpp',
    'merge_executor.cpp',
    'merge_planner.cpp',
    'packager.cpp',
    'pipeline.cpp',
    'pipeline_context.cpp',
    'publisher.cpp',
    'push_source.cpp',
    'shard_recovery.cpp',
    'uploader.cpp',
    dependencies: [metastore_actor, indexing],
  ),
  dependencies: [metastore_actor, indexing],
)
