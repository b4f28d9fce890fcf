node_actors = declare_dependency(
  link_with: static_library(
    'node_actors',
    'presence.cpp',
    'root_supervisor.cpp',
    'write_path.cpp',
    dependencies: indexing_actors,
  ),
  dependencies: indexing_actors,
)
