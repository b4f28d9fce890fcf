test_main = declare_dependency(
  include_directories: '.',
  link_whole: static_library('test_main', 'support/main.cpp'),
  dependencies: dependency('doctest'),
)

subdir('actors')
