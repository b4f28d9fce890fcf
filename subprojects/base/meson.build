project('base', 'cpp', default_options: ['warning_level=3'])

base = declare_dependency(
  include_directories: '.',
  dependencies: [dependency('fmt'), dependency('libxxhash'), dependency('threads')],
)
