# RapidJSON 1.1 has a member that cannot compile. Nothing calls it, but compilers look unless they are told to wait.
lenient = cpp.get_id() == 'clang' ? ['-fdelayed-template-parsing', '-Wno-delayed-template-parsing-in-cxx20'] : ['-Wno-template-body']

metastore = declare_dependency(
  link_with: static_library(
    'metastore',
    'catalog.cpp',
    'change.cpp',
    'checkpoint.cpp',
    'deletion.cpp',
    'index_file.cpp',
    'index_json.cpp',
    'index_metadata.cpp',
    'layout.cpp',
    'leases.cpp',
    'snapshot_holds.cpp',
    'spare.cpp',
    'tags.cpp',
    cpp_args: lenient,
    dependencies: [mapping, storage, dependency('RapidJSON'), dependency('absl_flat_hash_set', static: true)],
  ),
  dependencies: [mapping, storage],
)
