project('base', 'cpp', default_options: ['warning_level=3'])

public = [dependency('fmt'), dependency('libxxhash'), dependency('threads')]

base = declare_dependency(
  include_directories: '.',
  link_with: static_library(
    'base',
    'base/heap.cpp',
    'base/log.cpp',
    'base/metrics.cpp',
    'base/randomness.cpp',
    dependencies: [public, dependency('libutf8proc'), dependency('prometheus-cpp-core')],
  ),
  dependencies: public,
)
