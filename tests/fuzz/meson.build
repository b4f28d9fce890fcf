fuzz_targets = declare_dependency(
  include_directories: '..',
  link_with: static_library(
    'fuzz_targets',
    'file_targets.cpp',
    'intake_targets.cpp',
    'query_targets.cpp',
    'samples.cpp',
    include_directories: '..',
    dependencies: [api, cli],
    override_options: 'optimization=0',
  ),
  dependencies: base,
)

test(
  'fuzz',
  executable(
    'replay_test',
    'replay_test.cpp',
    cpp_args: '-DFINDINGS_FOLDER="@0@"'.format(meson.current_source_dir() / 'findings'),
    dependencies: [test_main, fuzz_targets],
    override_options: 'optimization=0',
  ),
)

# Every build compiles it. It links only where the code reports its coverage to libFuzzer.
fuzzer_main = static_library('fuzzer_main', 'fuzzer.cpp', dependencies: fuzz_targets, override_options: 'optimization=0')
if '-fsanitize=fuzzer-no-link' in get_option('cpp_args')
  executable('fuzzer', link_whole: fuzzer_main, link_args: '-fsanitize=fuzzer')
endif
