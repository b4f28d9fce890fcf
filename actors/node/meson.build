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

sanitizer_allocator = static_library('sanitizer_allocator', 'sanitizer_allocator.cpp', include_directories: '../..')
if get_option('b_sanitize') == 'none'
  allocator = declare_dependency(sources: files('allocator.cpp'), dependencies: cpp.find_library('mimalloc'))
else
  allocator = declare_dependency(link_with: sanitizer_allocator)
endif

program = declare_dependency(
  sources: files('main.cpp', 'run_node.cpp'),
  compile_args: '-DMILLRACE_VERSION="@0@"'.format(meson.project_version()),
  dependencies: [node_actors, cluster_actors, search_actors, source_actors, api, cli, ui],
)
