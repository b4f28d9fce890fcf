access = declare_dependency(
  link_with: static_library(
    'access',
    'caller.cpp',
    'credentials_file.cpp',
    'keyring.cpp',
    'secret.cpp',
    dependencies: [config, query, storage, dependency('libcrypto'), dependency('yaml-cpp', static: true)],
  ),
  dependencies: [config, query],
)
