test('unit/storage', executable('storage_test', 'storage_test.cpp', dependencies: [test_main, storage]))
