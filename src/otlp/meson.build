otlp = declare_dependency(
  link_with: static_library(
    'otlp',
    'documents.cpp',
    'json_logs.cpp',
    'protobuf_logs.cpp',
    'replies.cpp',
    dependencies: [query, protobuf, dependency('simdjson')],
  ),
  dependencies: query,
)
