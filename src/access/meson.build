access = declare_dependency(
  link_with: static_library('access', 'caller.cpp', dependencies: [config, query]),
  dependencies: [config, query],
)
