# This folder stays off the include path, where `compare` would hide the standard header.
executable('split_reads', 'split_reads.cpp', dependencies: splitindex, implicit_include_directories: false)
