repair = declare_dependency(
  link_with: static_library(
    'repair',
    'rebuild.cpp',
    'remains.cpp',
    'repair.cpp',
    'split_choice.cpp',
    'verify.cpp',
    dependencies: indexing,
  ),
  dependencies: indexing,
)
