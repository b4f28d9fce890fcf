source_actors = declare_dependency(
  link_with: static_library(
    'source_actors',
    'pull_source.cpp',
    'reader_threads.cpp',
    dependencies: [indexing_actors, sources],
  ),
  dependencies: [indexing_actors, sources],
)
