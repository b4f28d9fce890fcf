certificates = declare_dependency(
  link_with: static_library('certificates', 'certificates.cpp', dependencies: [config, dependency('openssl')]),
)

cluster = declare_dependency(
  link_with: static_library(
    'cluster',
    'calls.cpp',
    'cluster.cpp',
    'cluster_ids.cpp',
    'cluster_ingest.cpp',
    'cluster_search.cpp',
    'fields.cpp',
    'link.cpp',
    'log_reader.cpp',
    'metadata_calls.cpp',
    'part_calls.cpp',
    'pin_calls.cpp',
    'pins.cpp',
    'probe.cpp',
    'shares.cpp',
    'switchboard.cpp',
    'view.cpp',
    dependencies: [cluster_proto, config, indexing, search],
  ),
  dependencies: [config, indexing, search],
)
