cpp.has_header('doctest/doctest.h', required: true)
test_main = declare_dependency(
  include_directories: '.',
  link_whole: static_library('test_main', 'support/main.cpp'),
)

numbered_documents = declare_dependency(
  link_with: static_library('numbered_documents', 'support/numbered_documents.cpp', dependencies: splitindex),
  dependencies: [test_main, splitindex],
)

subdir('unit/config')
subdir('unit/storage')
subdir('unit/metastore')
subdir('unit/ingest')
subdir('unit/indexing')
subdir('unit/splitindex')
subdir('unit/cluster')
subdir('actors')
subdir('simulation')
subdir('unit/http')
subdir('unit/sources')
subdir('fuzz')
subdir('e2e')
subdir('unit/aws')
