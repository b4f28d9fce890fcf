intercepted = []
foreach call : ['fsync', 'link', 'mkdir', 'rename', 'statvfs64', 'unlink', 'write']
  intercepted += '-Wl,--wrap=' + call
endforeach

test(
  'simulation',
  executable(
    'simulation_test',
    'disk.cpp',
    'disk_test.cpp',
    'leftovers_test.cpp',
    'oracle.cpp',
    'simulation_test.cpp',
    link_args: intercepted,
    dependencies: [test_node, repair, search_actors],
  ),
  timeout: 300,
)
