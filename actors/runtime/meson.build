caf = cpp.find_library('caf_core', has_headers: 'caf/fwd.hpp')

runtime = declare_dependency(
  include_directories: '../..',
  link_with: static_library(
    'runtime',
    'backlog.cpp',
    'error.cpp',
    'gather.cpp',
    'in_place.cpp',
    'messaging.cpp',
    'scheduler.cpp',
    'supervisor.cpp',
    'system.cpp',
    'worker_pools.cpp',
    include_directories: '../..',
    dependencies: [base, caf, supervision],
  ),
  dependencies: [base, caf, supervision],
)
