config = declare_dependency(
  include_directories: '..',
  link_with: static_library(
    'config',
    'memory_plan.cpp',
    'nearest_name.cpp',
    'node_config.cpp',
    'units.cpp',
    include_directories: '..',
    dependencies: [base, dependency('absl_strings', static: true), dependency('yaml-cpp', static: true)],
  ),
  dependencies: base,
)
