cli = declare_dependency(
  link_with: static_library(
    'cli',
    'command_line.cpp',
    'credential_command.cpp',
    'data_folder.cpp',
    'gc_command.cpp',
    'open_storage.cpp',
    'run_command.cpp',
    'settings.cpp',
    'terminal_text.cpp',
    dependencies: [access, indexing, s3, dependency('CLI11'), dependency('libutf8proc')],
  ),
  dependencies: [indexing, s3],
)
