aws = declare_dependency(
  link_with: static_library(
    'aws',
    'credential_chain.cpp',
    'credentials.cpp',
    'http_client.cpp',
    'reply.cpp',
    'session.cpp',
    'settings.cpp',
    'signature.cpp',
    'transfer.cpp',
    'url.cpp',
    dependencies: [
      storage,
      dependency('absl_strings', static: true),
      dependency('absl_time', static: true),
      dependency('libcrypto'),
      dependency('libcurl', version: '>=7.83'),
      dependency('pugixml'),
      dependency('RapidJSON'),
    ],
  ),
  dependencies: storage,
)
