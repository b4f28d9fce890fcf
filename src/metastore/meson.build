metastore = declare_dependency(
  link_with: static_library(
    'metastore',
    'catalog.cpp',
    'index_metadata.cpp',
    'layout.cpp',
    dependencies: [storage, splitindex, dependency('RapidJSON')],
  ),
  dependencies: [storage, splitindex],
)
