cli = declare_dependency(
  link_with: static_library(
    'cli',
    'command_line.cpp',
    'credential_command.cpp',
    'data_folder.cpp',
    'gc_command.cpp',
    'open_storage.cpp',
    'repair_command.cpp',
    'run_command.cpp',
    'settings.cpp',
    'stored_indexes.cpp',
    'terminal_text.cpp',
    'verify_command.cpp',
    dependencies: [access, repair, s3, dependency('CLI11'), dependency('libutf8proc')],
  ),
  dependencies: [repair, s3],
)
