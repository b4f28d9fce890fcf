aws_test = executable(
  'aws_test',
  'credentials_test.cpp',
  'http_client_test.cpp',
  's3_test.cpp',
  'session_test.cpp',
  dependencies: [test_main, s3],
  override_options: 'optimization=0',
)
test('storage/aws', aws_test, timeout: 300)
