metastore = declare_dependency(
  link_with: static_library(
    'metastore',
    'catalog.cpp',
    'change.cpp',
    'checkpoint.cpp',
    'deletion.cpp',
    'index_file.cpp',
    'index_json.cpp',
    'index_metadata.cpp',
    'layout.cpp',
    'leases.cpp',
    'snapshot_holds.cpp',
    'spare.cpp',
    'tags.cpp',
    dependencies: [mapping, storage, dependency('RapidJSON')],
  ),
  dependencies: [mapping, storage],
)
