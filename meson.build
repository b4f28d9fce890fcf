project(
  'millrace',
  'cpp',
  version: '0.1.0',
  meson_version: '>=1.0',
  default_options: ['cpp_std=c++20', 'buildtype=release', 'warning_level=3', 'default_library=static'],
)

cpp = meson.get_compiler('cpp')
base = subproject('base').get_variable('base')
splitindex = subproject('splitindex').get_variable('splitindex')

subdir('src')
subdir('actors')

executable('millrace', dependencies: [program, allocator], install: true)

manual = get_option('datadir') / 'doc/millrace'
install_data('README.md', 'CHANGELOG.md', install_dir: manual)
install_subdir('docs', install_dir: manual)

subdir('scripts/bench')
subdir('tests')
