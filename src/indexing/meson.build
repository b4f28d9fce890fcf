indexing = declare_dependency(
  link_with: static_library(
    'indexing',
    'garbage.cpp',
    'merge_policy.cpp',
    'purge.cpp',
    'retention.cpp',
    'run_schedule.cpp',
    'split_factory.cpp',
    'split_survey.cpp',
    'stored_split.cpp',
    dependencies: [config, ingest],
  ),
  dependencies: [config, ingest],
)
