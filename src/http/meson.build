http_dependencies = [base, dependency('absl_strings', static: true), dependency('boost'), dependency('openssl'), dependency('zlib')]

http = declare_dependency(
  include_directories: '..',
  dependencies: http_dependencies,
  link_with: static_library(
    'http',
    'body.cpp',
    'connection.cpp',
    'exchange.cpp',
    'message.cpp',
    'origin.cpp',
    'request_reader.cpp',
    'server.cpp',
    'stream.cpp',
    'target.cpp',
    'tls.cpp',
    include_directories: '..',
    dependencies: http_dependencies,
  ),
)
