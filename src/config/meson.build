config = declare_dependency(
  include_directories: '..',
  link_with: static_library(
    'config',
    'node_config.cpp',
    'units.cpp',
    include_directories: '..',
    dependencies: [base, dependency('yaml-cpp')],
  ),
  dependencies: base,
)
