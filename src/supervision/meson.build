supervision = declare_dependency(
  include_directories: '..',
  link_with: static_library('supervision', 'board.cpp', 'lag.cpp', include_directories: '..', dependencies: base),
  dependencies: base,
)
