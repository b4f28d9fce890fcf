metastore_actor = declare_dependency(
  link_with: static_library('metastore_actor', 'metastore.cpp', dependencies: [runtime, cluster]),
  dependencies: [runtime, cluster],
)
