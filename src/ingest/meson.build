ingest = declare_dependency(
  link_with: static_library(
    'ingest',
    'append_queue.cpp',
    'byte_budget.cpp',
    'partitioning.cpp',
    'recent_ids.cpp',
    'segment.cpp',
    'shard_log.cpp',
    'source_batch.cpp',
    dependencies: [metastore, dependency('absl_flat_hash_set', static: true), dependency('liblz4')],
  ),
  dependencies: metastore,
)
