tail = declare_dependency(
  link_with: static_library('tail', 'cursor.cpp', 'tail.cpp', 'tails.cpp', 'watermarks.cpp', dependencies: search),
  dependencies: search,
)
