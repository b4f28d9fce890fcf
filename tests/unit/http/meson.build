test('unit/http', executable('http_test', 'request_reader_test.cpp', dependencies: [test_main, http]))
