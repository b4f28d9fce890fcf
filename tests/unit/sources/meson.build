test(
  'unit/sources',
  executable(
    'sources_test',
    'config_test.cpp',
    'file_test.cpp',
    'queue_test.cpp',
    'topic_test.cpp',
    dependencies: [test_main, sources, dependency('libzstd'), dependency('zlib')],
  ),
)
