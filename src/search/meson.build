search = declare_dependency(
  link_with: static_library(
    'search',
    'fetches.cpp',
    'index_search.cpp',
    'local_part.cpp',
    'merge.cpp',
    'permits.cpp',
    'read_meter.cpp',
    'split_cache.cpp',
    'survey.cpp',
    'targets.cpp',
    'task_driver.cpp',
    'term_rounds.cpp',
    'time_cutoff.cpp',
    dependencies: [access, metastore, query],
  ),
  dependencies: [access, metastore, query],
)
