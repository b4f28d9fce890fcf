mapping = declare_dependency(
  link_with: static_library(
    'mapping',
    'answers.cpp',
    'checks.cpp',
    'converter.cpp',
    'date_reader.cpp',
    'mapping.cpp',
    'parsing.cpp',
    'schema.cpp',
    'token_test.cpp',
    'tokenizer.cpp',
    dependencies: [query, dependency('libutf8proc')],
  ),
  dependencies: query,
)
