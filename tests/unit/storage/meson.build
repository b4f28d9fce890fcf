test(
  'unit/storage',
  executable('storage_test', 'cached_storage_test.cpp', 'storage_test.cpp', dependencies: [test_main, storage]),
)
