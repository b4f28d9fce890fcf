indexing_actors = declare_dependency(
  link_with: static_library(
    'indexing_actors',
    'indexer.cpp',
    'merge_executor.cpp',
    'merge_planner.cpp',
    'packager.cpp',
    'pipeline_context.cpp',
    'publisher.cpp',
    'uploader.cpp',
    dependencies: [metastore_actor, indexing],
  ),
  dependencies: [metastore_actor, indexing],
)
