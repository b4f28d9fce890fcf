storage = declare_dependency(
  include_directories: '..',
  link_with: static_library(
    'storage',
    'block_cache.cpp',
    'cached_storage.cpp',
    'descriptor_cache.cpp',
    'drafts.cpp',
    'file.cpp',
    'folder_storage.cpp',
    'memory_storage.cpp',
    'metered_storage.cpp',
    'scratch_file.cpp',
    'shared_reads.cpp',
    'storage.cpp',
    include_directories: '..',
    dependencies: base,
  ),
  dependencies: base,
)

subdir('aws')
subdir('s3')
