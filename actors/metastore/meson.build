metastore_actor = declare_dependency(
  link_with: static_library('metastore_actor', 'metastore.cpp', dependencies: [runtime, metastore]),
  dependencies: [runtime, metastore],
)
