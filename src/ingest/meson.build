ingest = declare_dependency(
  link_with: static_library(
    'ingest',
    'append_queue.cpp',
    'byte_budget.cpp',
    'partitioning.cpp',
    'segment.cpp',
    'shard_log.cpp',
    'source_batch.cpp',
    dependencies: [metastore, dependency('liblz4')],
  ),
  dependencies: metastore,
)
