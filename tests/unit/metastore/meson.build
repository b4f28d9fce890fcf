test(
  'unit/metastore',
  executable('metastore_test', 'index_file_test.cpp', 'model_test.cpp', dependencies: [test_main, metastore]),
)
