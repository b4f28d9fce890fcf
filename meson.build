project(
  'millrace',
  'cpp',
  version: '0.1.0',
  meson_version: '>=1.0',
  default_options: [
    'buildtype=release',
    'warning_level=3',
    'default_library=static',
    # Turns off the assertions in the libraries' headers. The sanitized builds keep them.
    'b_ndebug=true',
    # Code that is built for a shared library cannot inline a call to any function that it exports.
    'b_staticpic=false',
    'b_pie=true',
  ],
)

cpp = meson.get_compiler('cpp')
assert(cpp.get_id() != 'gcc' or cpp.version().version_compare('>=16'), 'Millrace needs GCC 16 or later')

# Debian 12's Meson has no such value for cpp_std.
add_global_arguments('-std=c++23', language: 'cpp')
# Debian 12's Abseil counts on <cstdint> without including it, and includes <ciso646>, which warns.
add_global_arguments('-include', 'cstdint', '-Wno-cpp', language: 'cpp')
# GCC gives this warning, wrongly, where a std::expected is moved. Clang does not have it.
add_global_arguments('-Wno-maybe-uninitialized', '-Wno-unknown-warning-option', language: 'cpp')
if host_machine.cpu_family() == 'x86_64'
  add_global_arguments('-mpopcnt', language: 'cpp')
endif

base = subproject('base').get_variable('base')
splitindex = subproject('splitindex').get_variable('splitindex')

subdir('src')
subdir('actors')

executable('millrace', dependencies: [program, allocator], install: true, install_rpath: '$ORIGIN/../lib/millrace')

manual = get_option('datadir') / 'doc/millrace'
install_data('README.md', 'CHANGELOG.md', install_dir: manual)
install_subdir('docs', install_dir: manual)

subdir('scripts/bench')
subdir('tests')
