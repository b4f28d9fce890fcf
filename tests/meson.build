cpp.has_header('doctest/doctest.h', required: true)
test_main = declare_dependency(
  include_directories: '.',
  link_whole: static_library('test_main', 'support/main.cpp'),
)

subdir('unit/splitindex')
subdir('actors')
subdir('unit/http')
subdir('unit/sources')
subdir('e2e')
subdir('unit/aws')
