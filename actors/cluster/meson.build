network = [cpp.find_library('caf_io'), cpp.find_library('caf_openssl')]

cluster_actors = declare_dependency(
  link_with: static_library(
    'cluster_actors',
    'gateway.cpp',
    'membership.cpp',
    dependencies: [runtime, network, certificates, cluster, http],
  ),
  dependencies: [runtime, cluster],
)
