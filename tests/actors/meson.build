actor_fixture = declare_dependency(
  link_with: static_library(
    'actor_fixture',
    '../support/actor_fixture.cpp',
    include_directories: '..',
    dependencies: runtime,
  ),
  dependencies: [test_main, runtime],
)

test_node = declare_dependency(
  link_with: static_library('test_node', '../support/test_node.cpp', include_directories: '..', dependencies: node_actors),
  dependencies: [actor_fixture, numbered_documents, node_actors],
)

test('actors/runtime', executable('runtime_test', 'runtime_test.cpp', dependencies: actor_fixture))
test('actors/search', executable('search_test', 'search_test.cpp', dependencies: [actor_fixture, search_actors]))

test(
  'actors/write_path',
  executable(
    'write_path_test',
    'merging_test.cpp',
    'push_test.cpp',
    'supervision_test.cpp',
    'two_nodes_test.cpp',
    dependencies: test_node,
  ),
  timeout: 120,
)

test(
  'actors/threads',
  executable('threads_test', 'threads_test.cpp', dependencies: [test_main, numbered_documents, node_actors, search_actors]),
)
