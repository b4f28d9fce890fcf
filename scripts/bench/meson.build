# This folder stays off the include path, where `compare` would hide the standard header.
foreach name : ['machine_limits', 'split_reads']
  executable(name, name + '.cpp', dependencies: [splitindex, dependency('simdjson')], implicit_include_directories: false)
endforeach
