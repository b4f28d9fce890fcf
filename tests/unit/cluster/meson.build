test(
  'cluster',
  executable(
    'cluster_test',
    'calls_test.cpp',
    'coding_test.cpp',
    'view_test.cpp',
    dependencies: [test_main, cluster],
  ),
)
