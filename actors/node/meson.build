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

# A sanitizer has to see every `new` and `delete`, so under one they stay its own and nothing is counted.
allocator = []
if get_option('b_sanitize') == 'none'
  allocator = declare_dependency(
    # As built-ins, `malloc` and `free` are taken to change nothing, and may be moved past the reading of their totals.
    link_whole: static_library('allocator', 'allocator.cpp', cpp_args: '-fno-builtin', dependencies: base),
    dependencies: dependency('jemalloc'),
  )
endif

program = declare_dependency(
  sources: files('highway_timer.cpp', 'main.cpp', 'run_node.cpp'),
  compile_args: '-DMILLRACE_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [node_actors, cluster_actors, search_actors, source_actors, api, cli, ui],
)
