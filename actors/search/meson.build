search_actors = declare_dependency(
  link_with: static_library(
    'search_actors',
    'index_worker.cpp',
    'scatter_gather.cpp',
    'search_actors.cpp',
    dependencies: [runtime, search],
  ),
  dependencies: [runtime, search],
)
